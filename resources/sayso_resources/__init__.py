"""Files that ship with Sayso: icons and catalogs."""

from importlib.resources import files


def read(name: str) -> bytes:
    """The bytes of a shipped file, named like `icons/pause.svg`."""
    return files(__name__).joinpath(name).read_bytes()
