"""The floating dock: who is speaking, the sentence, progress and the playback buttons."""

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QFontMetrics, QPalette
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout

from sayso.ui.commands import Commands
from sayso.ui.floating import FloatingCard
from sayso.ui.icons import icon
from sayso.ui.widgets import PlainLabel, ThinBar
from sayso_engines.facade import Snapshot
from sayso_engines.speech.utterance import UtteranceState

_WIDTH = 460
_MARGIN = 16
_LINES = 3
_LINGER_MILLISECONDS = 1200
_NOTICE_MILLISECONDS = 6000


class Dock(FloatingCard):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setWindowTitle("Sayso dock")
        self.title = PlainLabel(bold=True)
        self.detail = PlainLabel()
        self.detail.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.sentence = PlainLabel(wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeading)
        self.sentence.setFixedHeight(_LINES * self.sentence.fontMetrics().lineSpacing() + 2)
        self.bar = ThinBar()
        self.pause = _button(commands.pause)
        self.skip = _button(commands.skip)
        self.stop = _button(commands.stop)
        self._arrange()
        self._busy = False
        self._told_problem: str | None = None
        self._leaving = QTimer(self, singleShot=True)
        self._leaving.timeout.connect(self.fade)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        speech, unready = snapshot.speech, snapshot.unready
        if speech.current:
            self._show_speech(speech.current, speech.waiting, speech.paused)
        elif unready and unready.installing:
            done = f"{unready.fraction:.0%}" if unready.fraction is not None else ""
            self._fill("Setting up Sayso", done, f"{unready.describe()}. This happens only once.")
            self._stay(unready.fraction)
        elif unready and unready.problem and unready.problem != self._told_problem:
            self._busy, self._told_problem = False, unready.problem
            self.show_notice(f"The {unready.kind} is not available", unready.problem)
        elif self._busy:
            self._busy = False
            self._show_buttons(False)
            self._leaving.start(_LINGER_MILLISECONDS)

    def show_notice(self, title: str, message: str) -> None:
        self._fill(title, "", message)
        self._busy = False
        self.bar.hide()
        self.appear()
        self._leaving.start(_NOTICE_MILLISECONDS)

    def _show_speech(self, current: UtteranceState, waiting: int, paused: bool) -> None:
        notes = ["Paused"] * paused + [f"{waiting} waiting"] * bool(waiting)
        notes += filter(None, [current.caller.project])
        self._fill(current.caller.name, " · ".join(notes), current.sentence, buttons=True)
        colour = self.palette().color(QPalette.ColorRole.Text).name()
        self.pause.setIcon(icon("play" if paused else "pause", colour))
        self.pause.setToolTip("Resume" if paused else "Pause")
        self.pause.setAccessibleName(self.pause.toolTip())
        self.skip.setIcon(icon("skip", colour))
        self.stop.setIcon(icon("stop", colour))
        self._stay(current.progress)

    def _fill(self, title: str, detail: str, sentence: str, *, buttons: bool = False) -> None:
        room = _WIDTH // 2 - _MARGIN if buttons else _WIDTH - 2 * _MARGIN
        self.title.setText(
            self.title.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, room)
        )
        self.detail.setText(detail)
        area = QRect(0, 0, _WIDTH - 2 * _MARGIN, self.sentence.height())
        self.sentence.setText(_fitted(sentence, self.sentence.fontMetrics(), area))
        self._show_buttons(buttons)

    def _show_buttons(self, shown: bool) -> None:
        for button in (self.pause, self.skip, self.stop):
            button.setVisible(shown)

    def _stay(self, fraction: float | None) -> None:
        self._busy = True
        self._leaving.stop()
        self.bar.show_fraction(fraction)
        self.bar.show()
        self.appear()

    def _arrange(self) -> None:
        self.title.setFixedHeight(self.pause.height())
        heading = QHBoxLayout()
        heading.setSpacing(2)
        heading.addWidget(self.title)
        heading.addSpacing(8)
        heading.addWidget(self.detail, stretch=1)
        for button in (self.pause, self.skip, self.stop):
            heading.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(_MARGIN, 8, _MARGIN, 14)
        column.setSpacing(4)
        column.addLayout(heading)
        column.addWidget(self.sentence)
        column.addStretch()
        column.addWidget(self.bar)
        self.setFixedSize(_WIDTH, column.sizeHint().height())


def _button(action: QAction) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setFixedSize(30, 30)
    button.setIconSize(QSize(20, 20))
    button.setToolTip(action.text())
    button.setAccessibleName(action.text())
    button.clicked.connect(action.trigger)
    return button


def _fitted(text: str, metrics: QFontMetrics, area: QRect) -> str:
    """`text`, cut short with an ellipsis if it would not fit."""
    shown = text
    while (
        text
        and metrics.boundingRect(area, Qt.TextFlag.TextWordWrap, shown).height() > area.height()
    ):
        text = text[: -1 - len(text) // 20]
        shown = text.rstrip() + "…"
    return shown
