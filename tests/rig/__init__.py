"""A real sound server, desktop and Sayso, all private to the run."""

import subprocess
import time
from contextlib import contextmanager

import sayso_engines  # noqa: F401  (switches ONNX Runtime's telemetry off before anything loads it)


def until(condition, seconds=30, every=0.02):
    """Wait for `condition` to return something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(every)
    return result


@contextmanager
def background(*command, **options):
    options.setdefault("stderr", subprocess.DEVNULL)
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
