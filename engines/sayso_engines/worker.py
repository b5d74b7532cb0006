"""A child process for heavy native work.

It runs at lower priority so as never to starve the speaker, its crash fails one call, and closing
it gives all of its memory back.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from sayso_engines.errors import Code, SaysoError, explained

P = ParamSpec("P")
R = TypeVar("R")


class Worker:
    """Runs module-level functions, one at a time."""

    def __init__(self, job: str) -> None:
        self._job = job
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, job), daemon=True)
        self._process.start()
        theirs.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            self._pipe.send((function, args, kwargs))
            reply = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise SaysoError(
                Code.FAILED,
                f"{self._job} crashed (exit status {self._process.exitcode}). "
                "Try again; if memory is short, choose a smaller model.",
            ) from None
        if isinstance(reply, SaysoError):
            raise reply
        return cast(R, reply)

    def close(self) -> None:
        self._process.kill()
        self._process.join()


class _Pipe(Protocol):
    def send(self, obj: Any) -> None: ...
    def recv(self) -> Any: ...


def _serve(pipe: _Pipe, job: str) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _lower_priority()
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    while True:
        try:
            function, args, kwargs = pipe.recv()
        except EOFError:
            return
        try:
            reply = function(*args, **kwargs)
        except Exception as error:
            reply = explained(error, job)
        pipe.send(reply)


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process, below_normal = ctypes.c_void_p(-1), 0x4000
        ctypes.windll.kernel32.SetPriorityClass(this_process, below_normal)
    else:
        # Only a little: a transcription must still get somewhere beside a full build.
        os.nice(3)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
