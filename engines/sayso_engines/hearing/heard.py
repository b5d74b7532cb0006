"""What recognition is asked, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple

from sayso_engines.preferences import Pairs


@dataclass(frozen=True)
class Task:
    """With no `language` it is detected. `prompt` and `terms` show Whisper how to spell."""

    language: str | None = None
    likely_languages: tuple[str, ...] = ()
    prompt: str = ""
    terms: tuple[str, ...] = ()
    replacements: Pairs = ()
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
    # The probability of the last two tokens, which are mostly a word and the mark after it.
    closing: float = 1

    @property
    def text(self) -> str:
        return "".join(segment.text for segment in self.segments)


@dataclass(frozen=True)
class Expectation:
    """`weights` are how many times likelier than the rest some languages are."""

    task: Task
    weights: dict[str, float]
