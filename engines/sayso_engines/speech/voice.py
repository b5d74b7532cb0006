"""A loaded Piper voice."""

import logging
import math
import time
from collections.abc import Iterable, Iterator

import numpy as np

from sayso_engines.audio import Samples
from sayso_engines.audio.speaker import BUFFER_SECONDS
from sayso_engines.models.store import Installed
from sayso_engines.models.voice_graph import HOP, VOCODER_CONTEXT, Take, feeds_for, open_graph
from sayso_engines.models.voice_install import TRIAL_TEXT, open_phonemizer
from sayso_engines.speech.pacing import slice_sizes
from sayso_engines.speech.phrasing import Phonemes, runs
from sayso_engines.speech.utterance import Chunk
from sayso_engines.text.sentences import Piece

# Piper logs the phonemes that a voice lacks, and those are fragments of what was said.
logging.getLogger("piper").setLevel(logging.ERROR)

_SENTENCE_PAUSE_SECONDS = 0.15
_TARGET_RMS = 0.11
_LIMITER_KNEE = 0.7
_LIMITER_CEILING = 0.95
# Voices open with a moment of silence, which is cut up to just before the first sound.
_SILENT = 0.004
_ONSET_SECONDS = 0.004
_MOST_TRIMMED_SECONDS = 0.08
# Slices are planned as if the machine might slow to this fraction of its recent speed.
_SAFE_SPEED = 0.5


class Voice:
    def __init__(self, installed: Installed) -> None:
        self._piper = open_phonemizer(installed.folder)
        self._graph = open_graph(installed.folder)
        self.rate: int = self._piper.config.sample_rate
        self._load = 0.0
        # A stream cannot know its peak, so one gain serves the voice. This also warms it up.
        take = self._take(self.phonemes(TRIAL_TEXT)[0], 1)
        level = float(np.sqrt(np.mean(take.sound(0, take.frames) ** 2)))
        self._gain = _TARGET_RMS / max(level, 0.01)
        self._timed_sound(take, 0, take.frames)

    def close(self) -> None:
        """The sessions are freed with this object."""

    def phonemes(self, text: str) -> list[Phonemes]:
        """By sentence. Piper holds a lock around eSpeak, which needs one."""
        return self._piper.phonemize(text)

    def read(self, pieces: Iterable[Piece], speed: float) -> Iterator[Chunk]:
        reserve = math.ceil((BUFFER_SECONDS + _MOST_TRIMMED_SECONDS) * self.rate / HOP)
        sizes = slice_sizes(self._load / _SAFE_SPEED, 2 * VOCODER_CONTEXT, reserve)
        opening = True
        for piece in pieces:
            phrases = list(runs(self.phonemes(piece.spoken), opening=opening))
            if phrases and not opening:
                pause = np.zeros(round(_SENTENCE_PAUSE_SECONDS / speed * self.rate), np.float32)
                yield Chunk(pause, self.rate, piece, 0, 0)
            total, done, reached = sum(map(len, phrases)), 0, 0.0
            for phrase in phrases:
                for samples, share in self._slices(self._take(phrase, speed), sizes):
                    begins, reached = reached, (done + share * len(phrase)) / total
                    samples = self._trimmed(samples) if opening else samples
                    opening = False
                    yield Chunk(samples, self.rate, piece, begins, reached)
                done += len(phrase)

    def _take(self, phonemes: Phonemes, speed: float) -> Take:
        config = self._piper.config
        scales = [config.noise_scale, config.length_scale / speed, config.noise_w_scale]
        speaker = config.default_speaker_id if config.num_speakers > 1 else None
        return self._graph.take(feeds_for(self._piper.phonemes_to_ids(phonemes), scales, speaker))

    def _slices(self, take: Take, sizes: Iterator[float]) -> Iterator[tuple[Samples, float]]:
        """Each with the share of `take` that is made by its end."""
        start = 0
        while start < take.frames:
            end = start + next(sizes)
            # The context that is made anyway would cover a remainder this short.
            end = take.frames if end + VOCODER_CONTEXT >= take.frames else int(end)
            yield _limited(self._timed_sound(take, start, end) * self._gain), end / take.frames
            start = end

    def _timed_sound(self, take: Take, start: int, end: int) -> Samples:
        began = time.perf_counter()
        samples = take.sound(start, end)
        made = min(take.frames, end + VOCODER_CONTEXT) - max(0, start - VOCODER_CONTEXT)
        load = (time.perf_counter() - began) / (made * HOP / self.rate)
        self._load = 0.8 * self._load + 0.2 * load if self._load else load
        return samples

    def _trimmed(self, samples: Samples) -> Samples:
        opening = np.abs(samples[: round(_MOST_TRIMMED_SECONDS * self.rate)])
        first_sound = next(iter(np.flatnonzero(opening > _SILENT)), len(opening))
        return samples[max(0, first_sound - round(_ONSET_SECONDS * self.rate)) :]


def _limited(samples: Samples) -> Samples:
    """Rounds off peaks. It has no memory, so it does not matter where the sound was cut."""
    room = _LIMITER_CEILING - _LIMITER_KNEE
    within = np.clip(samples, -_LIMITER_KNEE, _LIMITER_KNEE)
    return np.asarray(within + room * np.tanh((samples - within) / room), np.float32)
