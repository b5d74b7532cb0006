"""Sound in and out. `facade.Engines` is the way in."""

import os

# These libraries read their switches once, on import, so they are set before any module here runs.
# ONNX Runtime reports to Microsoft unless told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# Numpy gets only small products here, and its idle threads would spin on the engines' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Xet transfers keep a cache and logs outside Sayso's folders.
os.environ["HF_HUB_DISABLE_XET"] = "1"
