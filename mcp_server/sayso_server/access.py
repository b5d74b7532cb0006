"""How much the holder of a token may do."""

from typing import Literal, get_args

from sayso_engines.errors import Code, SaysoError

Access = Literal["read", "control", "full"]
ACCESS_MODES: tuple[Access, ...] = get_args(Access)


def require(needed: Access, granted: Access, action: str) -> None:
    if ACCESS_MODES.index(granted) < ACCESS_MODES.index(needed):
        raise SaysoError(
            Code.FORBIDDEN,
            f"Sayso is running with {granted} access, which does not allow {action}. "
            f"The person can change that in its window, or restart it with --access {needed}.",
        )
