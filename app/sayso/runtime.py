"""Builds the running Sayso, keeps it in step with its settings, and stops it."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from sayso import instance, places, settings, tokens
from sayso.agents.holders import Holders
from sayso.agents.permissions import RevocationCheck, cancel_if_narrowed
from sayso.history import History
from sayso.live_settings import LiveSettings
from sayso.problems import Problems
from sayso_engines.errors import Code, SaysoError
from sayso_engines.facade import Engines
from sayso_engines.hearing.transcription import Transcription
from sayso_engines.listening.turn import Turn
from sayso_engines.speech.queue import Entry
from sayso_engines.speech.utterance import UtteranceState
from sayso_server.runner import DEFAULT_PORT, HOST, ServerThread, listen
from sayso_server.service import Service

_TIDY_EVERY_SECONDS = 3600


class Runtime:
    def __init__(
        self, overrides: dict[str, object], show_window: Callable[[], None] | None
    ) -> None:
        self.problems = Problems()
        self.settings = LiveSettings(overrides, self.problems)
        self.engines = Engines(places.models_folder(), self.settings.current.preferences())
        self.history = History(lambda: self.settings.current, self.problems)
        self.holders = Holders(self.settings.refresh)
        self.port = 0
        self._show_window = show_window
        self._service: Service | None = None
        self._server: ServerThread | None = None

    @property
    def address(self) -> str:
        return f"http://{HOST}:{self.port}/mcp"

    def claude_code_command(self) -> str:
        return (
            f"claude mcp add --transport http --scope user sayso {self.address} "
            f'--header "Authorization: Bearer {tokens.owner_token()}"'
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        _log_without_callers_text()
        # Qt and the audio callback wait this long for a busy thread, at every call into Python.
        sys.setswitchinterval(0.001)
        engines, chosen = self.engines, self.settings.current
        with ExitStack() as parts:
            self._publish_port = parts.enter_context(instance.claimed())
            engines.apply(chosen.preferences())
            settings.create_if_missing()
            tokens.owner_token()
            places.remove_drafts()
            parts.enter_context(closing(self.history))
            parts.enter_context(self._tidying())
            parts.enter_context(engines.queue.endings.listening(self._keep_speech))
            parts.enter_context(engines.queue.status_changes.listening(self._note_output))
            parts.enter_context(engines.listener.endings.listening(self._keep_turn))
            parts.enter_context(
                engines.listener.changes.listening(RevocationCheck(engines.listener))
            )
            parts.enter_context(engines.transcripts.listening(self._keep_transcript))
            self._serve(chosen)
            parts.callback(lambda: self._server.close() if self._server else None)
            # The engines stop first, so that callers who are waiting get their outcome.
            parts.enter_context(closing(engines))
            engines.start_speech()
            engines.warm_up()
            parts.enter_context(self.settings.applying(self._apply))
            yield

    def _serve(self, chosen: settings.Settings) -> None:
        listener, old = listen(chosen.port), self._server
        self.port = listener.getsockname()[1]
        self._service = Service(
            self.engines,
            chosen.access,
            self.port,
            self.holders.identify,
            self._show_window,
            self.problems.current,
        )
        self._server = ServerThread(self._service, listener)
        self._server.start()
        self._publish_port(self.port)
        if old:
            # This may be the old server's own thread.
            threading.Thread(target=old.close).start()
        moved = chosen.port is None and self.port != DEFAULT_PORT
        notice = (
            f"Port {DEFAULT_PORT} is busy, so Sayso took port {self.port}. "
            "To mend agents that use the old port, run: sayso connect"
        )
        self.problems.set("port", notice if moved else None)

    def _apply(self, chosen: settings.Settings) -> None:
        assert self._service is not None
        # First, so that a mistake further on cannot leave more access than was asked for.
        self._service.access = chosen.access
        cancel_if_narrowed(self.engines.listener, self.settings.current, chosen)
        self._check_names(chosen)
        if chosen.port != self.settings.current.port and self.port != (
            DEFAULT_PORT if chosen.port is None else chosen.port
        ):
            self._serve(chosen)
        self.engines.apply(chosen.preferences())

    def _check_names(self, chosen: settings.Settings) -> None:
        voice, model, old = self.engines.voice, self.engines.model, self.settings.current
        names = {("voice",): (voice, chosen.voice), ("model",): (model, chosen.model)} | {
            ("agents", agent, "voice"): (voice, own.voice)
            for agent, own in chosen.agents.items()
            if own.voice and own.voice != old.agent(agent).voice
        }
        for keys, (default, name) in names.items():
            try:
                default.check_known(name)
            except SaysoError as error:
                raise settings.mistake(keys, error.message) from None

    @contextmanager
    def _tidying(self) -> Iterator[None]:
        ended = threading.Event()

        def tidy() -> None:
            while not ended.wait(_TIDY_EVERY_SECONDS):
                self.history.forget_the_old()

        self.history.forget_the_old()
        threading.Thread(target=tidy, name="tidying", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _keep_speech(self, ended: Entry) -> None:
        self.history.add("speech", ended.request.caller.name, ended.request.text)

    def _keep_turn(self, turn: Turn) -> None:
        caller, error = turn.state.caller, turn.state.error
        self.history.add(
            "answer" if caller else "dictation", caller.name if caller else "", turn.state.text
        )
        if error is None or error.code == Code.NO_INPUT_DEVICE:
            self.problems.set("input", error.message if error else None)

    def _keep_transcript(self, job: Transcription) -> None:
        self.history.add("transcript", job.name, job.transcript.written("txt"))

    def _note_output(self, state: UtteranceState) -> None:
        if state.status == "playing":
            self.problems.set("output", None)
        elif state.error and state.error.code == Code.NO_OUTPUT_DEVICE:
            self.problems.set("output", state.error.message)


def _log_without_callers_text() -> None:
    logging.basicConfig(format="sayso: %(message)s", level=logging.WARNING)
    # These quote the requests that they refuse, and report every stream cut off by an exit.
    for name in ("mcp", "uvicorn", "python_multipart"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
