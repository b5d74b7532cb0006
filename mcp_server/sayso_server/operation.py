"""The one definition from which an MCP tool, a REST route and an OpenAPI entry all derive."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sayso_engines.errors import Code, SaysoError, quoted
from sayso_engines.text.sentences import printable
from sayso_server.access import Access, require
from sayso_server.service import Service


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Result(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Result)
ReportProgress = Callable[[float, float | None], Awaitable[None]]


@dataclass(frozen=True)
class Budget:
    """How long and how large an answer may be."""

    seconds: float
    text_bytes: int


@dataclass(frozen=True)
class Upload:
    file: BinaryIO
    name: str


@dataclass(frozen=True)
class Call:
    service: Service
    caller: str
    progress: ReportProgress
    budget: Budget | None = None
    upload: Upload | None = None


@dataclass(frozen=True)
class Operation(Generic[A, R]):
    """It is an MCP tool when it has a `tool_title`."""

    name: str
    description: str
    method: Literal["GET", "POST", "DELETE"]
    path: str
    arguments: type[A]
    result: type[R]
    handler: Callable[[Call, A], Awaitable[R]]
    needs: Access
    tool_title: str | None = None
    read_only: bool = False
    takes_upload: bool = False

    async def run(self, call: Call, given: Mapping[str, Any]) -> R:
        require(self.needs, call.service.access, self.name)
        try:
            arguments = self.arguments.model_validate(given)
        except ValidationError as error:
            raise SaysoError(Code.INVALID_ARGUMENT, self._explain(error)) from None
        return await self.handler(call, arguments)

    def _explain(self, error: ValidationError) -> str:
        faults = [
            f"{quoted('.'.join(map(str, fault['loc'])))}: {fault['msg']}."
            for fault in error.errors()[:3]
        ]
        takes = ", ".join(self.arguments.model_fields) or "no arguments"
        return f"{' '.join(faults)} {self.name} takes: {takes}."


def caller_name(claimed: str | None, user_agent: str | None) -> str:
    """What the dock calls a caller. It is a label, not proof of identity."""
    name = claimed or (user_agent or "").partition("/")[0]
    return printable(name[:60]) or "A program"
