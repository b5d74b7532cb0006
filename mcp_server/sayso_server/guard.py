"""The one check that every request passes before any of its body is read."""

import hmac
import re
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from sayso_engines.errors import Code, SaysoError
from sayso_server.responses import error_response, rpc_error_response

_LOOPBACK = r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?"
_HOST = re.compile(_LOOPBACK, re.IGNORECASE)
_ORIGIN = re.compile(f"https?://{_LOOPBACK}", re.IGNORECASE)


class Guard:
    def __init__(self, app: ASGIApp, owner_token: Callable[[], str]) -> None:
        self._app = app
        self._owner_token = owner_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            try:
                self._check(Headers(scope=scope))
            except SaysoError as error:
                speaks_rpc = scope["path"].rstrip("/") == "/mcp"
                response = rpc_error_response(error) if speaks_rpc else error_response(error)
                await response(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _check(self, headers: Headers) -> None:
        # A page that has pointed its own name at 127.0.0.1 still sends that name.
        if not _HOST.fullmatch(",".join(headers.getlist("host"))):
            raise SaysoError(
                Code.FOREIGN_HOST, "Sayso answers only to the hosts 127.0.0.1 and localhost."
            )
        if not all(map(_ORIGIN.fullmatch, headers.getlist("origin"))):
            raise SaysoError(Code.FORBIDDEN, "Sayso does not answer pages from other sites.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        matches = hmac.compare_digest(token.strip().encode(), self._owner_token().encode())
        if not (matches and scheme.lower() == "bearer"):
            raise SaysoError(
                Code.UNAUTHORIZED,
                "The token is missing or wrong. Run `sayso token`, and send what it prints as "
                "the header `Authorization: Bearer TOKEN`.",
            )
