"""The settings of the running app, which follow the file."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sayso import places, settings
from sayso.problems import Problems
from sayso_engines.errors import SaysoError

_POLL_SECONDS = 1


class LiveSettings:
    """An option given at launch holds until the file changes that setting."""

    def __init__(self, overrides: dict[str, object], problems: Problems) -> None:
        self._overrides = overrides
        self._problems = problems
        self._seen = _signature()
        self._filed = settings.load()
        self._apply: Callable[[settings.Settings], None] = lambda _: None
        self._lock = threading.RLock()
        self.current = settings.load(**overrides)

    @contextmanager
    def applying(self, apply: Callable[[settings.Settings], None]) -> Iterator[None]:
        """`apply` gets each new version. If it raises, the last good one stays."""
        self._apply, ended = apply, threading.Event()

        def poll() -> None:
            while not ended.wait(_POLL_SECONDS):
                self.refresh()

        watcher = threading.Thread(target=poll, name="settings", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()

    def save(self, keys: settings.Keys, value: object) -> None:
        with self._lock:
            settings.save(keys, value)
            self._overrides.pop(keys[0], None)
            self._seen = None
            self.refresh()

    def refresh(self) -> settings.Settings:
        with self._lock:
            if self._seen != (signature := _signature()):
                self._seen = signature
                self._reload()
            return self.current

    def _reload(self) -> None:
        try:
            filed = settings.load()
            kept = {
                k: v
                for k, v in self._overrides.items()
                if getattr(filed, k) == getattr(self._filed, k)
            }
            self._apply(chosen := settings.load(**kept))
        except (SaysoError, OSError) as error:
            self._problems.set("settings", str(error))
        else:
            self.current, self._filed, self._overrides = chosen, filed, kept
            self._problems.set("settings", None)
        self._problems.changes.announce(None)


def _signature() -> tuple[int, ...] | None:
    try:
        facts = places.settings_file().stat()
    except OSError:
        return ()
    return facts.st_mtime_ns, facts.st_size, facts.st_ino
