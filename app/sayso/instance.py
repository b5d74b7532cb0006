"""The one running Sayso, and how other processes find it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from sayso import places
from sayso_engines.errors import Code, SaysoError

_LOCK = "instance.lock"
_ADDRESS = "instance.json"


@contextmanager
def claimed() -> Iterator[Callable[[int], None]]:
    """Be the running Sayso. Gives the function that publishes its port."""
    address = places.state_file(_ADDRESS)
    lock = FileLock(places.state_file(_LOCK))
    try:
        # `running_port` holds the lock for an instant.
        lock.acquire(timeout=0.5)
    except Timeout:
        raise SaysoError(Code.BUSY, "Sayso is already running. See: sayso status") from None
    try:
        address.unlink(missing_ok=True)
        yield lambda port: places.write_whole(address, json.dumps({"format": 1, "port": port}))
    finally:
        address.unlink(missing_ok=True)
        lock.release()


def running_port() -> int | None:
    address = places.state_folder() / _ADDRESS
    if not address.exists():
        return None
    try:
        with FileLock(places.state_file(_LOCK), blocking=False):
            # Left by a crash. Whoever has that port now must not be sent the token.
            address.unlink(missing_ok=True)
            return None
    except Timeout:
        pass
    try:
        return int(json.loads(address.read_bytes())["port"])
    except FileNotFoundError:
        return None
