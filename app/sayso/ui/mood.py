"""Sayso's state in one icon and one line, as the tray and the window show it."""

from dataclasses import dataclass

from PySide6.QtGui import QIcon

from sayso.ui.icons import icon
from sayso_engines.facade import Snapshot

ACCENT = "#5b6cf0"
# Each reads on light and dark panels, and has its own shape too.
_COLOURS = {
    "idle": ACCENT,
    "speaking": "#17a06b",
    "paused": "#c98311",
    "working": "#707889",
    "problem": "#d8443c",
}


@dataclass(frozen=True)
class Mood:
    """`summary` holds nothing that a caller wrote, since tooltips are read as markup."""

    name: str
    summary: str

    @property
    def icon(self) -> QIcon:
        return icon(f"tray-{self.name}", _COLOURS[self.name])


IDLE = Mood("idle", "Ready")


def mood_of(snapshot: Snapshot) -> Mood:
    if snapshot.speech.paused:
        return Mood("paused", "Paused")
    if snapshot.speech.current:
        return Mood("speaking", "Speaking")
    if snapshot.transcribing:
        return Mood("working", "Transcribing")
    unready = snapshot.unready
    if unready is None:
        return IDLE
    if unready.problem:
        return Mood("problem", f"The {unready.kind} is not available")
    return Mood("working", f"Getting the {unready.kind} ready")
