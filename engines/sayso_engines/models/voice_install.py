"""Building a Piper voice's folder."""

import json
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sayso_engines.errors import Code, SaysoError
from sayso_engines.models.sources import Source
from sayso_engines.worker import Worker

CONFIG = "voice.json"
GRAPH = "voice.onnx"
# Piper's other phonemizers need further packages, and one downloads its own model when it speaks.
_SELF_CONTAINED_PHONEMIZERS = {"espeak", "text", "hebrew"}


def build(source: Source, graph: str, result: Path, preparing: Callable[[], None]) -> str:
    """Fill `result` with a voice that is known to speak, and return its language."""
    config = f"{graph}.json"
    shutil.copyfile(source.fetch([config]) / config, result / CONFIG)
    language = _language_if_supported(result / CONFIG, config)
    downloaded = source.fetch([graph]) / graph
    preparing()
    shutil.copyfile(downloaded, result / GRAPH)
    with closing(Worker(f"Preparing {Path(graph).stem}")) as worker:
        worker.call(_try_speaking, result)
    return language


def _language_if_supported(config_file: Path, name: str) -> str:
    try:
        config = json.loads(config_file.read_bytes())
        phonemizer = config.get("phoneme_type", "espeak")
        language: str = config.get("language", {}).get("code") or config["espeak"]["voice"]
    except (ValueError, KeyError, AttributeError) as error:
        raise SaysoError(Code.INVALID_ARGUMENT, f"{name} is not a Piper voice's config.") from error
    if phonemizer not in _SELF_CONTAINED_PHONEMIZERS:
        raise SaysoError(
            Code.INVALID_ARGUMENT,
            f"This voice needs Piper's {phonemizer} phonemizer, which Sayso does not carry. "
            f"See the others with: sayso voices --language {language}",
        )
    return language


def _try_speaking(folder: Path) -> None:
    from piper import PiperVoice

    list(PiperVoice.load(folder / GRAPH, folder / CONFIG).synthesize("1, 2"))
