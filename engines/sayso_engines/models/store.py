"""Installed voices and models on disk: a folder each, which appears whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock

from sayso_engines.errors import Code, SaysoError

FORMAT = 1
MANIFEST = "sayso.json"
MULTILINGUAL = "multilingual"


@dataclass(frozen=True)
class Installed:
    id: str
    folder: Path
    language: str
    size_mb: int
    speaker: int | None = None

    @property
    def kind(self) -> str:
        return self.folder.parent.name.removesuffix("s")


class Shelf:
    """The installed things of one kind, `voice` or `model`."""

    def __init__(self, root: Path, kind: str) -> None:
        self.kind = kind
        self._folder = root / f"{kind}s"
        self._scratch = root / "partial" / f"{kind}s"

    def names(self) -> list[str]:
        return sorted(unquote(path.parent.name) for path in self._folder.glob(f"*/{MANIFEST}"))

    def open(self, name: str) -> Installed:
        """One of `names`, checked against its manifest."""
        folder = self._folder / _file_name(name)
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise SaysoError(
                    Code.FAILED,
                    f"The {self.kind} {name} was installed by a newer Sayso. Upgrade Sayso.",
                )
            sizes: dict[str, int] = manifest["files"]
            if all((folder / file).stat().st_size == size for file, size in sizes.items()):
                size_mb = round(sum(sizes.values()) / 1e6)
                return Installed(name, folder, manifest["language"], size_mb)
        except (OSError, ValueError, KeyError, TypeError):
            pass
        raise damaged(self.kind, name)

    def is_sound(self, name: str) -> bool:
        """Whether it is installed, and every byte is as it was. This reads it all."""
        return name in self.whole() and not is_corrupt(self.open(name))

    def whole(self) -> dict[str, Installed]:
        """Everything that is installed and opens."""
        found = {}
        for name in self.names():
            try:
                found[name] = self.open(name)
            except SaysoError:
                continue
        return found

    def install(self, name: str, build: Callable[[Path, Path], str]) -> None:
        """Have `build(downloads, result)` fill `result` and return its language, then shelve it."""
        with self._lock(name):
            if self.is_sound(name):
                return
            scratch = self._clean_scratch(name)
            try:
                result = scratch / "result"
                result.mkdir()
                _seal(result, build(scratch / "downloads", result))
                folder = self._folder / _file_name(name)
                if folder.exists():
                    folder.rename(scratch / "damaged")
                self._folder.mkdir(parents=True, exist_ok=True)
                result.rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def remove(self, name: str) -> None:
        with self._lock(name):
            scratch = self._clean_scratch(name)
            (self._folder / _file_name(name)).rename(scratch / "removed")
            shutil.rmtree(scratch)

    def _lock(self, name: str) -> FileLock:
        self._scratch.mkdir(parents=True, exist_ok=True)
        return FileLock(self._scratch / f"{_file_name(name)}.lock")

    def _clean_scratch(self, name: str) -> Path:
        scratch = self._scratch / f"{_file_name(name)}.work"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        return scratch


def damaged(kind: str, name: str) -> SaysoError:
    return SaysoError(
        Code.NOT_INSTALLED,
        f"The {kind} {name} is damaged. Repair it with: sayso {kind}s get {name}",
    )


def is_corrupt(installed: Installed) -> bool:
    digests = json.loads((installed.folder / MANIFEST).read_bytes())["sha256"]
    return any(_digest(installed.folder / name) != digest for name, digest in digests.items())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _file_name(name: str) -> str:
    return quote(name, safe="")


def _seal(folder: Path, language: str) -> None:
    sizes = {path.name: path.stat().st_size for path in sorted(folder.iterdir())}
    digests = {name: _digest(folder / name) for name in sizes}
    manifest = {"format": FORMAT, "language": language, "files": sizes, "sha256": digests}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    # Without this a power cut can keep the rename and lose the contents.
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
