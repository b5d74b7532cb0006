"""Each thing that is wrong, with the action that mends it."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from sayso import places
from sayso.ui.commands import Commands, Notice, copy

_PAGES = {
    "port": ("Sayso has moved", "Mend agents", "Agents"),
    "hotkeys": ("A hotkey is not working", "Settings", "Settings"),
    "history": ("History", "Open history", "History"),
    "output": ("Sayso cannot be heard", "Choose a device", "Settings"),
    "input": ("Sayso cannot hear you", "Choose a device", "Settings"),
}
_DICTATE_COMMAND = "sayso dictate toggle"


def troubles(commands: Commands) -> list[Notice]:
    engines = commands.engines
    found = [
        Notice(
            f"The {default.kind} is not available",
            default.problem,
            "Try again",
            engines.retry_defaults,
        )
        for default in (engines.voice.readiness, engines.model.readiness)
        if default.problem
    ]
    for topic, message in commands.runtime.problems.current().items():
        if topic == "settings":
            found.append(
                Notice("The settings have a mistake", message, "Open the file", open_settings_file)
            )
        elif message.endswith(_DICTATE_COMMAND):
            found.append(
                Notice(
                    "No hotkeys here", message, "Copy the command", partial(copy, _DICTATE_COMMAND)
                )
            )
        else:
            title, remedy, page = _PAGES[topic]
            found.append(Notice(title, message, remedy, partial(commands.page_wanted.emit, page)))
    return found


def open_settings_file() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(places.settings_file()))
