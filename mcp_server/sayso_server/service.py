"""What the app hands the server."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version

from anyio import CapacityLimiter

from sayso_engines.callers import Caller
from sayso_engines.facade import Engines
from sayso_server.access import Access
from sayso_server.cursors import Cursors

VERSION = version("sayso")
# The owner goes by whatever name its program gives.
OWNER = Caller("")


@dataclass(frozen=True)
class Service:
    """`identify` gives the holder of a token, if it has one."""

    engines: Engines
    access: Access
    port: int
    identify: Callable[[str], Caller | None]
    show_window: Callable[[], None] | None
    cursors: Cursors = field(default_factory=Cursors)
    # More at once would starve what is being played.
    renderers: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
