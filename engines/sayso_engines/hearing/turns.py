"""Sharing the processor between transcriptions, one window at a time."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A lock that is handed on in order of arrival, the urgent ahead of the rest."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._arrivals = itertools.count()
        self._waiting: set[tuple[bool, int]] = set()
        self._taken = False

    @contextmanager
    def take(self, *, urgent: bool) -> Iterator[None]:
        with self._changed:
            ticket = (not urgent, next(self._arrivals))
            self._waiting.add(ticket)
            self._changed.wait_for(lambda: not self._taken and min(self._waiting) == ticket)
            self._waiting.remove(ticket)
            self._taken = True
        try:
            yield
        finally:
            with self._changed:
                self._taken = False
                self._changed.notify_all()
