"""`sayso` and `sayso serve`."""

import os
import signal
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sayso import runtime, settings
from sayso.cli.progress import Bar
from sayso.client import Client
from sayso_engines.errors import Code, SaysoError
from sayso_engines.facade import Engines
from sayso_server.service import Service

_OPTIONS = ("port", "model", "voice", "access")
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def desktop(options: Namespace) -> None:
    chosen = _settings(options)
    if client := Client.find():
        if options.background:
            return
        client.call("POST", "/api/window")
        _tell("Sayso is already running, and has opened its window.")
        if any(getattr(options, name) is not None for name in _OPTIONS):
            raise SaysoError(Code.BUSY, "The options were not applied. Quit Sayso first.")
        return
    if sys.platform == "linux" and not any(map(os.getenv, _DISPLAY_VARIABLES)):
        raise SaysoError(Code.FAILED, "There is no display. To run without one, use: sayso serve")
    from sayso.ui.desktop import Desktop

    shell = Desktop()
    with _reported(chosen, shell.request_window) as service:
        shell.run(service, runtime.moved_port_notice(chosen, service), quietly=options.background)


def serve(options: Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _reported(_settings(options), None), suppress(KeyboardInterrupt):
        while True:
            time.sleep(3600)


def _settings(options: Namespace) -> settings.Settings:
    return settings.load(**{name: getattr(options, name) for name in _OPTIONS})


@contextmanager
def _reported(
    chosen: settings.Settings, show_window: Callable[[], None] | None
) -> Iterator[Service]:
    """The running Sayso, with its start told in the terminal."""
    with runtime.running(chosen, show_window) as service:
        if notice := runtime.moved_port_notice(chosen, service):
            _tell(notice)
        _tell(f"Sayso is listening on {runtime.address(service)}/mcp. For its token: sayso token")
        ended = threading.Event()
        narrator = threading.Thread(target=_narrate, args=[service.engines, ended])
        narrator.start()
        try:
            yield service
        finally:
            ended.set()
            narrator.join()


def _narrate(engines: Engines, ended: threading.Event) -> None:
    told: set[str] = set()
    with Bar(patience=0) as bar:
        while not ended.wait(0.1):
            snapshot = engines.snapshot()
            for default in (snapshot.voice, snapshot.model):
                if default.installing:
                    bar.show(default.describe(), default.fraction)
                elif default.stage in ("ready", "failed") and default.describe() not in told:
                    told.add(default.describe())
                    bar.clear()
                    _tell(default.describe())
            if snapshot.ready:
                return


def _tell(news: str) -> None:
    print(news, file=sys.stderr)
