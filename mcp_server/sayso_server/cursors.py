"""Transcriptions that outlast one tool call, and the cursors that lead back to them."""

import asyncio
import secrets
from dataclasses import dataclass, field

from sayso_engines.errors import Code, SaysoError
from sayso_engines.hearing.transcript import Format
from sayso_engines.hearing.transcription import Transcription

KEPT_MINUTES = 60
_MOST_KEPT = 200


@dataclass
class Reading:
    job: Transcription
    form: Format
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    expiry: asyncio.TimerHandle | None = None


class Cursors:
    """Used on the server's loop alone. A cursor can be read again, so a retry loses nothing."""

    def __init__(self) -> None:
        self._readings: dict[str, Reading] = {}

    def keep(self, reading: Reading, next_segment: int) -> str:
        if reading.expiry:
            reading.expiry.cancel()
        loop = asyncio.get_running_loop()
        reading.expiry = loop.call_later(KEPT_MINUTES * 60, self._drop, reading.id)
        self._readings.pop(reading.id, None)
        self._readings[reading.id] = reading
        if len(self._readings) > _MOST_KEPT:
            self._drop(next(iter(self._readings)))
        return f"{reading.id}-{next_segment}"

    def follow(self, cursor: str) -> tuple[Reading, int]:
        name, _, place = cursor.partition("-")
        reading = self._readings.get(name)
        if reading and place in map(str, range(len(reading.job.transcript.segments) + 1)):
            return reading, int(place)
        raise SaysoError(
            Code.NOT_FOUND,
            f"That cursor is unknown or has expired (they last {KEPT_MINUTES} minutes, and not "
            "past a restart). Call transcribe with the path to start again.",
        )

    def _drop(self, name: str) -> None:
        reading = self._readings.pop(name)
        reading.job.cancel()
        if reading.expiry:
            reading.expiry.cancel()
