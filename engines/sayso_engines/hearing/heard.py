"""What recognition returns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Segment:
    """`text` keeps Whisper's leading space, so segments join rightly in any script."""

    start: float
    end: float
    text: str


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
    """The `language` if it is known; otherwise how many times likelier than the rest some are."""

    language: str | None
    weights: dict[str, float]
