"""Recognising while the person is still talking, so that little is left when they stop."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sayso_engines.hearing.voice_activity import FRAME_SECONDS, VOICED, Frame

_PRE_ROLL = round(0.4 / FRAME_SECONDS)
# Recognition starts this far into a pause, and is thrown away if speech resumes.
_PAUSE = round(0.16 / FRAME_SECONDS)
# A cut costs Whisper context, so the shorter a phrase, the clearer the break that makes it final.
_SHORTEST_FINAL = round(3 / FRAME_SECONDS)
_LONG = round(9 / FRAME_SECONDS)
_VERY_LONG = round(13 / FRAME_SECONDS)
_LONGEST = round(18 / FRAME_SECONDS)
_PREVIEW_EVERY_SECONDS = 2.0
# A preview may hold up the real thing, so they take at most this share of the time.
_PREVIEW_SHARE = 0.15


class Words(NamedTuple):
    text: str = ""
    language: str = ""
    complete: bool = False


@dataclass(frozen=True)
class _Attempt:
    """It covers the first `frames` of the phrase, whose last voiced one is `last_voice`."""

    words: Future[Words]
    frames: int
    last_voice: int
    reason: Literal["pause", "preview", "length"]
    began: float


class LiveText:
    """For one thread. `recognise` runs on another."""

    def __init__(self, recognise: Callable[[list[Frame]], Words]) -> None:
        self._recognise = recognise
        self._thread = ThreadPoolExecutor(1, "live recognition")
        self._final = self._draft = Words()
        self._phrase: list[Frame] = []
        self._attempt: _Attempt | None = None
        self._now = self._last_voice = self._recognised_voice = -1
        self._next_preview = 0.0

    @property
    def text(self) -> str:
        return (self._final.text + self._draft.text).strip()

    @property
    def language(self) -> str:
        return self._draft.language or self._final.language

    @property
    def sounds_complete(self) -> bool:
        return (self._draft if self._draft.text else self._final).complete

    @property
    def settled(self) -> bool:
        """Whether `text` has all that has been said."""
        return self._recognised_voice == self._last_voice

    @property
    def quiet_seconds(self) -> float:
        return (self._now - self._last_voice) * FRAME_SECONDS

    def add(self, frame: Frame) -> None:
        self._now = frame.number
        speaking = self._phrase and self._last_voice >= self._phrase[0].number
        if frame.voiced >= VOICED:
            self._last_voice = frame.number
            if not speaking:
                self._next_preview = time.monotonic() + _PREVIEW_EVERY_SECONDS
        elif not speaking and not self._attempt:
            del self._phrase[:-_PRE_ROLL]
        self._phrase.append(frame)
        if self._attempt and self._attempt.words.done():
            self._accept(self._attempt)
        if not self._attempt:
            self._go_on()

    def finish(self) -> str:
        if self._attempt:
            self._accept(self._attempt)
        if not self.settled:
            self._accept(self._begin(len(self._phrase), "pause"))
        return self.text

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _go_on(self) -> None:
        if self.settled:
            # After so long, whatever comes next is another phrase.
            if self.quiet_seconds > 4:
                self._make_final(max(0, len(self._phrase) - _PRE_ROLL))
        elif self._now - self._last_voice >= _PAUSE:
            self._attempt = self._begin(len(self._phrase), "pause")
        elif len(self._phrase) >= _LONGEST:
            later_half = range(len(self._phrase) // 2, len(self._phrase))
            cut = min(
                later_half,
                key=lambda at: (
                    sum(f.voiced for f in self._phrase[at - 2 : at + 2])
                    + (at > len(self._phrase) - 3)
                ),
            )
            self._attempt = self._begin(cut, "length")
        elif time.monotonic() > self._next_preview:
            self._attempt = self._begin(len(self._phrase), "preview")

    def _begin(self, frames: int, reason: Literal["pause", "preview", "length"]) -> _Attempt:
        words = self._thread.submit(self._recognise, self._phrase[:frames])
        return _Attempt(words, frames, self._last_voice, reason, time.monotonic())

    def _accept(self, attempt: _Attempt) -> None:
        self._attempt, self._draft = None, attempt.words.result()
        now = time.monotonic()
        self._next_preview = now + max(
            _PREVIEW_EVERY_SECONDS, (now - attempt.began) / _PREVIEW_SHARE
        )
        if attempt.reason == "length":
            self._make_final(attempt.frames)
        elif attempt.reason == "pause":
            self._recognised_voice = attempt.last_voice
            following = self._phrase[attempt.frames : attempt.frames + _PAUSE]
            lasted = all(frame.voiced < VOICED for frame in following)
            enough = _SHORTEST_FINAL if self._draft.complete else _LONG
            if attempt.frames >= (enough if lasted else _VERY_LONG):
                self._make_final(attempt.frames)

    def _make_final(self, frames: int) -> None:
        if self._draft.text:
            self._final = self._draft._replace(text=self._final.text + self._draft.text)
        self._draft = Words()
        del self._phrase[:frames]
