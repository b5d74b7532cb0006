"""The one owner of playback state.

Callers, the synthesiser and the player all come here. Nothing here touches an engine or a device,
so every caller's method returns at once.
"""

import threading
from collections import OrderedDict, deque
from dataclasses import dataclass, replace

from sayso_engines import limits
from sayso_engines.audio import Samples
from sayso_engines.changes import Changes
from sayso_engines.errors import Code, SaysoError, quoted
from sayso_engines.speech.utterance import Chunk, SpeechRequest, Status, Utterance, UtteranceState

LOOKAHEAD_SECONDS = 8
_REMEMBERED_OUTCOMES = 1000


@dataclass(frozen=True)
class QueueState:
    current: UtteranceState | None
    waiting: int
    paused: bool


@dataclass(frozen=True)
class Feed:
    """New sound for the player; `last` when no more will follow."""

    blocks: list[Samples]
    last: bool


class SpeechQueue:
    def __init__(self) -> None:
        self.status_changes = Changes[UtteranceState]()
        self.state_changes = Changes[QueueState]()
        self._line: deque[Utterance] = deque()
        self._outcomes: OrderedDict[str, UtteranceState] = OrderedDict()
        self._paused = False
        self._output_works = False
        self._closed = False
        self._changed = threading.Condition()

    # For callers.

    def submit(self, request: SpeechRequest) -> UtteranceState:
        with self._changed:
            if self._closed:
                raise SaysoError(Code.NOT_RUNNING, "Sayso is shutting down.")
            for utterance in self._line:
                if utterance.request == request:
                    return utterance.state()
            if len(self._line) >= limits.QUEUED_UTTERANCES:
                raise SaysoError(
                    Code.BUSY,
                    f"The queue is at its limit of {limits.QUEUED_UTTERANCES} utterances. "
                    "Wait for some to be heard, or call stop.",
                )
            self._line.append(utterance := Utterance(request))
            self.status_changes.announce(utterance.state())
            self._announce()
            return utterance.state()

    def wait_for_output(self, utterance_id: str, timeout: float) -> UtteranceState:
        """Wait until an output device is known to work, or the utterance has ended."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._output_works or self._paused or utterance_id in self._outcomes,
                timeout,
            )
            return self.find(utterance_id)

    def find(self, utterance_id: str) -> UtteranceState:
        with self._changed:
            for utterance in self._line:
                if utterance.id == utterance_id:
                    return utterance.state()
            if utterance_id not in self._outcomes:
                raise SaysoError(
                    Code.NOT_FOUND,
                    f"There is no utterance {quoted(utterance_id)} among the last "
                    f"{_REMEMBERED_OUTCOMES:,}. Use an id that speak returned.",
                )
            return self._outcomes[utterance_id]

    def state(self) -> QueueState:
        with self._changed:
            current = self._line[0].state() if self._line else None
            return QueueState(current, max(0, len(self._line) - 1), self._paused)

    def set_paused(self, paused: bool) -> None:
        with self._changed:
            self._paused = paused
            self._announce()

    def skip(self) -> int:
        with self._changed:
            return self._interrupt(list(self._line)[:1])

    def stop(self) -> int:
        with self._changed:
            return self._interrupt(list(self._line))

    def withdraw(self, utterance_id: str) -> UtteranceState:
        with self._changed:
            if found := [each for each in self._line if each.id == utterance_id]:
                self._interrupt(found)
            return self.find(utterance_id)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.stop()

    # For the synthesiser.

    def next_to_make(self, timeout: float | None = None) -> Utterance | None:
        """The utterance that needs more sound, once the speaker is close enough; None on close."""
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._hungry(), timeout)
            return self._hungry()

    def deliver(self, utterance: Utterance, chunk: Chunk | None) -> None:
        """`None` marks the end. Sound for an utterance that has ended is dropped."""
        with self._changed:
            if utterance not in self._line:
                return
            if chunk is None:
                utterance.fully_made = True
            else:
                utterance.add(chunk)
            self._announce()

    # For the player.

    def next_to_play(self, timeout: float | None = None) -> Utterance | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._due(), timeout)
            return self._due()

    def output_opened(self, utterance: Utterance) -> None:
        with self._changed:
            self._output_works = utterance in self._line
            self._changed.notify_all()

    def sound_from(self, utterance: Utterance, frame: int, timeout: float) -> Feed | None:
        """What has been made from `frame` on, or None when the utterance must fall silent."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._due() is not utterance or utterance.made_frames > frame, timeout
            )
            if self._due() is not utterance:
                return None
            return Feed(utterance.samples_from(frame), utterance.fully_made)

    def heard(self, utterance: Utterance, frame: int) -> None:
        with self._changed:
            if utterance not in self._line or not frame:
                return
            utterance.hear_up_to(frame)
            if utterance.status == "queued":
                utterance.status = "playing"
                self.status_changes.announce(utterance.state())
            if utterance.fully_made and utterance.heard_frames == utterance.made_frames:
                self._end(utterance, "finished")
            self._announce()

    def fail(self, utterance: Utterance, error: SaysoError) -> None:
        with self._changed:
            if utterance in self._line:
                utterance.error = error
                self._end(utterance, "failed")
                self._announce()

    def _due(self) -> Utterance | None:
        return self._line[0] if self._line and not self._paused else None

    def _hungry(self) -> Utterance | None:
        ahead = 0.0
        for utterance in self._line:
            ahead += utterance.unheard_seconds
            if ahead >= LOOKAHEAD_SECONDS:
                break
            if not utterance.fully_made:
                return utterance
        return None

    def _interrupt(self, utterances: list[Utterance]) -> int:
        for utterance in utterances:
            self._end(utterance, "interrupted")
        # A pause that outlived the speech it paused would leave every agent mute.
        self._paused = self._paused and bool(self._line)
        self._announce()
        return len(utterances)

    def _end(self, utterance: Utterance, outcome: Status) -> None:
        self._line.remove(utterance)
        utterance.status = outcome
        self._output_works = self._output_works and bool(self._line) and outcome != "failed"
        self._outcomes[utterance.id] = state = replace(utterance.state(), sentence="")
        if len(self._outcomes) > _REMEMBERED_OUTCOMES:
            self._outcomes.popitem(last=False)
        self.status_changes.announce(state)

    def _announce(self) -> None:
        self._changed.notify_all()
        self.state_changes.announce(self.state())
