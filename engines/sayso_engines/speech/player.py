"""The player thread: it carries each utterance to the speaker and reports what was heard."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from sayso_engines.audio.speaker import Speaker
from sayso_engines.errors import SaysoError, explained
from sayso_engines.speech.queue import SpeechQueue
from sayso_engines.speech.utterance import Utterance

_REPORT_EVERY_SECONDS = 0.04
# Parts one utterance from the next, and covers a device that understates its delay.
_GAP_SECONDS = 0.2


def play_all(queue: SpeechQueue, open_speaker: Callable[[], Speaker] = Speaker) -> None:
    """Runs until the queue closes. The device is open only while an utterance plays."""
    with suppress(SaysoError):
        Speaker.prepare()
    while utterance := queue.next_to_play():
        try:
            with closing(open_speaker()) as speaker:
                queue.output_opened(utterance)
                _play(queue, utterance, speaker)
        except Exception as error:
            queue.fail(utterance, explained(error, "Playback"))


def _play(queue: SpeechQueue, utterance: Utterance, speaker: Speaker) -> None:
    first = fed = utterance.heard_frames
    while True:
        feed = queue.sound_from(utterance, fed, _REPORT_EVERY_SECONDS)
        if feed:
            for block in feed.blocks:
                speaker.play(block, utterance.rate)
                fed += len(block)
            if feed.last:
                speaker.finish()
        queue.heard(utterance, first + speaker.heard_frames())
        if feed is None:
            return
        if utterance.status == "finished":
            time.sleep(_GAP_SECONDS)
            return
