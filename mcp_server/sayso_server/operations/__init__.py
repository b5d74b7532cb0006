"""Every operation that Sayso offers."""

from typing import Any

from sayso_server.operation import Operation
from sayso_server.operations import lists, speech, status, transcribe

OPERATIONS: list[Operation[Any, Any]] = [
    *transcribe.OPERATIONS,
    *speech.OPERATIONS,
    *lists.OPERATIONS,
    *status.OPERATIONS,
]
