"""Who has the microphone. Each turn runs on a thread of its own, which mostly waits."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import Literal

from sayso_engines import limits
from sayso_engines.audio.cue import play_cue
from sayso_engines.audio.speaker import Speaker
from sayso_engines.callers import Caller
from sayso_engines.changes import Changes
from sayso_engines.errors import Code, SaysoError, explained
from sayso_engines.hearing.ear import Ear
from sayso_engines.hearing.reading import read_frames
from sayso_engines.hearing.voice_activity import Frame
from sayso_engines.listening.capture import Capture, Manner
from sayso_engines.listening.completeness import sounds_complete
from sayso_engines.listening.live_text import LiveText, Words
from sayso_engines.listening.turn import Turn, TurnState
from sayso_engines.speech.queue import SpeechQueue
from sayso_engines.speech.utterance import SpeechRequest
from sayso_engines.text.source import printable

Action = Literal["toggle", "start", "stop", "cancel"]
OpenEar = Callable[[], AbstractContextManager[Ear]]
_CONSENT_SECONDS = 120
_SHOWN_FIRST = ("listening", "opening", "finishing", "asking")


class Listener:
    def __init__(
        self,
        queue: SpeechQueue,
        open_speaker: Callable[[], Speaker],
        device: Callable[[], str | None],
    ) -> None:
        self.changes = Changes[TurnState]()
        self.endings = Changes[Turn]()
        self._queue = queue
        self._open_speaker = open_speaker
        self._device = device
        self._turns: list[Turn] = []
        self._dictation: Turn | None = None
        self._dictations_open = 0
        self._lock = threading.RLock()
        self._microphone = threading.Lock()

    def shown(self) -> Turn | None:
        """The one that the person must see."""
        turns = [turn for turn in tuple(self._turns) if turn.state.stage in _SHOWN_FIRST]
        return min(turns, key=lambda turn: turn.state.stage == "asking", default=None)

    def listen(
        self,
        caller: Caller,
        prompt: SpeechRequest | None,
        patience: float,
        ear: OpenEar,
        *,
        ask_first: bool,
    ) -> Turn:
        turn = Turn(
            caller,
            "asking" if ask_first else "waiting",
            printable(prompt.text[:500]) if prompt else "",
        )
        self._start(turn, ear, self._with_the_floor(turn, prompt, patience))
        return turn

    def dictate(self, action: Action, ear: Callable[[], OpenEar]) -> Turn | None:
        with self._lock:
            last = self._dictation
            going = (
                last
                and last.state.stage not in ("finishing", "ended")
                and not (last.told_to_finish or last.cancelled)
            )
            if last and action == "cancel":
                # Even once it has ended, since its text may not have been inserted yet.
                last.cancel()
            elif last and going and action != "start":
                last.finish()
            elif not going and action in ("start", "toggle"):
                turn = Turn(None, "waiting")
                self._start(turn, ear(), self._with_speech_held())
                self._dictation = turn
            return self._dictation

    def cancel_for(self, is_barred: Callable[[Caller], bool]) -> None:
        """Every turn of those callers, whether open or still waiting."""
        for turn in tuple(self._turns):
            if turn.state.caller and not turn.cancelled and is_barred(turn.state.caller):
                turn.cancel()

    def close(self) -> None:
        for turn in tuple(self._turns):
            turn.cancel()

    def _start(self, turn: Turn, ear: OpenEar, place: AbstractContextManager[Manner]) -> None:
        with self._lock:
            if turn.state.caller and len(self._turns) >= limits.WAITING_LISTENERS:
                raise SaysoError(
                    Code.BUSY,
                    f"Sayso is at its limit of {limits.WAITING_LISTENERS} callers waiting to "
                    "listen. Try again when the person has answered those.",
                )
            self._turns.append(turn)
        threading.Thread(
            target=self._run, args=[turn, ear, place], name="turn", daemon=True
        ).start()

    def _run(self, turn: Turn, open_ear: OpenEar, place: AbstractContextManager[Manner]) -> None:
        with turn.changes.listening(self.changes.announce):
            self.changes.announce(turn.state)
            try:
                with open_ear() as ear, closing(LiveText(partial(_words, ear))) as live:
                    with place as manner, self._microphone:
                        if not turn.cancelled:
                            capture = Capture(turn, live, manner, lambda: not turn.cancelled)
                            capture.run(self._device(), partial(play_cue, self._open_speaker))
                        turn.update(stage="finishing", level=0)
                    text = "" if turn.cancelled else live.finish()
                if turn.cancelled:
                    turn.update(stage="ended", outcome="cancelled", text="")
                else:
                    outcome = "heard" if text else "no_speech"
                    turn.update(
                        stage="ended", outcome=outcome, text=text, language=live.language or None
                    )
            except Exception as error:
                turn.update(stage="ended", error=explained(error, "Listening"), text="")
        with self._lock:
            self._turns.remove(turn)
        self.endings.announce(turn)

    @contextmanager
    def _with_the_floor(
        self, turn: Turn, prompt: SpeechRequest | None, patience: float
    ) -> Iterator[Manner]:
        if turn.state.stage == "asking":
            _wait_for_consent(turn)
        manner = Manner(patience, limits.TURN_MINUTES * 60, follows_speech=True)
        if turn.cancelled:
            yield manner
            return
        floor = self._queue.ask_for_floor(prompt)

        def cancel_if_revoked(_: object) -> None:
            turn.cancelled |= floor.revoked

        try:
            with (
                self._queue.state_changes.listening(cancel_if_revoked),
                turn.cancellation.listening(lambda _: self._queue.give_up_floor(floor)),
            ):
                if turn.cancelled or not self._queue.wait_for_floor(floor):
                    turn.cancelled = True
                    if floor.prompt_id and (error := self._queue.find(floor.prompt_id).error):
                        raise error
                yield manner
        finally:
            self._queue.give_up_floor(floor)

    @contextmanager
    def _with_speech_held(self) -> Iterator[Manner]:
        with self._lock:
            speech = self._queue.state()
            self._dictations_open += 1
            self._queue.set_held("dictation", True)
        try:
            was_speaking = bool(speech.current) and not (speech.paused or speech.holds)
            yield Manner(None, limits.DICTATION_MINUTES * 60, follows_speech=was_speaking)
        finally:
            with self._lock:
                self._dictations_open -= 1
                self._queue.set_held("dictation", bool(self._dictations_open))


def _wait_for_consent(turn: Turn) -> None:
    answered = turn.answered.wait(_CONSENT_SECONDS)
    if not (turn.allowed or turn.cancelled):
        what = "said no to" if answered else "did not answer the request for"
        raise SaysoError(
            Code.FORBIDDEN, f"The person {what} the microphone. Ask in writing instead."
        )
    turn.update(stage="waiting")


def _words(ear: Ear, frames: list[Frame]) -> Words:
    passages = list(read_frames(frames, ear))
    text = "".join(segment.text for passage in passages for segment in passage.segments)
    if not passages:
        return Words()
    last = passages[-1]
    return Words(text, last.language, sounds_complete(text, last.language, last.closing))
