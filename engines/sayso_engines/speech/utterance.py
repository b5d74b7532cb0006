"""One request to speak, from its arrival to its outcome."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from sayso_engines.audio import Samples
from sayso_engines.errors import SaysoError
from sayso_engines.models.store import Installed
from sayso_engines.text.sentences import Piece, printable

Status = Literal["queued", "playing", "finished", "interrupted", "failed"]


@dataclass(frozen=True)
class Caller:
    """`agent` is set for one with its own token. `voice` and `speed` are its usual ones."""

    name: str
    agent: str | None = None
    voice: str | None = None
    speed: float | None = None
    project: str | None = None


@dataclass(frozen=True)
class SpeechRequest:
    """All of `text` is read, unless there is an `excerpt`."""

    text: str
    voice: Installed
    speed: float
    caller: Caller
    excerpt: tuple[Piece, ...] = ()


@dataclass(frozen=True)
class Chunk:
    """Sound that reads the share of `piece` from `begins` to `ends`, each between 0 and 1."""

    samples: Samples
    rate: int
    piece: Piece
    begins: float
    ends: float


@dataclass(frozen=True)
class UtteranceState:
    id: str
    caller: Caller
    status: Status
    characters: int
    heard_characters: int
    heard_seconds: float
    sentence: str
    error: SaysoError | None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "playing")

    @property
    def progress(self) -> float:
        return self.heard_characters / self.characters


@dataclass(eq=False)
class Utterance:
    """Changed only by the queue, under its lock. Frames count from the utterance's start."""

    request: SpeechRequest
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    status: Status = "queued"
    error: SaysoError | None = None
    rate: int = 1
    made_frames: int = 0
    heard_frames: int = 0
    fully_made: bool = False
    _heard_characters: int = 0
    _piece: Piece | None = None
    _unheard: deque[tuple[int, Chunk]] = field(default_factory=deque)

    @property
    def unheard_seconds(self) -> float:
        return (self.made_frames - self.heard_frames) / self.rate

    def add(self, chunk: Chunk) -> None:
        self._unheard.append((self.made_frames, chunk))
        self.made_frames += len(chunk.samples)
        self.rate = chunk.rate
        self._piece = self._piece or chunk.piece

    def samples_from(self, frame: int) -> list[Samples]:
        return [
            chunk.samples[max(0, frame - first) :]
            for first, chunk in self._unheard
            if first + len(chunk.samples) > frame
        ]

    def hear_up_to(self, frame: int) -> None:
        self.heard_frames = max(self.heard_frames, min(frame, self.made_frames))
        while self._unheard:
            first, chunk = self._unheard[0]
            played = min(1.0, (self.heard_frames - first) / len(chunk.samples))
            share = chunk.begins + played * (chunk.ends - chunk.begins)
            self._piece = piece = chunk.piece
            self._heard_characters = piece.start + int(share * (piece.end - piece.start))
            if played < 1:
                break
            self._unheard.popleft()

    def state(self) -> UtteranceState:
        text, piece = self.request.text, self._piece
        return UtteranceState(
            self.id,
            self.request.caller,
            self.status,
            len(text),
            len(text) if self.status == "finished" else self._heard_characters,
            self.heard_frames / self.rate,
            printable(text[piece.start : piece.end]) if piece else "",
            self.error,
        )
