"""A loaded Piper voice."""

import json
import logging
from collections.abc import Iterator

import numpy as np

from sayso_engines.audio import Samples
from sayso_engines.machine import inference_threads
from sayso_engines.models.store import Installed
from sayso_engines.models.voice_install import CONFIG, GRAPH
from sayso_engines.speech.utterance import Chunk
from sayso_engines.text.sentences import Piece

# Piper logs the phonemes that a voice lacks, and those are fragments of what was said.
logging.getLogger("piper").setLevel(logging.ERROR)

# Memory grows with the square of this. Digits and emoji can make a short text very long.
_MOST_PHONEMES = 400
_SENTENCE_PAUSE_SECONDS = 0.15
# Digits are read in any voice's own language.
_LEVEL_TEXT = "1, 2, 3, 4, 5, 6."
_TARGET_RMS = 0.11
_LIMITER_KNEE = 0.7
_LIMITER_CEILING = 0.95


class Voice:
    def __init__(self, installed: Installed) -> None:
        # Imported here to keep them off the path to the tray icon.
        import onnxruntime
        from piper import PiperConfig, PiperVoice

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = inference_threads(most=4)
        # Threads left spinning between runs take the cores from Whisper and the audio callback.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._piper = PiperVoice(
            onnxruntime.InferenceSession(
                installed.folder / GRAPH, options, providers=["CPUExecutionProvider"]
            ),
            PiperConfig.from_dict(json.loads((installed.folder / CONFIG).read_bytes())),
        )
        self.rate: int = self._piper.config.sample_rate
        sample = np.concatenate([self._sound(run, 1) for run in self.phonemes(_LEVEL_TEXT)])
        self._gain = _TARGET_RMS / max(float(np.sqrt(np.mean(sample**2))), 0.01)

    def close(self) -> None:
        """The session is freed with this object."""

    def phonemes(self, text: str) -> list[list[str]]:
        """Runs short enough to synthesise. Piper holds a lock around eSpeak, which needs one."""
        runs = []
        for sentence in self._piper.phonemize(text):
            while len(sentence) > _MOST_PHONEMES:
                spaces = (at for at in range(_MOST_PHONEMES, 0, -1) if sentence[at] == " ")
                cut = next(spaces, _MOST_PHONEMES)
                runs.append(sentence[:cut])
                sentence = sentence[cut:]
            runs.append(sentence)
        return [run for run in runs if "".join(run).strip(" .,;:!?")]

    def read(self, piece: Piece, speed: float) -> Iterator[Chunk]:
        runs = self.phonemes(piece.spoken)
        total, done = sum(map(len, runs)), 0
        if runs and piece.start:
            pause = np.zeros(round(_SENTENCE_PAUSE_SECONDS / speed * self.rate), np.float32)
            yield Chunk(pause, self.rate, piece, 0, 0)
        for run in runs:
            samples = _limited(self._sound(run, speed) * self._gain)
            yield Chunk(samples, self.rate, piece, done / total, (done + len(run)) / total)
            done += len(run)

    def _sound(self, phonemes: list[str], speed: float) -> Samples:
        from piper import SynthesisConfig

        config = SynthesisConfig(length_scale=self._piper.config.length_scale / speed)
        ids = self._piper.phonemes_to_ids(phonemes)
        return np.asarray(self._piper.phoneme_ids_to_audio(ids, config), np.float32)


def _limited(samples: Samples) -> Samples:
    """Rounds off peaks. It has no memory, so it does not matter where the sound was cut."""
    room = _LIMITER_CEILING - _LIMITER_KNEE
    within = np.clip(samples, -_LIMITER_KNEE, _LIMITER_KNEE)
    return np.asarray(within + room * np.tanh((samples - within) / room), np.float32)
