"""Reading request bodies within their limits."""

import json
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from sayso_engines import limits
from sayso_engines.errors import Code, SaysoError
from sayso_server.operation import Upload


async def read_limited(request: Request) -> bytes:
    limit = limits.JSON_BYTES
    return await _capped(request, limit, f"{limit // 2**20} MiB of JSON").body()


async def read_json_object(request: Request) -> dict[str, Any]:
    body = await read_limited(request)
    try:
        given = json.loads(body) if body.strip() else {}
    except (ValueError, RecursionError) as error:
        raise SaysoError(Code.INVALID_ARGUMENT, f"The body is not valid JSON: {error}.") from None
    if not isinstance(given, dict):
        raise SaysoError(Code.INVALID_ARGUMENT, "The body must be a JSON object.")
    return given


async def read_form(request: Request) -> tuple[dict[str, Any], Upload | None]:
    """The upload is spooled to a file with no name, which goes when it is closed."""
    limit = limits.UPLOAD_BYTES
    try:
        capped = _capped(request, limit, f"{limit // 2**30} GiB for an upload")
        form = await capped.form(max_files=1, max_fields=500, max_part_size=2**14)
    except HTTPException as error:
        raise SaysoError(Code.INVALID_ARGUMENT, f"The form is not valid: {error.detail}") from None
    fields: dict[str, Any] = {
        name.removesuffix("[]"): form.getlist(name) if name.endswith("[]") else form[name]
        for name in form
    }
    upload = fields.get("file")
    if not isinstance(upload, UploadFile):
        return fields, None
    del fields["file"]
    return fields, Upload(upload.file, upload.filename or "the upload")


def _capped(request: Request, limit: int, limit_name: str) -> Request:
    too_large = SaysoError(Code.TOO_LARGE, f"The request is over the limit of {limit_name}.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > limit:
            raise too_large
        return message

    return Request(request.scope, receive)
