"""Who holds a token, and how that agent likes to sound."""

import hmac
from contextlib import suppress

from sayso import places, settings, tokens
from sayso.agents.clients import display_name
from sayso_engines.callers import Caller
from sayso_engines.errors import SaysoError
from sayso_server.service import OWNER


class Holders:
    def __init__(self, chosen: settings.Settings) -> None:
        self._settings = chosen
        self._read_at = 0

    def identify(self, token: str) -> Caller | None:
        stored = tokens.stored()
        holders = [
            agent
            for agent, theirs in [(None, stored.owner), *stored.agents.items()]
            if hmac.compare_digest(token.encode(), theirs.encode())
        ]
        if not holders:
            return None
        if (agent := holders[0]) is None:
            return OWNER
        own = self._current_settings().agent(agent)
        return Caller(display_name(agent), agent, own.voice, own.speed)

    def _current_settings(self) -> settings.Settings:
        with suppress(OSError, SaysoError):
            if self._read_at != (changed_at := places.settings_file().stat().st_mtime_ns):
                self._read_at = changed_at
                self._settings = settings.load()
        return self._settings
