"""From a stream of sound to a stream of segments."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from sayso_engines.audio import Samples
from sayso_engines.hearing.heard import Heard, Segment
from sayso_engines.hearing.voice_activity import Frame, joined, scored_frames, stretches
from sayso_engines.hearing.windows import Packer, Window

Recognise = Callable[[Samples], Heard]

# How much voice after Whisper's last word means that it stopped early. Its times are loose, so
# when it says that it has finished, that takes more.
_LEFT_WHEN_UNFINISHED_SECONDS = 0.6
_LEFT_WHEN_FINISHED_SECONDS = 3.0


@dataclass(frozen=True)
class Passage:
    """The words of one window, timed in the recording."""

    segments: list[Segment]
    language: str
    reaches: float


def read(blocks: Iterable[Samples], recognise: Recognise) -> Iterator[Passage]:
    packer = Packer(_speech(blocks, recognise))
    for window in packer:
        heard = recognise(joined(window.frames))
        if _is_noise(heard):
            continue
        segments = [
            Segment(*window.place(segment.start, segment.end), segment.text)
            for segment in heard.segments
            if any(char.isalnum() for char in segment.text)
        ]
        if segments:
            missed = _missed(window, heard)
            packer.put_back(missed)
            yield Passage(segments, heard.language, segments[-1].end if missed else window.ends_at)


def _speech(blocks: Iterable[Samples], recognise: Recognise) -> Iterator[Frame]:
    for stretch in stretches(scored_frames(blocks)):
        # Beside real words Whisper finds words in any noise, so a doubtful sound is judged alone.
        if stretch.sure or _is_clearly_speech(recognise(joined(stretch.frames))):
            yield from stretch.frames


def _is_clearly_speech(heard: Heard) -> bool:
    silent, score = heard.no_speech_probability, heard.mean_log_probability
    return bool(heard.segments) and (silent < 0.25 or (silent < 0.6 and score > -0.8))


def _is_noise(heard: Heard) -> bool:
    return heard.no_speech_probability > 0.6 and heard.mean_log_probability < -1


def _missed(window: Window, heard: Heard) -> list[Frame]:
    end = heard.segments[-1].end
    enough = _LEFT_WHEN_FINISHED_SECONDS if heard.complete else _LEFT_WHEN_UNFINISHED_SECONDS
    # Each pass must get somewhere, or this would never end.
    return window.after(end) if end >= 1 and window.voiced_seconds_after(end) > enough else []
