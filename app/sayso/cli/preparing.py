"""Having the default voice or model in place before a command that needs it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Literal

from sayso import places
from sayso.cli.progress import Bar
from sayso.client import Client, Json
from sayso_engines.errors import Code, SaysoError

if TYPE_CHECKING:
    from sayso_engines.facade import Engines

Kind = Literal["voice", "model"]


@contextmanager
def own_engines(kind: Kind, named: str | None) -> Iterator["Engines"]:
    """Engines for this command alone. Only a default is downloaded unasked."""
    from sayso import settings
    from sayso_engines.facade import Engines

    with closing(Engines(places.models_folder(), settings.load().preferences())) as engines:
        default = engines.voice if kind == "voice" else engines.model

        def show() -> None:
            if default.readiness.installing:
                bar.show(default.readiness.describe(), default.readiness.fraction)

        if named in (None, default.name):
            with Bar(patience=0) as bar, engines.watching(show):
                default.fetch()
        yield engines


def once_installed(client: Client, kind: Kind, bar: Bar, call: Callable[[], Json]) -> Json:
    """Make `call`, waiting out the app's first download if need be."""
    while True:
        try:
            return call()
        except SaysoError as error:
            if error.code != Code.NOT_READY:
                raise
        default = client.call("GET", "/api/status")[kind]
        bar.show(default["message"], default["progress"])
        time.sleep(0.5)
