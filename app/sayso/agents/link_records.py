"""What Sayso had to create in each config file, so that disconnecting can take that away too."""

import json
from pathlib import Path

from sayso import places
from sayso.agents.jsonc import Keys

FORMAT = 1
_FILE = "links.json"


def created_in(path: Path) -> list[Keys]:
    """No keys stands for the file itself."""
    return [tuple(keys) for keys in _stored().get(str(path), [])]


def record(path: Path, created: list[Keys]) -> None:
    files = _stored() | {str(path): [list(keys) for keys in dict.fromkeys(created)]}
    kept = {name: keys for name, keys in files.items() if keys}
    places.write_whole(places.state_file(_FILE), json.dumps({"format": FORMAT, "created": kept}))


def _stored() -> dict[str, list[list[str | int]]]:
    try:
        return dict(json.loads((places.state_folder() / _FILE).read_bytes())["created"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        # Without it, disconnecting merely leaves an empty table behind.
        return {}
