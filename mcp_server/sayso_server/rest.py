"""An operation as a REST route."""

from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from sayso_server.bodies import read_form, read_json_object
from sayso_server.operation import Call, Operation, ReportProgress, Upload, caller_name
from sayso_server.responses import EVENT_STREAM, error_body, error_response, event, for_caller
from sayso_server.service import Service

CALLER_HEADER = "X-Sayso-Caller"
Run = Callable[[ReportProgress], Awaitable[dict[str, Any]]]


class Endpoint:
    def __init__(self, service: Service, operation: Operation[Any, Any]) -> None:
        self._service = service
        self._operation = operation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            given, upload = await self._read(request)
        except ClientDisconnect:
            return
        except Exception as error:
            await error_response(for_caller(error))(scope, receive, send)
            return
        # HTTP headers arrive as Latin-1, but people's programs send UTF-8.
        claimed = request.headers.get(CALLER_HEADER, "").encode("latin-1").decode(errors="replace")
        caller = caller_name(claimed, request.headers.get("user-agent"))

        async def run(progress: ReportProgress) -> dict[str, Any]:
            call = Call(self._service, caller, progress, upload=upload)
            return dict((await self._operation.run(call, given)).model_dump(mode="json"))

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_cancel_when_gone, receive, tasks.cancel_scope)
            if request.headers.get("accept") == EVENT_STREAM:
                await _answer_with_progress(run, send)
            else:
                await (await _answer(run))(scope, receive, send)
            tasks.cancel_scope.cancel()

    async def _read(self, request: Request) -> tuple[dict[str, Any], Upload | None]:
        multipart = request.headers.get("content-type", "").startswith("multipart/form-data")
        if multipart and self._operation.takes_upload:
            body, upload = await read_form(request)
        else:
            body, upload = await read_json_object(request), None
        return {**request.query_params, **body, **request.path_params}, upload


async def _cancel_when_gone(receive: Receive, work: anyio.CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    work.cancel()


async def _answer(run: Run) -> Response:
    async def unreported(_done: float, _total: float | None) -> None:
        pass

    try:
        return JSONResponse(await run(unreported))
    except Exception as error:
        return error_response(for_caller(error))


async def _answer_with_progress(run: Run, send: Send) -> None:
    async def progress(done: float, total: float | None) -> None:
        body = event("progress", {"done": done, "total": total})
        await send({"type": "http.response.body", "body": body, "more_body": True})

    headers = [(b"content-type", EVENT_STREAM.encode())]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    try:
        last = event("result", await run(progress))
    except Exception as error:
        last = event("error", error_body(for_caller(error)))
    await send({"type": "http.response.body", "body": last})
