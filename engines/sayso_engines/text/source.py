"""Text without what a terminal or an editor would not show, and the way back to the original."""

import re
from bisect import bisect_right

_INVISIBLE = re.compile(
    # Colour and cursor codes, also as logs spell them out; then titles and links.
    r"(?:\x1b|\\(?:x1[bB]|033|u001[bB]|e)|\^\[)\[[0-?]{0,40}[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)"
    r"|\x1b[(=>][0AB]?|\r(?=\n)|[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
    r"|\u200d(?=[\u2600-\u27bf\U0001f000-\U0001faff])"
)
_LINE_ENDS = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")
_UNSPEAKABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffd\xa0\u202f]")


def printable(text: str) -> str:
    """`text` on one line, without control codes or half characters."""
    return " ".join(_UNSPEAKABLE.sub(" ", _INVISIBLE.sub("", text)).split())


class Source:
    def __init__(self, original: str) -> None:
        self._cuts, self._removed = [0], [0]
        for found in _INVISIBLE.finditer(original):
            self._removed.append(self._removed[-1] + len(found[0]))
            self._cuts.append(found.end() - self._removed[-1])
        visible = _INVISIBLE.sub("", original) if len(self._cuts) > 1 else original
        self.text = _UNSPEAKABLE.sub(" ", _LINE_ENDS.sub("\n", visible))

    def original_position(self, position: int) -> int:
        return position + self._removed[bisect_right(self._cuts, position) - 1]
