"""What the widgets draw for a snapshot. tests/e2e drives them on a real screen."""

from dataclasses import replace
from itertools import combinations

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from sayso.ui.commands import Commands
from sayso.ui.dock import Dock
from sayso.ui.mood import mood_of
from sayso_engines.callers import Caller
from sayso_engines.defaults import Readiness
from sayso_engines.facade import Snapshot
from sayso_engines.speech.queue import QueueState
from sayso_engines.speech.utterance import UtteranceState
from sayso_server.service import Service

MARKUP = "<img src=x>"
UTTERANCE = UtteranceState(
    "1", Caller(MARKUP), "playing", 100, 25, 1.0, f"Use {MARKUP} here.", None
)
IDLE = Snapshot(
    QueueState(None, 0, False),
    Readiness("voice", "v", "ready"),
    Readiness("model", "m", "ready"),
    0,
)
SPEAKING = replace(IDLE, speech=QueueState(UTTERANCE, 2, False))
PAUSED = replace(IDLE, speech=QueueState(UTTERANCE, 0, True))
DOWNLOADING = replace(IDLE, model=Readiness("model", "small", "downloading", 0.42))
FAILED = replace(IDLE, model=Readiness("model", "small", "failed", problem="No network."))


@pytest.fixture
def dock(qtbot, engines):
    commands = Commands(Service(engines, "control", 1, lambda _: None, None))
    qtbot.addWidget(dock := Dock(commands))
    commands.setParent(dock)
    return dock


def test_speech_shows_who_what_and_how_far_as_plain_text(dock):
    dock.show_snapshot(SPEAKING)

    assert dock.isVisible()
    assert (dock.title.text(), dock.detail.text()) == (MARKUP, "2 waiting")
    assert dock.sentence.text() == UTTERANCE.sentence
    assert dock.bar.value() / dock.bar.maximum() == 0.25
    assert {label.textFormat() for label in dock.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    dock.show_snapshot(PAUSED)
    assert dock.pause.accessibleName() == "Resume"


def test_a_long_sentence_is_cut_to_fit(dock):
    size = dock.size()
    long = replace(UTTERANCE, caller=Caller("W" * 60), sentence="Wide words go on " * 18)
    dock.show_snapshot(replace(IDLE, speech=QueueState(long, 0, False)))

    assert dock.title.text()[-1] == dock.sentence.text()[-1] == "…"
    assert dock.size() == size


def test_downloads_and_failures_show_and_then_it_fades(dock, qtbot):
    dock.show_snapshot(DOWNLOADING)
    assert (dock.detail.text(), dock.stop.isVisible()) == ("42%", False)
    dock.show_snapshot(FAILED)
    assert dock.sentence.text() == "No network."
    dock.show_snapshot(SPEAKING)
    dock.show_snapshot(FAILED)
    qtbot.waitUntil(dock.isHidden, timeout=20_000)


def test_each_state_has_its_own_tray_icon(qapp):
    icons = [mood_of(each).icon for each in (IDLE, SPEAKING, PAUSED, DOWNLOADING, FAILED)]
    pictures = [icon.pixmap(24).toImage() for icon in icons]
    assert all(first != second for first, second in combinations(pictures, 2))
