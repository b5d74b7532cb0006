"""Listening for the person's answer, and the owner's switch for dictation."""

import asyncio
import math
import time
from typing import Any, Literal

import anyio.to_thread
from pydantic import Field

from sayso_engines.errors import Code, SaysoError
from sayso_engines.listening.listener import Action
from sayso_engines.listening.turn import Turn
from sayso_server.operation import Arguments, Call, Operation, Result
from sayso_server.waiting import Signal

_KEPT_MINUTES = 15
# A caller that does not come back for the rest has gone, and the microphone must close.
_RETURN_SECONDS = 60
_PROGRESS_EVERY_SECONDS = 5
_OPENING_SECONDS = 8


class ListenArguments(Arguments):
    prompt: str | None = Field(None, description="A short question, which is spoken first.")
    timeout: float = Field(20, gt=0, le=600, description="Seconds to wait for the first word.")
    language: str | None = Field(None, description="A code such as en or de. Omit to detect it.")
    cursor: str | None = Field(
        None, description="From an answer with status=listening. It replaces the other arguments."
    )


class Listened(Result):
    status: Literal["heard", "no_speech", "cancelled", "listening"]
    text: str = Field(description="What the person said.")
    language: str | None
    cursor: str | None = Field(description="With status listening, pass this to get the answer.")


class DictateArguments(Arguments):
    action: Action = "toggle"


class Dictating(Result):
    dictating: bool


async def listen(call: Call, arguments: ListenArguments) -> Listened:
    deadline = time.monotonic() + (call.budget.seconds if call.budget else math.inf)
    if arguments.cursor:
        turn = _kept_turn(call, arguments.cursor)
    else:
        ask_first = _needs_a_click(call)
        turn = await anyio.to_thread.run_sync(
            lambda: call.service.engines.listen(
                call.caller,
                arguments.prompt,
                arguments.timeout,
                arguments.language,
                ask_first=ask_first,
            )
        )
    try:
        await _wait(call, turn, deadline)
    except BaseException:
        turn.cancel()
        raise
    state = turn.state
    if state.error:
        raise state.error
    if state.outcome:
        return Listened(status=state.outcome, text=state.text, language=state.language, cursor=None)
    _keep(call, turn)
    return Listened(status="listening", text="", language=None, cursor=state.id)


def _needs_a_click(call: Call) -> bool:
    if call.caller.microphone == "never":
        raise SaysoError(Code.FORBIDDEN, "The person does not let this agent use the microphone.")
    if call.service.access == "full":
        return False
    if call.service.show_window is None:
        raise SaysoError(
            Code.FORBIDDEN,
            "The microphone needs the person's click, and sayso serve has no dock to ask in. "
            "They can run the tray app, or restart Sayso with --access full.",
        )
    return call.caller.microphone != "always"


async def _wait(call: Call, turn: Turn, deadline: float) -> None:
    changed, began, reported = Signal(), time.monotonic(), 0
    with turn.changes.listening(changed.set):
        while turn.state.stage != "ended" and (now := time.monotonic()) < deadline:
            if (waited := int(now - began)) >= reported + _PROGRESS_EVERY_SECONDS:
                await call.progress(reported := waited, None)
            await changed.wait(min(_PROGRESS_EVERY_SECONDS, deadline - now))


def _keep(call: Call, turn: Turn) -> None:
    kept, loop = call.service.turns, asyncio.get_running_loop()
    if turn.state.id not in kept:
        turn_id = turn.state.id
        loop.call_later(_KEPT_MINUTES * 60, lambda: kept.pop(turn_id))
    kept[turn.state.id] = turn, loop.call_later(_RETURN_SECONDS, turn.finish_or_withdraw)


def _kept_turn(call: Call, cursor: str) -> Turn:
    turn, abandonment = call.service.turns.get(cursor, (None, None))
    if not (
        turn and abandonment and turn.state.caller and turn.state.caller.agent == call.caller.agent
    ):
        raise SaysoError(
            Code.NOT_FOUND,
            "That cursor is unknown or has expired. Call listen without one to ask again.",
        )
    abandonment.cancel()
    return turn


async def dictate(call: Call, arguments: DictateArguments) -> Dictating:
    if call.service.show_window is None:
        raise SaysoError(
            Code.FORBIDDEN, "Dictation needs the tray app, whose dock shows the open microphone."
        )
    turn, changed = call.service.engines.dictate(arguments.action), Signal()
    if turn is None or turn.told_to_finish or turn.cancelled or arguments.action == "stop":
        return Dictating(dictating=False)
    with turn.changes.listening(changed.set), anyio.move_on_after(_OPENING_SECONDS):
        while turn.state.stage in ("waiting", "opening"):
            await changed.wait()
    if turn.state.error:
        raise turn.state.error
    return Dictating(dictating=turn.state.stage not in ("finishing", "ended"))


OPERATIONS: list[Operation[Any, Any]] = [
    Operation(
        "listen",
        "Ask the person a question aloud, and get their spoken answer as text. Use it when they "
        "want to talk, or are away from the keyboard and you need an answer. It speaks the prompt, "
        "opens the microphone (they may have to allow that first), and returns when they finish: "
        "status heard with the text, no_speech or cancelled. If the status is listening they have "
        "not finished: call again at once with the cursor.",
        "POST",
        "/api/listen",
        ListenArguments,
        Listened,
        listen,
        needs="control",
        tool_title="Listen",
    ),
    Operation(
        "dictate",
        "Start or end dictation into the focused application. The text is never returned.",
        "POST",
        "/api/dictate",
        DictateArguments,
        Dictating,
        dictate,
        needs="control",
        owner_only=True,
    ),
]
