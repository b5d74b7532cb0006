"""Carries news from the engines' threads to the Qt thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt, Signal

from sayso_engines.facade import Engines
from sayso_engines.speech.utterance import UtteranceState


class Feed(QObject):
    snapshot = Signal(object)
    speech_failed = Signal(str, str)
    _stirred = Signal()

    def __init__(self, engines: Engines) -> None:
        super().__init__()
        self._engines = engines
        self._pending = False
        self._stirred.connect(self._publish, Qt.ConnectionType.QueuedConnection)

    @contextmanager
    def flowing(self) -> Iterator[None]:
        statuses = self._engines.queue.status_changes
        with self._engines.watching(self._stir), statuses.listening(self._pass_on_failure):
            self._publish()
            yield

    def _stir(self) -> None:
        if not self._pending:
            self._pending = True
            self._stirred.emit()

    def _publish(self) -> None:
        self._pending = False
        self.snapshot.emit(self._engines.snapshot())

    def _pass_on_failure(self, state: UtteranceState) -> None:
        if state.error:
            self.speech_failed.emit(f"Could not speak for {state.caller.name}", state.error.message)
