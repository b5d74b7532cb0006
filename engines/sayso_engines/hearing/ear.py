"""A loaded model put to one task: a file, or a turn at the microphone."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from sayso_engines.audio import Samples
from sayso_engines.hearing.heard import Expectation, Heard, Task
from sayso_engines.hearing.recogniser import Recogniser
from sayso_engines.hearing.rota import Rota
from sayso_engines.hearing.vocabulary import replaced

# How many times likelier than others a language is taken to be.
_PERSONS_LANGUAGE = 2.0
_LANGUAGE_SO_FAR = 20.0
_URGENT_WINDOWS = 2


class Ear:
    """`live` speech always goes first. `check_wanted` raises when the work should stop."""

    def __init__(
        self,
        recogniser: Recogniser,
        rota: Rota,
        task: Task,
        *,
        live: bool,
        check_wanted: Callable[[], None] = lambda: None,
    ) -> None:
        self._recogniser = recogniser
        self._rota = rota
        self._task = recogniser.checked(task)
        self._live = live
        self._check_wanted = check_wanted
        self._windows = 0
        self._characters_by_language = Counter[str]()

    @property
    def language(self) -> str | None:
        return next((language for language, _ in self._characters_by_language.most_common(1)), None)

    def recognise(self, audio: Samples) -> Heard:
        weights = dict.fromkeys(self._task.likely_languages, _PERSONS_LANGUAGE)
        # A live turn opens with scraps of words, whose language is no guide.
        if self.language and not self._live:
            weights[self.language] = _LANGUAGE_SO_FAR
        with self._in_turn():
            heard = self._recogniser.recognise(audio, Expectation(self._task, weights))
        segments = [
            replace(s, text=replaced(s.text, self._task.replacements)) for s in heard.segments
        ]
        return replace(heard, segments=segments)

    def no_speech_probability(self, audio: Samples) -> float:
        with self._in_turn():
            return self._recogniser.no_speech_probability(audio)

    def note_kept(self, language: str, characters: int) -> None:
        self._characters_by_language[language] += characters

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        # Going ahead at the start lets a short clip overtake every long file.
        self._windows += 1
        with self._rota.take(rank=0 if self._live else 1 + (self._windows > _URGENT_WINDOWS)):
            self._check_wanted()
            yield
