"""Devices and codecs."""

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
