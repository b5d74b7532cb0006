"""Where a bundled Sayso starts."""

import ctypes.util
import multiprocessing
import os
import sys
from pathlib import Path

from sayso.cli.main import main


def use_own_sound_libraries(folder: Path) -> None:
    # Programs that Sayso runs, such as wtype or a browser, must not get the bundle's libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    find_library = ctypes.util.find_library
    own = str(folder / "libportaudio.so.2")
    ctypes.util.find_library = lambda name: own if name == "portaudio" else find_library(name)
    # The system's own ALSA setup names plugins that were built for its own ALSA.
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    if os.environ.get("PULSE_SERVER") or Path(runtime, "pulse/native").exists():
        os.environ.setdefault("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
        os.environ["ALSA_PLUGIN_DIR"] = str(folder / "alsa-lib")


if __name__ == "__main__":
    if sys.platform == "linux":
        use_own_sound_libraries(Path(__file__).parent)
    # Each further Sayso process then finds the bundle's libraries for itself.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    multiprocessing.freeze_support()
    sys.exit(main())
