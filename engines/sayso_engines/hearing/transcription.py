"""Transcribing files in the background, each on a thread that mostly waits for its turn."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import BinaryIO

from sayso_engines import limits
from sayso_engines.audio import Samples
from sayso_engines.audio.decoding import Recording
from sayso_engines.changes import Changes
from sayso_engines.errors import Code, SaysoError, explained, quoted
from sayso_engines.hearing.heard import Expectation, Heard, Task, Word
from sayso_engines.hearing.reading import Passage, read
from sayso_engines.hearing.recogniser import Recogniser
from sayso_engines.hearing.transcript import Transcript
from sayso_engines.hearing.turns import Turns
from sayso_engines.models.store import Installed
from sayso_engines.pool import Pool

# How many times likelier than others a language is taken to be.
_PERSONS_LANGUAGE = 2.0
_FILES_LANGUAGE = 20.0
_URGENT_TURNS = 2


@dataclass(frozen=True)
class TranscriptionRequest:
    """The transcription takes `file` over, and closes it."""

    file: BinaryIO
    name: str
    model: Installed
    task: Task


class Transcription:
    """`transcript` is replaced, never changed, as the work goes on."""

    def __init__(self, request: TranscriptionRequest, models: Pool[Recogniser], turns: Turns):
        self.transcript = Transcript()
        self.changes = Changes[Transcript]()
        self._request = request
        self._models = models
        self._turns = turns
        self._cancelled = False
        self._turns_taken = 0
        self._characters_by_language = Counter[str]()

    def cancel(self) -> None:
        """The work stops before its next window."""
        self._cancelled = True

    def run(self, before_announcing: Callable[[], None]) -> None:
        try:
            with closing(Recording(self._request.file, self._request.name)) as recording:
                self._publish(replace(self.transcript, duration=recording.stated_seconds))
                self._read(recording)
                outcome = self._concluded(recording)
        except Exception as error:
            outcome = replace(self.transcript, error=explained(error, "Transcription"))
        before_announcing()
        self._publish(replace(outcome, done=True))

    def _read(self, recording: Recording) -> None:
        with self._models.using(self._request.model) as recogniser:
            task = recogniser.checked(self._request.task)

            def recognise(audio: Samples) -> Heard:
                with self._turn():
                    return recogniser.recognise(audio, Expectation(task, self._weights()))

            def no_speech(audio: Samples) -> float:
                with self._turn():
                    return recogniser.no_speech_probability(audio)

            for passage in read(self._blocks(recording), recognise, no_speech):
                self._add(passage)

    def _blocks(self, recording: Recording) -> Iterator[Samples]:
        for block in recording.blocks():
            self._check_wanted()
            yield block

    def _weights(self) -> dict[str, float]:
        weights = dict.fromkeys(self._request.task.likely_languages, _PERSONS_LANGUAGE)
        if self.transcript.language:
            weights[self.transcript.language] = _FILES_LANGUAGE
        return weights

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Going first at the start lets a short clip overtake every long file.
        self._turns_taken += 1
        with self._turns.take(urgent=self._turns_taken <= _URGENT_TURNS):
            self._check_wanted()
            yield

    def _add(self, passage: Passage) -> None:
        segments = list(self.transcript.segments)
        for segment in passage.segments:
            start = max(segment.start, segments[-1].end if segments else 0)
            end = max(segment.end, start + 0.1)
            words = tuple(Word(round(w.start, 2), round(w.end, 2), w.text) for w in segment.words)
            segments.append(replace(segment, start=round(start, 2), end=round(end, 2), words=words))
            self._characters_by_language[passage.language] += len(segment.text)
        self._publish(
            replace(
                self.transcript,
                segments=tuple(segments),
                language=self._characters_by_language.most_common(1)[0][0],
                position=passage.reaches,
            )
        )

    def _concluded(self, recording: Recording) -> Transcript:
        segments, length = self.transcript.segments, round(recording.seconds, 2)
        warning = None
        if recording.damage:
            if not segments:
                raise recording.undecodable(recording.damage)
            warning = f"Part of {quoted(self._request.name)} may be missing: {recording.damage}."
        if segments and segments[-1].start < length < segments[-1].end:
            segments = (*segments[:-1], replace(segments[-1], end=length))
        return replace(
            self.transcript, segments=segments, position=length, duration=length, warning=warning
        )

    def _check_wanted(self) -> None:
        if self._cancelled:
            raise SaysoError(Code.INTERRUPTED, "The transcription was cancelled.")

    def _publish(self, transcript: Transcript) -> None:
        self.transcript = transcript
        self.changes.announce(transcript)


class Transcriber:
    def __init__(self, models: Pool[Recogniser]) -> None:
        self.changes = Changes[int]()
        self._models = models
        self._turns = Turns()
        self._running: set[Transcription] = set()
        self._lock = threading.Lock()

    @property
    def running(self) -> int:
        return len(self._running)

    def start(self, request: TranscriptionRequest) -> Transcription:
        job = Transcription(request, self._models, self._turns)
        with self._lock:
            if self.running >= limits.RUNNING_TRANSCRIPTIONS:
                raise SaysoError(
                    Code.BUSY,
                    f"Sayso is at its limit of {limits.RUNNING_TRANSCRIPTIONS} transcriptions "
                    "at once. Wait for one to end.",
                )
            self._running.add(job)
        self.changes.announce(self.running)
        threading.Thread(target=job.run, args=[lambda: self._forget(job)], daemon=True).start()
        return job

    def close(self) -> None:
        with self._lock:
            for job in self._running:
                job.cancel()

    def _forget(self, job: Transcription) -> None:
        with self._lock:
            self._running.remove(job)
        self.changes.announce(self.running)
