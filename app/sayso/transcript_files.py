"""A finished transcript as the file that a person gets."""

import json
from pathlib import Path
from typing import Any


def document(source: Path, result: dict[str, Any], form: str) -> str:
    """`result` is what `transcribe` answered."""
    if form == "json":
        facts = {name: result[name] for name in ("text", "language", "duration", "segments")}
        return json.dumps({"file": str(source), **facts}, ensure_ascii=False) + "\n"
    text: str = result["text"]
    return f"{text}\n" if form == "txt" and text else text
