"""Building a Whisper model's folder from a CTranslate2 copy or a Transformers checkpoint."""

import json
import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from sayso_engines.errors import Code, SaysoError
from sayso_engines.models.sources import Source
from sayso_engines.models.store import MULTILINGUAL
from sayso_engines.worker import Worker

TOKENIZER = "tokenizer.json"
_SHARD_INDEX = "model.safetensors.index.json"
# Fine-tunes often leave the tokenizer out. It is that of OpenAI's model with the same vocabulary.
_TOKENIZER_BY_VOCABULARY = {
    51864: "openai/whisper-tiny.en",
    51865: "openai/whisper-tiny",
    51866: "openai/whisper-large-v3",
}


def build(
    source: Source, result: Path, hub: Callable[[str], Source], preparing: Callable[[], None]
) -> str:
    """Fill `result` with a model that is known to load, and return its language."""
    ready = source.has("model.bin")
    folder = _fetch_ready(source) if ready else _fetch_checkpoint(source)
    tokenizer = (folder if source.has(TOKENIZER) else _stock_tokenizer(folder, hub)) / TOKENIZER
    preparing()
    shutil.copyfile(tokenizer, result / TOKENIZER)
    with closing(Worker(f"Preparing {source.name}")) as worker:
        if ready:
            for file in ("model.bin", "config.json", _vocabulary_file(source)):
                shutil.copyfile(folder / file, result / file)
        else:
            worker.call(_convert, folder, tokenizer, result)
        return worker.call(_try_loading, result)


def _fetch_ready(source: Source) -> Path:
    return source.fetch(["config.json", TOKENIZER, _vocabulary_file(source), "model.bin"])


def _vocabulary_file(source: Source) -> str:
    return "vocabulary.json" if source.has("vocabulary.json") else "vocabulary.txt"


def _fetch_checkpoint(source: Source) -> Path:
    if source.has("model.safetensors"):
        weights = ["model.safetensors"]
    elif source.has(_SHARD_INDEX):
        shards = _read(source.fetch([_SHARD_INDEX]) / _SHARD_INDEX)["weight_map"]
        weights = sorted({Path(shard).name for shard in shards.values()})
    else:
        raise SaysoError(
            Code.NOT_FOUND,
            f"{source.name} has neither model.safetensors nor a CTranslate2 model.bin.",
        )
    if _read(source.fetch(["config.json"]) / "config.json").get("model_type") != "whisper":
        raise SaysoError(Code.INVALID_ARGUMENT, f"{source.name} is not a Whisper model.")
    optional = [file for file in ("generation_config.json", TOKENIZER) if source.has(file)]
    return source.fetch(optional + weights)


def _stock_tokenizer(checkpoint: Path, hub: Callable[[str], Source]) -> Path:
    size = _read(checkpoint / "config.json").get("vocab_size")
    if size not in _TOKENIZER_BY_VOCABULARY:
        raise SaysoError(Code.INVALID_ARGUMENT, f"The model needs its own {TOKENIZER}.")
    return hub(_TOKENIZER_BY_VOCABULARY[size]).fetch([TOKENIZER])


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise SaysoError(Code.INVALID_ARGUMENT, f"{path.name} is not valid: {error}") from error


def _convert(checkpoint: Path, tokenizer: Path, result: Path) -> None:
    from sayso_engines.models.whisper_convert import convert

    convert(checkpoint, tokenizer, result)


def _try_loading(folder: Path) -> str:
    from faster_whisper import WhisperModel

    loaded = WhisperModel(str(folder), device="cpu", compute_type="int8").model
    # Without this file faster-whisper assumes 80 mel bins, which is wrong from large-v3 on.
    (folder / "preprocessor_config.json").write_text(json.dumps({"feature_size": loaded.n_mels}))
    return MULTILINGUAL if loaded.is_multilingual else "en"
