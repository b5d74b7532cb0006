"""A transcript, finished or growing, and its written forms."""

import html
from dataclasses import dataclass
from typing import Literal, get_args

from sayso_engines.errors import SaysoError
from sayso_engines.hearing.heard import Segment

Format = Literal["txt", "srt", "vtt", "json"]
FORMATS: tuple[Format, ...] = get_args(Format)


@dataclass(frozen=True)
class Transcript:
    """`duration` is the file's own claim, if it makes one, until the work is `done`."""

    segments: tuple[Segment, ...] = ()
    language: str | None = None
    position: float = 0
    duration: float | None = None
    done: bool = False
    warning: str | None = None
    error: SaysoError | None = None

    def written(self, form: Format, first: int = 0, last: int | None = None) -> str:
        """A range of segments. Consecutive ranges join into the whole document."""
        numbered = enumerate(self.segments[first:last], start=first + 1)
        if form == "srt":
            return "".join(f"{number}\n{_cue(segment, form)}" for number, segment in numbered)
        if form == "vtt":
            cues = "".join(_cue(segment, form) for _, segment in numbered)
            opens = first == 0 and (cues or self.done)
            return f"WEBVTT\n\n{cues}" if opens else cues
        text = "".join(segment.text for _, segment in numbered)
        return text if first else text.lstrip()


def _cue(segment: Segment, form: Format) -> str:
    text = " ".join(segment.text.split())
    mark, text = (".", html.escape(text, quote=False)) if form == "vtt" else (",", text)
    return f"{_clock(segment.start, mark)} --> {_clock(segment.end, mark)}\n{text}\n\n"


def _clock(seconds: float, decimal_mark: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return (
        f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}"
        f"{decimal_mark}{milliseconds % 1000:03}"
    )
