"""A private PulseAudio server whose speakers can be recorded and microphone spoken into."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.rig import background, until

RATE = 16_000
AUDIBLE = 0.01
RAW = ("--channels=1", "--format=float32le", f"--rate={RATE}")
# ALSA is told of nothing else, so no test can reach real hardware or PipeWire.
ALSA_CONFIG = "pcm.default { type pulse }\nctl.default { type pulse }\n"


@contextmanager
def sound_server(socket=None):
    """Gives the variables that point a program at it."""
    with tempfile.TemporaryDirectory(prefix="sayso-sound-") as folder:
        socket, alsa = socket or Path(folder, "socket"), Path(folder, "alsa.conf")
        alsa.write_text(ALSA_CONFIG)
        variables = {"PULSE_SERVER": f"unix:{socket}", "ALSA_CONFIG_PATH": str(alsa)}
        private = {"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder}
        with background(
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1"),
            *("-L", f"module-native-protocol-unix socket={socket} auth-anonymous=1"),
            *("-L", "module-cli-protocol-unix"),
            *("-L", "module-null-sink sink_name=speakers rate=48000"),
            *("-L", "module-null-sink sink_name=mouth rate=44100"),
            *("-L", "module-remap-source master=mouth.monitor source_name=mic"),
            env=private,
        ):
            until(lambda: socket.exists() and "mic" in pactl(variables, "list", "short", "sources"))
            pactl(variables, "set-default-sink", "speakers")
            pactl(variables, "set-default-source", "mic")
            yield variables


def pactl(variables, *words):
    environment = os.environ | variables
    return subprocess.run(["pactl", *words], env=environment, capture_output=True, text=True).stdout


def pacmd(variables, *words):
    folder = str(Path(variables["ALSA_CONFIG_PATH"]).parent)
    subprocess.run(
        ["pacmd", *words],
        env={"PATH": os.environ["PATH"], "HOME": folder, "XDG_RUNTIME_DIR": folder},
        check=True,
        stdout=subprocess.DEVNULL,
    )


def streams_on(variables, kind, name):
    """How many programs play to this sink, or record from this source."""
    listings = (f"{kind}s", "sink-inputs" if kind == "sink" else "source-outputs")
    devices, streams = (
        [line.split() for line in pactl(variables, "list", "short", each).splitlines()]
        for each in listings
    )
    return sum([stream[1], name] == device[:2] for stream in streams for device in devices)


class Speakers:
    """Everything that the speakers play, with the time at which it was heard."""

    def __init__(self, variables, recorder):
        self.variables = variables
        self._blocks = []
        threading.Thread(target=self._collect, args=[recorder.stdout], daemon=True).start()
        # An idle null sink starts with a two-second buffer.
        until(lambda: len(self._blocks) > 100)

    def _collect(self, pipe):
        while data := pipe.read(RATE // 200 * 4):
            self._blocks.append((time.monotonic(), np.frombuffer(data, np.float32)))

    def forget(self):
        self._blocks = []

    def sound(self):
        return np.concatenate([np.zeros(0, np.float32), *(block for _, block in self._blocks[:])])

    def audible_times(self):
        return [at for at, block in self._blocks[:] if np.abs(block).max() > AUDIBLE]

    def wait_for_sound(self):
        return until(self.audible_times)[0]

    def wait_for_silence(self, seconds=0.8):
        """Returns all that was heard, once nothing has been for `seconds`."""
        quiet_from = time.monotonic()
        until(lambda: time.monotonic() - max([quiet_from, *self.audible_times()[-1:]]) > seconds)
        return self.sound()

    def open_streams(self):
        return streams_on(self.variables, "sink", "speakers")


@contextmanager
def recorded(variables, sink):
    command = ("parec", "-d", f"{sink}.monitor", "--latency-msec=5", *RAW)
    with background(*command, stdout=subprocess.PIPE, env=os.environ | variables) as recorder:
        yield Speakers(variables, recorder)


@contextmanager
def recorded_speakers():
    with sound_server() as variables, recorded(variables, "speakers") as speakers:
        yield speakers


class Mouth:
    def __init__(self, variables):
        self._variables = variables

    def say(self, *sounds):
        """Into the microphone, and returns when it has been said."""
        command = ["pacat", "-d", "mouth", "--latency-msec=60", *RAW]
        content = np.concatenate(sounds).astype(np.float32).tobytes()
        subprocess.run(command, input=content, env=os.environ | self._variables, check=True)

    def is_heard(self):
        """Whether anything has the microphone open."""
        return bool(streams_on(self._variables, "source", "mic"))


@contextmanager
def quiet_room(variables):
    """A real microphone never gives true silence."""
    hiss = ("pacat", "-d", "mouth", "--latency-msec=30", "--volume=5000", "/dev/urandom")
    with background(*hiss, env=os.environ | variables):
        time.sleep(2)
        yield Mouth(variables)


def audible_seconds(sound):
    loud = np.flatnonzero(np.abs(sound) > AUDIBLE)
    return (loud[-1] - loud[0]) / RATE if len(loud) else 0
