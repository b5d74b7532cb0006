"""Errors and events as HTTP carries them."""

import json
import logging
import traceback
from typing import Any

from starlette.responses import JSONResponse

from sayso_engines.errors import Code, SaysoError

EVENT_STREAM = "text/event-stream"
_STATUS = {
    Code.INVALID_ARGUMENT: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.NOT_FOUND: 404,
    Code.NOT_INSTALLED: 409,
    Code.INTERRUPTED: 409,
    Code.TOO_LARGE: 413,
    Code.FOREIGN_HOST: 421,
    Code.UNDECODABLE: 422,
    Code.BUSY: 429,
    Code.NOT_READY: 503,
    Code.NOT_RUNNING: 503,
    Code.NO_OUTPUT_DEVICE: 503,
}


def for_caller(error: Exception) -> SaysoError:
    if isinstance(error, SaysoError):
        return error
    # An exception's message can quote a caller's text, so only its type and place are logged.
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger(__name__).error("Unexpected %s\n%s", type(error).__name__, place)
    return SaysoError(Code.FAILED, f"Sayso hit an unexpected {type(error).__name__}.")


def error_body(error: SaysoError) -> dict[str, Any]:
    return {"error": {"code": error.code, "message": error.message}}


def error_response(error: SaysoError) -> JSONResponse:
    return _response(error, error_body(error))


def rpc_error_response(error: SaysoError) -> JSONResponse:
    code = -32001 if error.code == Code.UNAUTHORIZED else -32600
    body = {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": error.message}}
    return _response(error, body)


def event(name: str, data: object) -> bytes:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()


def _response(error: SaysoError, body: dict[str, Any]) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if error.code == Code.UNAUTHORIZED else None
    return JSONResponse(body, _STATUS.get(error.code, 500), headers)
