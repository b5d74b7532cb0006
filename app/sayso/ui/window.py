"""The window, which does all that the tray menu does for desktops that have no tray."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from sayso.ui.commands import Commands
from sayso.ui.mood import mood_of
from sayso.ui.widgets import PlainLabel, ThinBar
from sayso_engines.facade import Snapshot


class Window(QWidget):
    def __init__(self, commands: Commands, endpoint: str, notice: str | None) -> None:
        super().__init__()
        self.setWindowTitle("Sayso")
        self._commands = commands
        self._picture = PlainLabel()
        self.summary = PlainLabel(bold=True)
        self.setup = PlainLabel(wrap=True)
        self.setup.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = ThinBar()
        self._model = PlainLabel()
        self.voices = QComboBox()
        self.voices.setAccessibleName("Voice")
        self.voices.textActivated.connect(commands.choose_voice)
        self._arrange(endpoint, notice)

    def bring_up(self) -> None:
        self._list_voices()
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def show_snapshot(self, snapshot: Snapshot) -> None:
        mood, unready = mood_of(snapshot), snapshot.unready
        self._picture.setPixmap(mood.icon.pixmap(32))
        self.summary.setText(mood.summary)
        self._model.setText(snapshot.model.name)
        self.setup.setText(unready.describe() if unready else "")
        self.setup.setVisible(unready is not None)
        self._bar.setVisible(bool(unready and unready.installing))
        self._bar.show_fraction(unready.fraction if unready else 0)
        if snapshot.voice.stage == "ready" and snapshot.voice.name != self.voices.currentText():
            self._list_voices()

    def changeEvent(self, event: QEvent) -> None:
        # The person may be back from installing a voice in a terminal.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._list_voices()

    def _list_voices(self) -> None:
        self.voices.clear()
        self.voices.addItems(self._commands.installed_voices())
        self.voices.setCurrentText(self._commands.voice)

    def _arrange(self, endpoint: str, notice: str | None) -> None:
        heading = QHBoxLayout()
        heading.addWidget(self._picture)
        heading.addWidget(self.summary, stretch=1)
        heading.addWidget(_button(self._commands.pause))
        heading.addWidget(_button(self._commands.stop))
        address = PlainLabel(endpoint)
        address.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        facts = QFormLayout()
        facts.addRow("Voice", self.voices)
        facts.addRow("Model", self._model)
        facts.addRow("MCP endpoint", address)
        footer = QHBoxLayout()
        footer.addWidget(_button(self._commands.copy_command))
        footer.addStretch()
        footer.addWidget(_button(self._commands.quit))
        column = QVBoxLayout(self)
        column.setContentsMargins(20, 20, 20, 20)
        column.setSpacing(14)
        column.addLayout(heading)
        column.addWidget(self.setup)
        column.addWidget(self._bar)
        column.addLayout(facts)
        if notice:
            column.addWidget(PlainLabel(notice, wrap=True))
        column.addWidget(
            PlainLabel(
                "Sayso keeps running when this window is closed. Launch it again to come back.",
                wrap=True,
            )
        )
        column.addStretch()
        column.addLayout(footer)
        self.setMinimumWidth(440)


def _button(action: QAction) -> QPushButton:
    button = QPushButton()

    def follow() -> None:
        button.setText(action.text())
        button.setEnabled(action.isEnabled())

    follow()
    action.changed.connect(follow)
    button.clicked.connect(action.trigger)
    return button
