"""What the tray, the dock and the window let a person do."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QGuiApplication

from sayso import runtime, settings
from sayso_engines.errors import SaysoError
from sayso_engines.facade import Snapshot
from sayso_server.service import Service


class Commands(QObject):
    notice = Signal(str, str)

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._engines = service.engines
        queue = service.engines.queue
        self.pause = QAction("Pause", self)
        self.pause.triggered.connect(lambda: queue.set_paused(not queue.state().paused))
        self.skip = QAction("Skip", self)
        self.skip.triggered.connect(lambda: queue.skip())
        self.stop = QAction("Stop", self)
        self.stop.triggered.connect(lambda: queue.stop())
        self.copy_command = QAction("Copy Claude Code command", self)
        self.copy_command.triggered.connect(self._copy_command)
        self.quit = QAction("Quit", self)
        self.quit.triggered.connect(lambda: QGuiApplication.exit())

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.pause.setText("Resume" if snapshot.speech.paused else "Pause")
        self.skip.setEnabled(snapshot.speech.current is not None)
        self.stop.setEnabled(snapshot.speech.current is not None)

    def installed_voices(self) -> list[str]:
        return [voice.id for voice in self._engines.voices.for_language(None)]

    @property
    def voice(self) -> str:
        return self._engines.voice.name

    def choose_voice(self, name: str) -> None:
        try:
            self._engines.choose_voice(name)
            settings.save(("voice",), name)
        except (SaysoError, OSError) as error:
            self.notice.emit("Could not save the voice", str(error))

    def _copy_command(self) -> None:
        QGuiApplication.clipboard().setText(runtime.claude_code_command(self._service))
        self.notice.emit(
            "Copied", "Paste it into a terminal. It holds your token, so keep it safe."
        )
