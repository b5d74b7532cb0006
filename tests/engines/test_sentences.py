from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso_engines.text.sentences import LONGEST_PIECE, pieces

ANY_CHARACTER = st.characters(exclude_categories=())
FRAGMENTS = st.sampled_from(
    ["[[", "]]", ". ", "\n\n", "\r\n", '"', "(", "Dr. ", "word " * 70, "。"]
)
TEXTS = st.lists(st.text(ANY_CHARACTER, max_size=20) | FRAGMENTS, max_size=40).map("".join)


@given(TEXTS, st.sampled_from(["en_US", "de_DE", "zh_CN", "unheard-of"]))
def test_any_text_keeps_every_word_in_order(text, language):
    found = list(pieces(text, language))

    assert all(0 <= piece.start < piece.end <= len(text) for piece in found)
    assert all(piece.end - piece.start <= LONGEST_PIECE for piece in found)
    assert all(first.end <= second.start for first, second in pairwise(found))
    spoken = "".join(piece.spoken for piece in found)
    assert list(filter(str.isalnum, spoken)) == list(filter(str.isalnum, text))
    assert not any("[[" in piece.spoken or "\0" in piece.spoken for piece in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Smith ran v2.1. It passed!", ["Dr. Smith ran v2.1.", "It passed!"]),
        ("A wrapped\r\nline\r\n\r\nNext", ["A wrapped line", "Next"]),
        ("你好。再见。", ["你好。", "再见。"]),
    ],
)
def test_sentences(text, expected):
    assert [piece.spoken for piece in pieces(text, "en_US")] == expected


def test_blocks_do_not_show_in_a_long_text():
    sentences = [f"This is sentence {number} of many." for number in range(1000)]
    assert [piece.spoken for piece in pieces(" ".join(sentences), "en_US")] == sentences


def test_an_endless_sentence_is_cut_between_words():
    assert {word for p in pieces("lengthy " * 5000, "en") for word in p.spoken.split()} == {
        "lengthy"
    }
