"""The settings file, which a person edits and Sayso leaves as they wrote it."""

import locale
import sys
from typing import Any, Literal

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from tomlkit.exceptions import TOMLKitError

from sayso import places
from sayso.text_files import decoded
from sayso_engines import limits
from sayso_engines.errors import Code, SaysoError
from sayso_engines.models.catalog import DEFAULT_MODEL, DEFAULT_VOICE
from sayso_engines.preferences import Preferences
from sayso_engines.text.languages import language_family
from sayso_server.access import Access
from sayso_server.runner import DEFAULT_PORT

_TEMPLATE = f"""\
# Sayso reads this file when it starts. The commented lines show the defaults.
format = 1

# voice = "{DEFAULT_VOICE}"
# speed = 1.0
# model = "{DEFAULT_MODEL}"
# languages = ["en"]  # those you speak; by default the system's, and English
# device = "auto"
# access = "control"
# port = {DEFAULT_PORT}

# [agents.claude-code]
# voice = "en_US-john-medium"
# speed = 1.2
"""


class AgentSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    voice: str | None = None
    speed: float | None = Field(default=None, ge=limits.SLOWEST_SPEED, le=limits.FASTEST_SPEED)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    voice: str = DEFAULT_VOICE
    speed: float = Field(default=1, ge=limits.SLOWEST_SPEED, le=limits.FASTEST_SPEED)
    model: str = DEFAULT_MODEL
    languages: list[str] = Field(default_factory=lambda: [_system_language(), "en"])
    device: Literal["auto", "cpu"] = "auto"
    access: Access = "control"
    port: int | None = Field(default=None, ge=0, le=65535)
    pronunciations: dict[str, str] = {}
    agents: dict[str, AgentSettings] = {}

    def agent(self, name: str) -> AgentSettings:
        return self.agents.get(name, AgentSettings())

    def preferences(self) -> Preferences:
        languages = tuple(map(language_family, self.languages))
        return Preferences(
            self.voice,
            self.model,
            self.speed,
            languages,
            self.device == "auto",
            tuple(self.pronunciations.items()),
        )


def load(**overrides: object) -> Settings:
    """The file's settings, under any of `overrides` that are not None."""
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings.model_validate(_document().unwrap() | given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            known = (AgentSettings if name.startswith("agents.") else Settings).model_fields
            problem = f"there is no such setting. There are: {', '.join(known)}"
        elif name == "format":
            problem = "this Sayso reads format 1. Upgrade Sayso"
        else:
            problem = fault["msg"]
        where = f"--{name}" if name in given else f"{places.settings_file()}: {name}"
        raise SaysoError(Code.INVALID_ARGUMENT, f"{where}: {problem}.") from None


def save(keys: tuple[str, ...], value: object) -> None:
    document = _document()
    table: Any = document
    for depth, key in enumerate(keys[:-1], start=2):
        if key not in table:
            table[key] = tomlkit.table(is_super_table=depth < len(keys))
        table = table[key]
    table[keys[-1]] = value
    places.write_whole(places.settings_file(), document.as_string())


def create_if_missing() -> None:
    if not places.settings_file().exists():
        places.write_whole(places.settings_file(), _TEMPLATE)


def _system_language() -> str:
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en")
    return locale.setlocale(locale.LC_CTYPE)


def _document() -> tomlkit.TOMLDocument:
    path = places.settings_file()
    try:
        return tomlkit.parse(decoded(path.read_bytes(), path) if path.exists() else _TEMPLATE)
    except TOMLKitError as error:
        raise SaysoError(Code.INVALID_ARGUMENT, f"{path} is not valid TOML: {error}") from None
