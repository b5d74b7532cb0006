"""Awaiting news from the engines' threads."""

import asyncio
from contextlib import suppress


class Signal:
    """Any thread may `set` it. Settings that arrive close together wake the waiter once."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = asyncio.Event()

    def set(self, _news: object = None) -> None:
        # The loop may close between the announcement and this call.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._event.wait()
        self._event.clear()
