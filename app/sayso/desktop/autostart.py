"""Starting at login."""

import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from sayso import own_command, places

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"

if sys.platform == "win32":
    import winreg

    def is_enabled() -> bool:
        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, "Sayso"))
        return False

    def set_enabled(enabled: bool) -> None:
        command = _command()
        if not getattr(sys, "frozen", False):
            # The console script would keep a window open all day.
            windowless = Path(sys.executable).with_name("pythonw.exe")
            command[: len(own_command.program())] = [str(windowless), "-P", "-m", "sayso"]
        with (
            winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key,
            suppress(FileNotFoundError),
        ):
            if enabled:
                winreg.SetValueEx(key, "Sayso", 0, winreg.REG_SZ, subprocess.list2cmdline(command))
            else:
                winreg.DeleteValue(key, "Sayso")

else:

    def is_enabled() -> bool:
        return _entry_file().exists()

    def set_enabled(enabled: bool) -> None:
        if enabled:
            entry = _launch_agent() if sys.platform == "darwin" else _desktop_entry()
            places.write_whole(_entry_file(), entry, 0o644)
        else:
            _entry_file().unlink(missing_ok=True)


def _command() -> list[str]:
    return own_command.with_places("--background")


def _entry_file() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents/app.sayso.plist"
    return platformdirs.user_config_path() / "autostart/sayso.desktop"


def _launch_agent() -> str:
    return plistlib.dumps(
        {"Label": "app.sayso", "ProgramArguments": _command(), "RunAtLoad": True}
    ).decode()


def _desktop_entry() -> str:
    # Quoted for the Exec key, and then escaped again as any value is.
    words = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in _command())
    command = " ".join(words).replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")
    return f"[Desktop Entry]\nType=Application\nName=Sayso\nIcon=sayso\nExec={command}\n"
