import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicode.formats.release import serialize
from lexicode.support.texts import ABSENT, Texts

STRINGS = st.lists(st.text("aA\\tn\t\n\r\0é我𐐨", max_size=3), max_size=12)


@given(STRINGS, STRINGS)
def test_texts_act_as_lists_of_strings_do(one, other):
    texts = Texts.of(one)
    assert (texts + Texts.of(other))[::-1].strings() == (one + other)[::-1]
    assert texts.firsts().tolist() == [one.index(text) for text in one]
    assert texts.places_in(other).tolist() == [other.index(text) if text in other else ABSENT for text in one]
    assert texts.equals(texts[::-1]).tolist() == [a == b for a, b in zip(one, one[::-1], strict=True)]
    units, lengths = texts.utf16()
    assert units.tobytes().decode("utf-16-le") == "".join(one)
    assert lengths.tolist() == [len(text.encode("utf-16-le")) // 2 for text in one]


def test_a_translation_may_change_a_characters_size():
    mapping = np.arange(0x110000, dtype=np.uint32)
    mapping[[ord("a"), ord("我")]] = ord("𐐨"), ord("é")
    assert Texts.of(["aa", "", "我b"]).translated(mapping).strings() == ["𐐨𐐨", "", "éb"]


@given(STRINGS)
def test_columns_undo_a_releases_escapes(strings):
    numbers, texts = Texts.columns(serialize((-number, text) for number, text in enumerate(strings)), 2)
    assert dict(zip((-numbers.integers()).tolist(), texts.strings(), strict=True)) == dict(enumerate(strings))


@pytest.mark.parametrize("lines", [b"1\n", b"1\ta\tb\n", b"1\ta\n2\tb", b"1\n2\ta\tb\n"])
def test_a_line_of_another_width_is_refused(lines):
    with pytest.raises(ValueError, match="2 fields"):
        Texts.columns(lines, 2)


@pytest.mark.parametrize("text", ["", "1.5", "1x", "9" * 20])
def test_what_is_no_integer_is_refused(text):
    with pytest.raises(ValueError, match="something else"):
        Texts.of([text]).integers()
