"""From a stream of scored frames to a stream of segments."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sayso_engines.hearing.ear import Ear
from sayso_engines.hearing.heard import Heard, Segment, Word
from sayso_engines.hearing.voice_activity import VOICED, Frame, joined, stretches
from sayso_engines.hearing.windows import Packer, Window

_SHORTEST_WORD_FRAMES = 5
_CLEARLY_SPEECH = 0.35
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
    closing: float


def read_frames(frames: Iterable[Frame], ear: Ear) -> Iterator[Passage]:
    packer = Packer(_speech(frames, ear))
    for window in packer:
        heard = ear.recognise(joined(window.frames))
        if _is_noise(heard):
            continue
        segments = [
            _placed(segment, window)
            for segment in heard.segments
            if any(char.isalnum() for char in segment.text)
        ]
        if segments:
            ear.note_kept(heard.language, sum(len(segment.text) for segment in segments))
            missed = _missed(window, heard)
            packer.put_back(missed)
            reaches = segments[-1].end if missed else window.ends_at
            yield Passage(segments, heard.language, reaches, heard.closing)


def _placed(segment: Segment, window: Window) -> Segment:
    words = tuple(Word(*window.place(w.start, w.end, margin=0), w.text) for w in segment.words)
    start, end = (
        (words[0].start, words[-1].end) if words else window.place(segment.start, segment.end)
    )
    return replace(segment, start=start, end=end, words=words)


def _speech(frames: Iterable[Frame], ear: Ear) -> Iterator[Frame]:
    for stretch in stretches(frames):
        # Beside real words Whisper finds words in any noise, so a doubtful sound is judged alone.
        if stretch.sure or (
            sum(frame.voiced >= VOICED for frame in stretch.frames) >= _SHORTEST_WORD_FRAMES
            and ear.no_speech_probability(joined(stretch.frames)) < _CLEARLY_SPEECH
        ):
            yield from stretch.frames


def _is_noise(heard: Heard) -> bool:
    return heard.no_speech_probability > 0.6 and heard.mean_log_probability < -1


def _missed(window: Window, heard: Heard) -> list[Frame]:
    end = heard.segments[-1].end
    enough = _LEFT_WHEN_FINISHED_SECONDS if heard.complete else _LEFT_WHEN_UNFINISHED_SECONDS
    # Each pass must get somewhere, or this would never end.
    return window.after(end) if end >= 1 and window.voiced_seconds_after(end) > enough else []
