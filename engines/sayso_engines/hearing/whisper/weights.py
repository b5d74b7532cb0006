"""The tensors in a CTranslate2 model.bin, mapped from disk."""

import struct
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

# Types are numbered in this order in the file.
_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, ml_dtypes.bfloat16)

Floats = NDArray[np.float32]


class Weights:
    def __init__(self, path: Path) -> None:
        self._content = np.asarray(np.memmap(path, np.uint8, "r"))
        self._at = 0
        self._tensors: dict[str, NDArray[Any]] = {}
        _version, _spec, _revision = self._number("I"), self._name(), self._number("I")
        for _ in range(self._number("I")):
            name = self._name()
            shape = [self._number("I") for _ in range(self._number("B"))]
            kind = _TYPES[self._number("B")]
            self._tensors[name] = self._bytes(self._number("I")).view(kind).reshape(shape)
        for _ in range(self._number("I")):
            alias, name = self._name(), self._name()
            for part in ("", "_scale"):
                if name + part in self:
                    self._tensors[alias + part] = self._tensors[name + part]

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def floats(self, name: str, rows: Any = ...) -> Floats:
        values: Floats = self._tensors[name][rows].astype(np.float32)
        if f"{name}_scale" in self:
            values /= self.floats(f"{name}_scale", rows)[..., np.newaxis]
        return values

    def int8(self, name: str) -> tuple[NDArray[np.int8], Floats]:
        """A matrix in whole steps, and the size of a step in each row."""
        if self._tensors[name].dtype == np.int8:
            return self._tensors[name], np.reciprocal(self.floats(f"{name}_scale"))
        values = self.floats(name)
        step = np.maximum(np.abs(values).max(axis=1), 1e-12) / 127
        return np.rint(values / step[:, np.newaxis]).astype(np.int8), step

    def _bytes(self, count: int) -> NDArray[np.uint8]:
        self._at += count
        return self._content[self._at - count : self._at]

    def _number(self, code: str) -> int:
        return int(struct.unpack(f"<{code}", self._bytes(struct.calcsize(code)).tobytes())[0])

    def _name(self) -> str:
        return self._bytes(self._number("H")).tobytes()[:-1].decode()
