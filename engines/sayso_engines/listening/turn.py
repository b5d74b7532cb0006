"""One opening of the microphone, as the dock and the caller see it."""

import secrets
import threading
from dataclasses import dataclass, replace
from typing import Any, Literal

from sayso_engines.callers import Caller
from sayso_engines.changes import Changes
from sayso_engines.errors import SaysoError

Stage = Literal["asking", "waiting", "opening", "listening", "finishing", "ended"]
Outcome = Literal["heard", "no_speech", "cancelled"]


@dataclass(frozen=True)
class TurnState:
    """`caller` is None for dictation. `text` is the words so far, and then the result."""

    id: str
    caller: Caller | None
    stage: Stage
    prompt: str = ""
    level: float = 0
    text: str = ""
    language: str | None = None
    outcome: Outcome | None = None
    error: SaysoError | None = None

    @property
    def microphone_is_open(self) -> bool:
        return self.stage in ("opening", "listening")


class Turn:
    """Any thread may ask things of it. Only its own thread replaces `state`."""

    def __init__(self, caller: Caller | None, stage: Stage, prompt: str = "") -> None:
        self.state = TurnState(secrets.token_hex(8), caller, stage, prompt)
        self.changes = Changes[TurnState]()
        self.cancellation = Changes[None]()
        self.cancelled = False
        self.told_to_finish = False
        self.allowed = False
        self.answered = threading.Event()

    def answer(self, *, allow: bool) -> None:
        """The person's click."""
        self.allowed = allow
        self.answered.set()

    def finish(self) -> None:
        self.told_to_finish = True

    def finish_or_withdraw(self) -> None:
        """Close the microphone, keeping what was said; or never open it."""
        if self.state.stage in ("asking", "waiting"):
            self.cancel()
        self.finish()

    def cancel(self) -> None:
        self.cancelled = True
        self.answered.set()
        self.cancellation.announce(None)

    def update(self, **facts: Any) -> None:
        if (state := replace(self.state, **facts)) != self.state:
            self.state = state
            self.changes.announce(state)
