"""Devices and codecs."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
# What Whisper and Silero hear.
RATE = 16_000
