"""Cutting text into the pieces that are spoken one at a time."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import sentencex

from sayso_engines import limits
from sayso_engines.errors import Code, SaysoError
from sayso_engines.text.languages import language_family

LONGEST_PIECE = 300
# Text is split a block at a time, so that a book starts as soon as a sentence does.
_BLOCK = 8 * LONGEST_PIECE
_UNSPEAKABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffd]")
_CUTS = (re.compile(r".*(?:[.!?,;:]\s|[\n—，、；：])", re.DOTALL), re.compile(r".*\s", re.DOTALL))


@dataclass(frozen=True)
class Piece:
    """`spoken` is how the source's characters from `start` to `end` are read."""

    start: int
    end: int
    spoken: str


def check_speakable(text: str) -> None:
    if len(text) > limits.UTTERANCE_CHARACTERS:
        raise SaysoError(
            Code.TOO_LARGE,
            f"The text has {len(text):,} characters, over the limit of "
            f"{limits.UTTERANCE_CHARACTERS:,} for an utterance. Send it in parts.",
        )
    if not _has_words(text):
        raise SaysoError(Code.INVALID_ARGUMENT, "There is nothing to say: the text has no words.")


def printable(text: str) -> str:
    """`text` on one line, without control characters or half characters."""
    return " ".join(_UNSPEAKABLE.sub(" ", text).split())


def pieces(text: str, language: str) -> Iterator[Piece]:
    """`language` is a voice's, such as `en_US`."""
    for start, end in _sentences(text, language_family(language)):
        while start < end:
            cut = end if end - start <= LONGEST_PIECE else _best_cut(text, start)
            # Piper and eSpeak take whatever follows "[[" for raw phonemes.
            spoken = re.sub(r"\[(?=\[)", "[ ", printable(text[start:cut]))
            if _has_words(spoken):
                yield Piece(start, cut, spoken)
            start = cut


def _sentences(text: str, language: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        block = _UNSPEAKABLE.sub(" ", text[start : start + _BLOCK])
        found = sentencex.get_sentence_boundaries(language, block)
        ends = sorted({start + sentence["end_index"] for sentence in found[:-1]} - {start})
        if start + _BLOCK >= len(text):
            ends.append(len(text))
        # A block's last sentence may run on past it, so the next block starts with it.
        for end in ends or [_best_cut(text, start)]:
            yield start, end
            start = end


def _best_cut(text: str, start: int) -> int:
    """After punctuation if there is any within reach, or else between words."""
    for cut in _CUTS:
        if found := cut.match(text, start + LONGEST_PIECE // 4, start + LONGEST_PIECE):
            return found.end()
    return start + LONGEST_PIECE


def _has_words(text: str) -> bool:
    # Symbols count, since eSpeak names them.
    return any(unicodedata.category(char)[0] in "LNS" and char != "\ufffd" for char in text)
