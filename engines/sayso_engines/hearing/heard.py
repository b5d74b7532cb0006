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
    language_probability: float
    mean_log_probability: float
    no_speech_probability: float
