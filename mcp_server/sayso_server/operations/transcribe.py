"""Transcribing a file, whole or a page at a time."""

import json
import math
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.request import url2pathname

import anyio.to_thread
from pydantic import Field

from sayso_engines.audio.files import open_regular_file
from sayso_engines.errors import Code, SaysoError, quoted
from sayso_engines.hearing.heard import Task
from sayso_engines.hearing.transcript import Format, Transcript
from sayso_engines.hearing.transcription import Transcription
from sayso_server.cursors import Reading
from sayso_server.operation import Arguments, Call, Operation, Result
from sayso_server.waiting import Signal

_FILE_URL = re.compile(r"file:(//(localhost)?)?(?P<path>/(?!/).*)", re.IGNORECASE)


class TranscribeArguments(Arguments):
    path: str | None = Field(
        None, description="The audio or video file: an absolute or ~ path, or a file: URL."
    )
    language: str | None = Field(None, description="A code such as en or de. Omit to detect it.")
    model: str | None = Field(None, description="An installed model's id. Omit for the default.")
    format: Format = Field(
        "txt", description="txt is plain text, srt and vtt are subtitles, json adds timed segments."
    )
    cursor: str | None = Field(
        None, description="From an answer with done=false. It replaces the other arguments."
    )


class Segment(Result):
    start: float
    end: float
    text: str


class Transcribed(Result):
    text: str = Field(description="Empty when nobody speaks. Pages join into the whole.")
    language: str | None
    duration: float | None = Field(description="The file's length in seconds.")
    done: bool
    cursor: str | None = Field(description="When done is false, pass this to get the rest.")
    segments: list[Segment] | None = Field(description="With format json; times are in seconds.")
    warning: str | None = Field(description="Set when the file is damaged and words may be lost.")

    @classmethod
    def of(
        cls,
        transcript: Transcript,
        form: Format,
        first: int = 0,
        last: int | None = None,
        cursor: str | None = None,
    ) -> Self:
        timed = [
            Segment(start=each.start, end=each.end, text=each.text.strip())
            for each in transcript.segments[first:last]
        ]
        return cls(
            text=transcript.written(form, first, last),
            language=transcript.language,
            duration=transcript.duration,
            done=cursor is None,
            cursor=cursor,
            segments=timed if form == "json" else None,
            warning=transcript.warning,
        )


async def transcribe(call: Call, arguments: TranscribeArguments) -> Transcribed:
    if arguments.cursor:
        reading, first = call.service.cursors.follow(arguments.cursor)
        return await _page(call, reading, first)
    job = await anyio.to_thread.run_sync(_start, call, arguments)
    try:
        return await _page(call, Reading(job, arguments.format), 0)
    except BaseException:
        # The caller has no cursor yet, so nobody could ever read the rest.
        job.cancel()
        raise


def _start(call: Call, arguments: TranscribeArguments) -> Transcription:
    if call.upload and not arguments.path:
        file, name = call.upload.file, call.upload.name
    elif arguments.path and not call.upload:
        path = _local_path(arguments.path)
        file, name = open_regular_file(path), path.name
    else:
        raise SaysoError(
            Code.INVALID_ARGUMENT,
            "Give one of: path, the cursor of an unfinished transcription, or (over REST) "
            "a multipart upload named file.",
        )
    return call.service.engines.transcribe(file, name, arguments.model, Task(arguments.language))


def _local_path(given: str) -> Path:
    if url := _FILE_URL.fullmatch(given):
        path = Path(url2pathname(url["path"]))
    else:
        path = Path(given)
        with suppress(RuntimeError, ValueError):
            path = path.expanduser()
    # On Windows, merely looking at \\host\share sends that host the person's credentials.
    if not path.is_absolute() or path.drive.startswith("\\\\"):
        raise SaysoError(
            Code.INVALID_ARGUMENT,
            f"{quoted(given)} is not a file on this machine. Give an absolute path, a ~ path or "
            "a file: URL; Sayso does not know your working folder and fetches no URLs.",
        )
    return path


async def _page(call: Call, reading: Reading, first: int) -> Transcribed:
    deadline = time.monotonic() + (call.budget.seconds if call.budget else math.inf)
    changed, reported = Signal(), -1.0
    with reading.job.changes.listening(changed.set):
        while True:
            transcript = reading.job.transcript
            last = _last_that_fits(call, transcript, reading.form, first)
            full = last < len(transcript.segments)
            if full or transcript.done or time.monotonic() >= deadline:
                break
            if transcript.position > reported and (transcript.position or transcript.duration):
                reported = transcript.position
                total = transcript.duration and max(transcript.duration, reported)
                await call.progress(reported, total)
            await changed.wait(deadline - time.monotonic() if call.budget else None)
    if transcript.error and not full:
        raise transcript.error
    cursor = call.service.cursors.keep(reading, last) if full or not transcript.done else None
    return Transcribed.of(transcript, reading.form, first, last, cursor)


def _last_that_fits(call: Call, transcript: Transcript, form: Format, first: int) -> int:
    count, size = len(transcript.segments), 0
    if call.budget is None:
        return count
    for index in range(first, count):
        # Measured as the fussiest client would write it, with all but ASCII escaped.
        written = len(json.dumps(transcript.written(form, index, index + 1)))
        size += 2 * written + 50 if form == "json" else written
        if size > call.budget.text_bytes and index > first:
            return index
    return count


OPERATIONS: list[Operation[Any, Any]] = [
    Operation(
        "transcribe",
        "Turn the speech in an audio or video file on this machine into text or subtitles. Use it "
        "for voice notes, meetings and screen recordings. Returns the text, the language and the "
        "duration. A tool call on a long file returns the first part with done=false and a "
        "cursor, and keeps working: call again with that cursor until done is true.",
        "POST",
        "/api/transcribe",
        TranscribeArguments,
        Transcribed,
        transcribe,
        needs="control",
        tool_title="Transcribe a file",
        read_only=True,
        takes_upload=True,
    )
]
