"""The package as others get it, away from this checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rig.audio import save, word_errors
from tests.rig.product import ROOT, Sayso

UV = Path(sys.executable).with_name("uv")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as it is now, committed to a scratch repository."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=0")
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.mark.timeout(600)
@pytest.mark.parametrize("origin", ["wheel", "git URL"])
def test_it_installs_speaks_and_transcribes(
    origin, repository, library, speakers, screen, tmp_path
):
    source = f"git+{repository.as_uri()}"
    if origin == "wheel":
        subprocess.run([UV, "build", "-q", "--wheel", "-o", tmp_path, repository], check=True)
        (source,) = tmp_path.glob("*.whl")
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    pins = ("--constraints", ROOT / "packaging/constraints.txt", "--python", sys.executable)
    subprocess.run(
        [UV, "tool", "install", "-q", *pins, source], env=os.environ | places, check=True
    )

    sayso = Sayso(tmp_path / "home", library, screen.variables, tmp_path / "bin/sayso")
    with sayso.started() as app:
        sayso.run("say", "This copy came from somewhere else.")
        recording = save(tmp_path / "heard.wav", speakers.wait_for_silence(0.3))
        heard = app.post("transcribe", path=str(recording))["text"]

    assert word_errors("This copy came from somewhere else.", heard) < 0.2
    (packages,) = (tmp_path / "tools").glob("sayso/lib/*/site-packages")
    shipped = {path.name for path in (packages / "sayso_resources").rglob("*.*")}
    assert shipped >= {path.name for path in (ROOT / "resources").glob("*/[!_]*/*")}
