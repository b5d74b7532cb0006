"""What the app hands the server."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version

from sayso_engines.facade import Engines
from sayso_server.access import Access
from sayso_server.cursors import Cursors

VERSION = version("sayso")


@dataclass(frozen=True)
class Service:
    engines: Engines
    access: Access
    port: int
    owner_token: Callable[[], str]
    show_window: Callable[[], None] | None
    cursors: Cursors = field(default_factory=Cursors)
