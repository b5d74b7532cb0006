import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from sayso_engines.facade import Engines, Preferences
from sayso_engines.models.library import Voices
from sayso_engines.speech.voice import Voice
from tests.rig import until
from tests.rig.product import CALLER, MODEL, VOICE, published_voice
from tests.rig.sound import RATE, audible_seconds


@pytest.fixture(scope="module")
def varied_library(tmp_path_factory):
    """The real voice, and a copy of it that claims to be German and 16 kHz."""
    folder, graph = tmp_path_factory.mktemp("varied"), published_voice(VOICE)
    config = json.loads(graph.with_suffix(".onnx.json").read_bytes())
    config["espeak"]["voice"], config["language"]["code"] = "de", "de_DE"
    config["audio"]["sample_rate"] = 16_000
    (folder / "german.onnx.json").write_text(json.dumps(config))
    for file in (graph, shutil.copy(graph, folder / "german.onnx")):
        Voices(folder).install(str(file), lambda _: None)
    return folder


def test_parallel_requests_in_two_languages_do_not_mix(varied_library):
    """Field fault 18."""
    english, german = (Voice(Voices(varied_library).find(name)) for name in (VOICE, "german"))
    requests = [
        (voice, f"Die {n} winter hand, was {n * 7}. " * 6)
        for n in range(60)
        for voice in (english, german)
    ]
    serial = [voice.phonemes(text) for voice, text in requests]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda each: each[0].phonemes(each[1]), requests)) == serial
    assert serial[0] != serial[1]


@pytest.mark.parametrize("rate", [44_100, 48_000])
def test_a_device_with_one_rate_plays_voices_of_any(varied_library, speakers, monkeypatch, rate):
    """Field fault 11. PulseAudio takes any format, so the fussiness is put in front of it."""
    import sounddevice  # Only now, so that it finds the sound server.

    real_stream = sounddevice.OutputStream

    def fussy_stream(**options):
        if (options["samplerate"], options["channels"]) != (rate, 2):
            raise sounddevice.PortAudioError("Invalid sample rate")
        return real_stream(**options)

    device = {"default_samplerate": rate, "max_output_channels": 2}
    monkeypatch.setattr(sounddevice, "query_devices", lambda kind: device)
    monkeypatch.setattr(sounddevice, "OutputStream", fussy_stream)
    with closing(Engines(varied_library, Preferences(VOICE, MODEL))) as engines:
        engines.start_speech()
        for voice in ("german", VOICE, "german"):
            speakers.forget()
            name = engines.speak("Winter in Berlin, Winter in Hamburg", CALLER, voice, 1.5).id
            until(lambda name=name: engines.queue.find(name).ended)

            state = engines.queue.find(name)
            assert state.status == "finished"
            heard = audible_seconds(speakers.wait_for_silence(0.2))
            assert heard == pytest.approx(state.heard_seconds, abs=0.35)


def test_the_level_is_steady_and_never_clips(engines):
    texts = ["Stop right now!", "Perhaps we should see what the others think about all of this."]
    sounds = [
        np.concatenate([chunk.samples for chunk in engines.render(text, CALLER, voice.id)])
        for voice in engines.voices.for_language(None)
        for text in texts
    ]
    levels = [np.sqrt(np.mean(sound[np.abs(sound) > 0.01] ** 2)) for sound in sounds]

    assert 0.06 < min(levels) < max(levels) < 2.2 * min(levels)
    assert max(np.abs(sound).max() for sound in sounds) < 1


def test_text_that_swells_into_many_words_is_still_made_in_small_chunks(engines):
    with closing(engines.render("🏴‍☠️🧑‍🚀🎉 " * 30, CALLER)) as chunks:
        assert len(next(chunks).samples) < 45 * RATE
