"""Work that may wait, kept off the Qt thread."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from sayso_engines.errors import explained

T = TypeVar("T")


class Errands(QObject):
    failed = Signal(str)
    _returned = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._returned.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] = lambda _: None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """`done` and `failed` are called on the Qt thread."""

        def attempt() -> None:
            try:
                result = work()
            except Exception as error:
                message = explained(error, "That").message
                self.later(lambda: (failed or self.failed.emit)(message))
            else:
                self.later(lambda: done(result))

        threading.Thread(target=attempt, name="errand", daemon=True).start()

    def later(self, call: Callable[[], object]) -> None:
        """From any thread."""
        self._returned.emit(call)

    def _deliver(self, call: Callable[[], object]) -> None:
        call()
