"""Builds the running Sayso, and stops it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from sayso import instance, places, settings, tokens
from sayso.agents.holders import Holders
from sayso_engines.errors import Code, SaysoError
from sayso_engines.facade import Engines
from sayso_server.runner import DEFAULT_PORT, HOST, ServerThread, listen
from sayso_server.service import Service


@contextmanager
def running(
    chosen: settings.Settings, show_window: Callable[[], None] | None = None
) -> Iterator[Service]:
    _log_without_callers_text()
    with ExitStack() as parts:
        publish_port = parts.enter_context(instance.claimed())
        engines = Engines(places.models_folder(), chosen.preferences())
        _check_names(engines)
        settings.create_if_missing()
        tokens.owner_token()
        listener = parts.enter_context(listen(chosen.port))
        port = listener.getsockname()[1]
        service = Service(engines, chosen.access, port, Holders(chosen).identify, show_window)
        parts.enter_context(closing(server := ServerThread(service, listener)))
        # The engines stop first, so that callers who are waiting get their outcome.
        parts.enter_context(closing(engines))
        engines.start_speech()
        engines.warm_up()
        server.start()
        publish_port(port)
        yield service


def address(service: Service) -> str:
    return f"http://{HOST}:{service.port}"


def moved_port_notice(chosen: settings.Settings, service: Service) -> str | None:
    if chosen.port is not None or service.port == DEFAULT_PORT:
        return None
    return (
        f"Port {DEFAULT_PORT} is busy, so Sayso took port {service.port}. "
        "To mend agents that use the old port, run: sayso connect"
    )


def claude_code_command(service: Service) -> str:
    return (
        f"claude mcp add --transport http --scope user sayso {address(service)}/mcp "
        f'--header "Authorization: Bearer {tokens.owner_token()}"'
    )


def _check_names(engines: Engines) -> None:
    """A mistyped default is an error now, rather than a download that fails for ever."""
    for default in (engines.voice, engines.model):
        try:
            default.resolve(None)
        except SaysoError as error:
            if error.code == Code.NOT_FOUND:
                raise


def _log_without_callers_text() -> None:
    logging.basicConfig(format="sayso: %(message)s", level=logging.WARNING)
    # These quote the requests that they refuse, and report every stream cut off by an exit.
    for name in ("mcp", "uvicorn", "python_multipart"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
