"""Writing sound to a file."""

import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import cast

import av
import numpy as np

from sayso_engines.audio import Samples
from sayso_engines.errors import Code, SaysoError, quoted

CODECS = {".wav": "pcm_s16le", ".mp3": "libmp3lame", ".opus": "libopus", ".flac": "flac"}
_OPUS_RATE = 48_000


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in CODECS:
        raise SaysoError(
            Code.INVALID_ARGUMENT, f"End the name {quoted(path)} with one of {', '.join(CODECS)}."
        )
    if path.is_dir() or not path.parent.is_dir():
        raise SaysoError(Code.INVALID_ARGUMENT, f"{quoted(path)} must be in a folder that exists.")


def write_file(path: Path, sound: Iterable[tuple[Samples, int]]) -> None:
    """`sound` is blocks with their rate. A failure leaves whatever was at `path` alone."""
    check_destination(path)
    path, codec = path.resolve(), CODECS[path.suffix.lower()]
    blocks = iter(sound)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sayso-") as scratch:
        first = next(blocks)
        draft = Path(scratch) / path.name
        with av.open(str(draft), "w") as container:
            rate = _OPUS_RATE if codec == "libopus" else first[1]
            track = cast(av.AudioStream, container.add_stream(codec, rate=rate, layout="mono"))
            for samples, source_rate in chain([first], blocks):
                frame = av.AudioFrame.from_ndarray(samples[np.newaxis], "flt", "mono")
                frame.sample_rate = source_rate
                container.mux(track.encode(frame))
            container.mux(track.encode(None))
        draft.replace(path)
