"""The owner's bearer token."""

import json

from sayso import places
from sayso_engines.errors import Code, SaysoError

FORMAT = 1
_FILE = "tokens.json"


def owner_token() -> str:
    """Read on every use, so that a rotation takes effect at once."""
    return _stored() or _create(replace=False)


def rotate() -> str:
    return _create(replace=True)


def _stored() -> str | None:
    path = places.state_folder() / _FILE
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError:
        stored = None
    match stored:
        case {"format": int(version)} if version > FORMAT:
            raise SaysoError(Code.FAILED, f"{path} is from a newer Sayso. Upgrade Sayso.")
        case {"format": 1, "owner": str(token)} if token.strip():
            return token
    raise SaysoError(Code.FAILED, f"{path} is damaged. Replace it with: sayso token --rotate")


def _create(*, replace: bool) -> str:
    import secrets

    from filelock import FileLock

    with FileLock(places.state_file("tokens.lock")):
        if not replace and (made_meanwhile := _stored()):
            return made_meanwhile
        token = f"sayso_{secrets.token_hex(24)}"
        places.write_whole(places.state_file(_FILE), json.dumps({"format": FORMAT, "owner": token}))
        return token
