"""A loaded Whisper model, which lives in a process of its own."""

import re
from pathlib import Path

from sayso_engines.audio import Samples
from sayso_engines.errors import Code, SaysoError, quoted
from sayso_engines.hearing.heard import Heard
from sayso_engines.models.store import Installed
from sayso_engines.worker import Worker


class Recogniser:
    def __init__(self, installed: Installed) -> None:
        self._installed = installed
        self.device = "cpu"
        self._start()

    def close(self) -> None:
        self._worker.close()

    def language_code(self, language: str | None) -> str | None:
        """Whisper's code for `de`, `DE` or `de-AT`; None asks for detection."""
        code = re.split("[_-]", (language or "").strip().lower())[0]
        if code in ("", "auto"):
            return None
        if code not in self._languages:
            raise SaysoError(
                Code.INVALID_ARGUMENT,
                f"The model {self._installed.id} has no language {quoted(language)}. Leave it out "
                f"to detect it, or use one of: {', '.join(sorted(self._languages))}.",
            )
        return code

    def recognise(self, audio: Samples, language: str | None) -> Heard:
        """Callers take turns."""
        if not self._worker.alive:
            self._start()
        return self._worker.call(_recognise, self._installed.folder, self.device, audio, language)

    def _start(self) -> None:
        self._worker = Worker(f"The model {self._installed.id}")
        try:
            self._languages = self._worker.call(_languages, self._installed.folder, self.device)
        except BaseException:
            self._worker.close()
            raise


def _languages(folder: Path, device: str) -> list[str]:
    from sayso_engines.hearing.whisper import load

    return load(folder, device).languages()


def _recognise(folder: Path, device: str, audio: Samples, language: str | None) -> Heard:
    from sayso_engines.hearing.whisper import load

    return load(folder, device).recognise(audio, language)
