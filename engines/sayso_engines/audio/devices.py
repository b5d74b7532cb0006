"""PortAudio's devices, which the speaker and the microphone share."""

import atexit
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Literal, TypeVar

from sayso_engines.errors import Code, SaysoError

Kind = Literal["input", "output"]
T = TypeVar("T")

_PATIENCE_SECONDS = 4
_LIST_LASTS_SECONDS = 3
_WAKES_SLOWLY = re.compile(r"(?i)bluez|bluetooth|airpods|buds|hdmi|displayport")
_ADVICE = {
    "output": (Code.NO_OUTPUT_DEVICE, "Connect speakers or headphones"),
    "input": (Code.NO_INPUT_DEVICE, "Connect a microphone and let Sayso use it"),
}

_lock = threading.Lock()
_open_streams: set[Any] = set()
_listed_at = 0.0


def prepare() -> None:
    """Do PortAudio's slow scan of devices before anybody waits for it."""
    with suppress(SaysoError):
        _sounddevice("output")


def names(kind: Kind) -> list[str]:
    with _lock:
        sounddevice = _sounddevice(kind)
        _list_again(sounddevice)
        return [device["name"] for device in _devices(sounddevice, kind)]


def open_stream(kind: Kind, name: str | None, block_seconds: float, **options: Any) -> Any:
    """In the device's own format. A `name` that is not plugged in means the default."""
    sounddevice = _sounddevice(kind)

    def attempt() -> Any:
        named = [device for device in _devices(sounddevice, kind) if device["name"] == name]
        device = named[0] if named else sounddevice.query_devices(kind=kind)
        stream = (sounddevice.InputStream if kind == "input" else sounddevice.OutputStream)(
            device=device["index"],
            samplerate=device["default_samplerate"],
            channels=min(2, device[f"max_{kind}_channels"]),
            dtype="float32",
            blocksize=round(device["default_samplerate"] * block_seconds),
            **options,
        )
        _open_streams.add(stream)
        return stream

    def opened() -> Any:
        with _lock:
            # On Linux the sound server follows the default. Elsewhere only a new list does.
            if (
                name or sys.platform != "linux"
            ) and time.monotonic() > _listed_at + _LIST_LASTS_SECONDS:
                _list_again(sounddevice)
            with suppress(sounddevice.PortAudioError):
                return attempt()
            _list_again(sounddevice)
            return attempt()

    return _without_hanging(kind, opened, close_stream)


def start_stream(kind: Kind, stream: Any) -> None:
    _without_hanging(kind, stream.start)


def close_stream(stream: Any) -> None:
    """At once, with whatever it had buffered thrown away."""

    def close() -> None:
        try:
            stream.abort()
            stream.close()
        finally:
            _open_streams.discard(stream)

    with suppress(SaysoError):
        _without_hanging("output", close)


def wakes_slowly(stream: Any) -> bool:
    """Bluetooth and HDMI outputs sleep when idle, and drop what they get while waking."""
    name = _sounddevice("output").query_devices(stream.device)["name"]
    if name in ("default", "pulse", "pipewire") and (pactl := shutil.which("pactl")):
        with suppress(OSError, subprocess.SubprocessError):
            name = subprocess.check_output(
                [pactl, "get-default-sink"], text=True, timeout=1, stderr=subprocess.DEVNULL
            )
    return bool(_WAKES_SLOWLY.search(name))


def failure(kind: Kind, reason: object) -> SaysoError:
    code, advice = _ADVICE[kind]
    return SaysoError(
        code,
        f"No audio {kind} device works ({reason}). {advice}, or start the sound server.",
    )


def _devices(sounddevice: Any, kind: Kind) -> list[Any]:
    usual = sounddevice.default.hostapi
    return [
        d
        for d in sounddevice.query_devices()
        if d[f"max_{kind}_channels"] and d["hostapi"] == usual
    ]


def _list_again(sounddevice: Any) -> None:
    """PortAudio lists devices only when it starts, and starting again would end open streams."""
    global _listed_at
    if not _open_streams:
        sounddevice._terminate()
        sounddevice._initialize()
        _listed_at = time.monotonic()


def _without_hanging(
    kind: Kind, call: Callable[[], T], if_late: Callable[[T], None] | None = None
) -> T:
    """A sound server that has frozen blocks its callers for as long as it likes."""
    outcome = Future[T]()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="audio device", daemon=True).start()
    try:
        return outcome.result(_PATIENCE_SECONDS)
    except TimeoutError:
        if if_late:
            outcome.add_done_callback(lambda late: late.exception() or if_late(late.result()))
        raise failure(kind, "it does not answer") from None
    except _sounddevice(kind).PortAudioError as error:
        raise failure(kind, error) from error


def _sounddevice(kind: Kind) -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise SaysoError(
            _ADVICE[kind][0],
            "PortAudio is missing. Install libportaudio2 (Debian, Ubuntu) or portaudio (others).",
        ) from error
    # Streams are closed with a time limit. This would wait at exit on one that is stuck.
    atexit.unregister(sounddevice._exit_handler)
    return sounddevice
