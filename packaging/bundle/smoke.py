"""Has a built bundle speak to a file and hear it back. It needs no sound device or display."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = {"darwin": "Sayso.app/Contents/MacOS/sayso", "win32": "sayso.exe"}.get(
    sys.platform, "sayso"
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:

        def sayso(*words: str) -> str:
            command = [str(Path(__file__).resolve().parents[2] / "dist/sayso" / PROGRAM), *words]
            environment = {"SAYSO_MODELS": folder, **os.environ, "SAYSO_HOME": folder}
            return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

        sayso("models", "get", "tiny")
        sayso("say", "**Good morning**, the work is done.", "--out", "a.mp3")
        heard = sayso("transcribe", "a.mp3", "--model", "tiny")
    if "morning" not in heard:
        raise SystemExit(f"The bundle heard: {heard}")
    print(heard, end="")


if __name__ == "__main__":
    main()
