"""What recognition is asked, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Task:
    """With no `language` it is detected. `prompt` and `terms` show Whisper how to spell."""

    language: str | None = None
    likely_languages: tuple[str, ...] = ()
    prompt: str = ""
    terms: tuple[str, ...] = ()
    translate: bool = False
    word_times: bool = False


class Word(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Segment:
    """`text` keeps Whisper's leading space, so segments join rightly in any script."""

    start: float
    end: float
    text: str
    tokens: tuple[int, ...] = ()
    words: tuple[Word, ...] = ()
    mean_log_probability: float = 0
    no_speech_probability: float = 0


@dataclass(frozen=True)
class Heard:
    """One window's words. `complete` is false when Whisper meant to go on after the last."""

    segments: list[Segment]
    complete: bool
    language: str
    mean_log_probability: float
    no_speech_probability: float


@dataclass(frozen=True)
class Expectation:
    """`weights` are how many times likelier than the rest some languages are."""

    task: Task
    weights: dict[str, float]
