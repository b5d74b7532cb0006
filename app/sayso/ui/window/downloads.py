"""Installs that the person has started from the window."""

from PySide6.QtCore import QObject, Signal

from sayso.ui.errands import Errands
from sayso_engines.errors import Code, SaysoError
from sayso_engines.models.library import Collection
from sayso_engines.models.sources import InstallProgress


class Downloads(QObject):
    progressed = Signal()
    ended = Signal()

    def __init__(self, errands: Errands) -> None:
        super().__init__()
        self.under_way: dict[str, InstallProgress] = {}
        self._errands = errands
        self._cancelled: set[str] = set()

    def start(self, collection: Collection, name: str) -> None:
        if name in self.under_way:
            return
        self.under_way[name] = InstallProgress(name, "downloading")

        def report(progress: InstallProgress) -> None:
            if name in self._cancelled:
                raise SaysoError(Code.INTERRUPTED, "The download was cancelled.")
            self.under_way[name] = progress
            self._errands.later(self.progressed.emit)

        def end(problem: str | None = None) -> None:
            del self.under_way[name]
            if problem and name not in self._cancelled:
                self._errands.failed.emit(problem)
            self._cancelled.discard(name)
            self.ended.emit()

        self._errands.run(lambda: collection.install(name, report), lambda _: end(), end)
        self.progressed.emit()

    def cancel(self, name: str) -> None:
        self._cancelled.add(name)
