"""The person's own words.

Whisper repeats its prompt when it has nothing better to say. So it first hears the sound with no
terms, is then shown only those that resemble something it heard, and may do no more than respell.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from sayso_engines.preferences import Pairs

_MOST_TERMS = 12
_MOST_WORDS = 3
_RESEMBLES = 66
_SAME_SENTENCE = 80
_SOUNDS = [
    ("ph", "f"),
    ("x", "ks"),
    ("c(?=[eiy])|z", "s"),
    ("[cq]", "k"),
    ("h", ""),
    ("[aeiouy]+", "a"),
]


def resembling(text: str, terms: Sequence[str]) -> list[str]:
    """The terms that may have been meant, unless they are written so already."""
    words = text.split()
    phrases = [
        "".join(words[at : at + n]) for n in range(1, _MOST_WORDS + 1) for at in range(len(words))
    ]
    missing = [term for term in terms if term not in text and _letters(term)]
    if not (phrases and missing):
        return []
    by_letters, by_sound = (
        process.cdist(list(map(form, missing)), list(map(form, phrases)), scorer=fuzz.ratio)
        for form in (_letters, _sound)
    )
    likeness = (by_letters + by_sound) / 2
    ranked = sorted(zip(likeness.max(axis=1).tolist(), missing, strict=True), reverse=True)
    return [term for score, term in ranked[:_MOST_TERMS] if score >= _RESEMBLES]


def only_respells(plain: str, guided: str, terms: Sequence[str]) -> bool:
    """Whether each term that `guided` brings in stands where `plain` has something like it."""
    before, after = ([_letters(word) for word in text.split()] for text in (plain, guided))
    changes = [[0, 0, 0, 0]]
    for tag, *ends in Indel.opcodes(before, after).as_list():
        if tag == "equal":
            changes.append([ends[1], ends[1], ends[3], ends[3]])
        else:
            changes[-1][1], changes[-1][3] = ends[1], ends[3]
    pairs = [("".join(before[a:b]), "".join(after[c:d])) for a, b, c, d in changes]
    wanted = [_letters(word) for term in terms for word in term.split()]
    return (
        any(term in guided for term in terms)
        and all(
            _likeness(old, new) >= _RESEMBLES - 10
            for old, new in pairs
            if any(w in new for w in wanted if w)
        )
        and (len(before) <= _MOST_WORDS or _likeness(plain, guided) >= _SAME_SENTENCE)
    )


def replaced(text: str, replacements: Pairs) -> str:
    """Whole words, in any case, once each."""
    wanted = {" ".join(old.lower().split()): new for old, new in replacements if old.strip()}
    if not wanted:
        return text
    choices = "|".join(map(re.escape, sorted(wanted, key=len, reverse=True)))
    edge = r"[^\W\u2e80-\u9fff]"
    return re.sub(
        rf"(?i)(?<!{edge})(?:{choices})(?!{edge})",
        lambda found: wanted.get(found[0].lower(), found[0]),
        text,
    )


def _likeness(first: str, second: str) -> float:
    return sum(fuzz.ratio(form(first), form(second)) / 2 for form in (_letters, _sound))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


@lru_cache(maxsize=2048)
def _sound(text: str) -> str:
    text = _letters(text)
    for spelling, sound in _SOUNDS:
        text = re.sub(spelling, sound, text)
    return re.sub(r"(.)\1+", r"\1", text)
