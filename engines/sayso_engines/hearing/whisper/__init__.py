"""Whisper on one window of sound. This package runs in the recognition process."""

import os

# Fresh memory for each of the encoder's large buffers costs as much as a third of its time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "256")
