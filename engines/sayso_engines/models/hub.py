"""Verified downloads from Hugging Face: the only code in Sayso that reaches the network."""

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, cast

import httpx2
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError
from huggingface_hub.file_download import HfFileMetadata

from sayso_engines.errors import Code, SaysoError

# It warns of retries and asks for a login, neither of which a Sayso user can act on.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

_NETWORK_ERRORS = (OSError, httpx2.HTTPError, EntryNotFoundError)


class Repository:
    """One repository, held at the commit first seen so that its files belong together."""

    def __init__(self, name: str, downloads: Path, progress: Callable[[int, int], None]) -> None:
        self.name = name
        self._downloads = downloads / name
        self._progress = progress
        self._commit: str | None = None
        self._described: dict[str, HfFileMetadata | None] = {}

    def has(self, file: str) -> bool:
        return self._describe(file) is not None

    def fetch(self, files: list[str]) -> Path:
        """Download `files`, and return the folder that they are under."""
        wanted = {file: self._describe(file) for file in files}
        total = sum(metadata.size or 0 for metadata in wanted.values() if metadata)
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self._progress(min(done, total), total)

        for file, metadata in wanted.items():
            if metadata is None:
                raise self._failure(f"it has no file {file}")
            try:
                path = hf_hub_download(
                    self.name,
                    file,
                    revision=self._commit,
                    local_dir=self._downloads,
                    token=False,
                    tqdm_class=cast(Any, lambda **_: _ByteCounter(advance)),
                )
            except _NETWORK_ERRORS as error:
                raise self._failure(_reason(error)) from error
            if not _matches(Path(path), metadata.etag or ""):
                raise self._failure(f"{file} arrived corrupt: its checksum is wrong")
        return self._downloads

    def _describe(self, file: str) -> HfFileMetadata | None:
        if file not in self._described:
            url = hf_hub_url(self.name, file, revision=self._commit)
            try:
                metadata = get_hf_file_metadata(url, token=False, timeout=30)
            except _NETWORK_ERRORS as error:
                if not (isinstance(error, HfHubHTTPError) and error.response.status_code == 404):
                    raise self._failure(_reason(error)) from error
                self._described[file] = None
            else:
                self._commit = self._commit or metadata.commit_hash
                self._described[file] = metadata
        return self._described[file]

    def _failure(self, reason: str) -> SaysoError:
        return SaysoError(Code.DOWNLOAD_FAILED, f"Could not download {self.name}: {reason}.")


class _ByteCounter:
    """Stands in for the progress bar that huggingface_hub would draw."""

    def __init__(self, advance: Callable[[int], None]) -> None:
        self.update = advance

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass


def _matches(path: Path, etag: str) -> bool:
    """The hub tags a large file with its SHA-256, and a small one with its git blob hash."""
    blob_header = b"blob %d\0" % path.stat().st_size
    digest = hashlib.sha256() if len(etag) == 64 else hashlib.sha1(blob_header)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == etag


def _reason(error: Exception) -> str:
    if isinstance(error, HfHubHTTPError):
        return f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
