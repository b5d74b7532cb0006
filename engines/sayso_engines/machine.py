"""How much of this machine the engines use."""

import os
import sys


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def inference_threads(most: int) -> int:
    """Every core of a small machine; half of a large one, whose count includes hyperthreads."""
    cores = usable_cores()
    return min(most, max(min(cores, 4), cores // 2))
