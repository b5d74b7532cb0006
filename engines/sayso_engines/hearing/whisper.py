"""Whisper on one window of sound. This module runs in the recognition process."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from sayso_engines.audio import Samples
from sayso_engines.audio.decoding import RATE
from sayso_engines.hearing.heard import Heard, Segment
from sayso_engines.machine import inference_threads

_TIMESTAMP_SECONDS = 0.02
_LOW_SCORE = -1.0
_LOOPING_COMPRESSION = 2.4
_ATTEMPTS: tuple[dict[str, Any], ...] = (
    {"beam_size": 5},
    {"beam_size": 1, "num_hypotheses": 5, "sampling_topk": 0, "sampling_temperature": 0.3},
    {"beam_size": 5, "repetition_penalty": 1.2, "no_repeat_ngram_size": 4},
)


class Whisper:
    def __init__(self, folder: Path, device: str) -> None:
        self._model = WhisperModel(
            str(folder), device=device, compute_type="int8", cpu_threads=inference_threads(most=8)
        )
        self._core = self._model.model
        self._suppressed = get_suppressed_tokens(self._tokenizer("en"), [-1])

    def languages(self) -> list[str]:
        known = self._model.hf_tokenizer.token_to_id
        return [code for code in self._model.supported_languages if known(f"<|{code}|>")]

    def recognise(self, audio: Samples, language: str | None) -> Heard:
        encoding = self._model.encode(pad_or_trim(self._model.feature_extractor(audio)))
        probability = 1.0
        if language is None:
            language, probability = self._detect(encoding)
        tried = []
        for attempt in _ATTEMPTS:
            heard, looped = self._decode(
                encoding, len(audio) / RATE, language, probability, attempt
            )
            if not looped:
                tried.append(heard)
                break
        return tried[0] if tried else heard

    def _detect(self, encoding: Any) -> tuple[str, float]:
        if not self._core.is_multilingual:
            return "en", 1.0
        token, probability = self._core.detect_language(encoding)[0][0]
        return token[2:-2], probability

    def _decode(
        self, encoding: Any, seconds: float, language: str, certainty: float, how: dict[str, Any]
    ) -> tuple[Heard, bool]:
        tokenizer = self._tokenizer(language)
        ctranslate2.set_random_seed(0)
        result = self._core.generate(
            encoding,
            [tokenizer.sot_sequence],
            return_scores=True,
            return_no_speech_prob=True,
            suppress_tokens=self._suppressed,
            **how,
        )[0]
        tokens = result.sequences_ids[0]
        segments = list(_segments(tokens, tokenizer, seconds))
        complete = len(tokens) < 2 or tokens[-2] < tokenizer.timestamp_begin <= tokens[-1]
        score = result.scores[0] * len(tokens) / (len(tokens) + 1)
        looped = get_compression_ratio(tokenizer.decode(tokens)) > _LOOPING_COMPRESSION
        return Heard(segments, complete, language, certainty, score, result.no_speech_prob), looped

    def _tokenizer(self, language: str) -> Any:
        return Tokenizer(
            self._model.hf_tokenizer, self._core.is_multilingual, "transcribe", language
        )


def _segments(tokens: list[int], tokenizer: Any, seconds: float) -> Iterator[Segment]:
    start, words = 0.0, []
    for token in tokens:
        if token < tokenizer.timestamp_begin:
            words.append(token)
            continue
        time = (token - tokenizer.timestamp_begin) * _TIMESTAMP_SECONDS
        if words:
            yield Segment(start, time, tokenizer.decode(words))
        start, words = time, []
    if words:
        yield Segment(start, seconds, tokenizer.decode(words))


load = cache(Whisper)
