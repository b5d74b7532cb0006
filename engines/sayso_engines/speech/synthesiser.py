"""The synthesis thread: it keeps a few seconds of sound ready ahead of the speaker."""

from collections.abc import Generator
from contextlib import closing

from sayso_engines.errors import Code, SaysoError, explained
from sayso_engines.pool import Pool
from sayso_engines.speech.queue import SpeechQueue
from sayso_engines.speech.utterance import Chunk, SpeechRequest
from sayso_engines.speech.voice import Voice
from sayso_engines.text.sentences import pieces


def synthesise(request: SpeechRequest, voices: Pool[Voice]) -> Generator[Chunk, None, None]:
    silent = True
    with voices.using(request.voice) as voice:
        script = request.excerpt or pieces(request.text, request.voice.language)
        for chunk in voice.read(script, request.speed):
            silent = False
            yield chunk
    if silent:
        raise SaysoError(
            Code.INVALID_ARGUMENT, f"The voice {request.voice.id} can pronounce none of this text."
        )


def keep_ahead(queue: SpeechQueue, voices: Pool[Voice]) -> None:
    """Runs until the queue closes."""
    while utterance := queue.next_to_make():
        try:
            with closing(synthesise(utterance.request, voices)) as chunks:
                for chunk in chunks:
                    queue.deliver(utterance, chunk)
                    if queue.next_to_make() is not utterance:
                        break
                else:
                    queue.deliver(utterance, None)
        except Exception as error:
            queue.fail(utterance, explained(error, "Synthesis"))
