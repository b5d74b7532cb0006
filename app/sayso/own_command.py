"""How another program runs this installation of Sayso."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

# They decide which Sayso is meant, and a client seldom passes them on.
_PLACE_VARIABLES = (
    "SAYSO_HOME",
    "SAYSO_MODELS",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)


def program() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    if script := shutil.which("sayso", path=sysconfig.get_path("scripts")):
        return [Path(script).as_posix()]
    # Without -P, a file in the agent's project could stand in for any module.
    return [sys.executable, "-P", "-m", "sayso"]


def with_places(*words: str) -> list[str]:
    """A command that finds the same folders, whatever environment it is given."""
    given = [name for name in _PLACE_VARIABLES if os.environ.get(name)]
    pairs = [f"--env={name}={Path(os.environ[name]).expanduser().absolute()}" for name in given]
    return [*program(), *words, *pairs]


def adopt_places(pairs: list[str]) -> None:
    """Takes the values of `--env`."""
    for name, _, value in (pair.partition("=") for pair in pairs):
        os.environ[name] = value
