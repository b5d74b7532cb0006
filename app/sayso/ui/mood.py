"""Sayso's state in one icon and one line, as the tray and the window show it."""

from dataclasses import dataclass

from PySide6.QtGui import QIcon

from sayso.ui.icons import icon
from sayso.ui.theme import ACCENT, RECORDING
from sayso_engines.facade import Snapshot

# Each reads on light and dark panels, and has its own shape too.
_COLOURS = {
    "idle": ACCENT,
    "speaking": "#17a06b",
    "listening": RECORDING,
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
    if snapshot.turn and snapshot.turn.microphone_is_open:
        return Mood("listening", "Listening")
    if "meeting" in snapshot.speech.holds:
        held = snapshot.speech.waiting + bool(snapshot.speech.current)
        return Mood("paused", f"Holding speech ({held} waiting)" if held else "Holding speech")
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
