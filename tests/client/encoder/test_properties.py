"""The design's invariants, for every profile, on text made to reach every path of the encoder."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.formats.records import Form, Unit
from tests.tiny_release import CHARACTERS, GROUPS, tiny_tables

PROFILES = [
    {},
    {"share": "surface"},
    {"share": "concept", "markers": True},
    {"split": "morphemes", "digits": 1},
    {"attach": True},
    {"attach": True, "markers": True, "share": "concept"},
    {"attach": True, "share": "surface", "split": "morphemes"},
    {"languages": ("tr", "en"), "size": 512, "markers": True},
]
SPELLINGS = sorted(
    {
        record.text.strip("-")
        for (table, _), records in tiny_tables().items()
        if table in (Unit, Form)
        for record in records
    }
)
ODD = "İIıiẞßΣςσµKÅǅ\u0301\u0323\u0302\u0338=\u200d\u200c\u0dd9\u0dcf\u0dca\u094dकषー々ກ"
ODD += "\u1100\u1161\u11a8가\x00\ud83d\ude00𐐀\ufe0f\xa0٣"
CHANGES = [
    str,
    str,
    str,
    str.upper,
    str.title,
    str.capitalize,
    str.lower,
    lambda text: unicodedata.normalize("NFD", text),
]

words = st.builds(lambda text, change: change(text), st.sampled_from(SPELLINGS + GROUPS), st.sampled_from(CHANGES))
function_words = st.sampled_from(
    ["the", "The", "THE", "on", "On", "in", "die", "a", "I", "of", "是", "的", "'s", ".", ","]
)
noise = st.one_of(st.text(st.sampled_from(ODD + CHARACTERS + "aZ9"), max_size=4), st.text(max_size=2))
gaps = st.sampled_from([" "] * 8 + ["", "", "  ", "\n", "\n\n ", ". ", "\t", "-"])
texts = st.lists(st.tuples(st.one_of(words, words, words, function_words, noise), gaps).map("".join), max_size=24).map(
    "".join
)
hints = st.sampled_from([None, None, "en", "tr"])
every_profile = pytest.mark.parametrize("profile", PROFILES, ids=str)


def pairs(encoding):
    return list(zip(encoding.ids.tolist(), encoding.modifiers.tolist(), strict=True))


@every_profile
@given(text=texts, hint=hints)
@settings(max_examples=250)
def test_every_backend_gives_the_same_lossless_tokens(tiny, profile, text, hint):
    native, reference = tiny(**profile), tiny("python", **profile)
    encoding = native.encode(text, hint)
    assert (
        pairs(encoding) == pairs(reference.encode(text, hint)) == pairs(tiny("portable", **profile).encode(text, hint))
    )
    assert native.decode(encoding) == reference.decode(encoding) == text
    tokens = native.explain(text, hint)
    assert tokens == reference.explain(text, hint)
    assert "".join(token.text for token in tokens) == text
    assert native.chunks(text) == reference.chunks(text)
    controls = {token.row for token in tokens if token.kind == "control" or not token.text}
    assert controls <= ({native.controls["SWITCH"]} if profile.get("markers") else set())


@every_profile
@given(first=texts, second=texts)
@settings(max_examples=40)
def test_the_end_of_a_line_resets_all_state(tiny, profile, first, second):
    tok, first, second = tiny(**profile), first + "\n", second.lstrip("\n")
    assert pairs(tok.encode(first + second)) == pairs(tok.encode(first)) + pairs(tok.encode(second))


@every_profile
@given(text=texts.filter(lambda text: len(text) > 20), separator=st.sampled_from([". ", "\n", " "]))
@settings(max_examples=3)
def test_long_texts_match_the_reference_across_blocks(tiny, profile, text, separator):
    long = separator.join([text] * (9000 // len(text)))
    assert pairs(tiny(**profile).encode(long)) == pairs(tiny("python", **profile).encode(long))


def test_long_runs_that_differ_in_one_place_are_not_taken_for_each_other(tiny):
    runs = [
        first + fill * length + last
        for fill in " -aක"
        for length in (14, 15, 16, 253, 270)
        for first in ("", " ", "=", "A")
        for last in ("", "\n", "=", "b", "=" + fill)
    ]
    for tok in (tiny(), tiny("portable")):
        assert [tok.decode(tok.encode(run)) for run in runs * 2] == runs * 2


@given(lines=st.lists(texts, min_size=1, max_size=5), threads=st.integers(2, 5))
@settings(max_examples=10)
def test_threads_do_not_change_the_tokens(tiny, lines, threads):
    tok = tiny(attach=True, markers=True)
    batch = ["", "\n".join(lines) * (200_000 // (1 + sum(map(len, lines)))), *lines, ""]
    assert [pairs(each) for each in tok.encode_batch(batch, threads)] == [pairs(tok.encode(text)) for text in batch]
    assert pairs(tok.encode(batch[1], threads=threads)) == pairs(tok.encode(batch[1]))


@every_profile
def test_the_masks_reach_exactly_the_tokens_that_decode(tiny, profile):
    tok, reference, random = tiny(**profile), tiny("python", **profile), np.random.default_rng(0)
    rows = np.concatenate([random.integers(tok.vocab_size, size=1500), random.integers(8, size=100)])
    values = np.zeros((len(rows), len(tok.dimensions)), np.int64)
    for number in range(len(tok.dimensions)):
        mask = tok.schema.allowed(rows, values, number)
        values[:, number] = (mask * random.random(mask.shape)).argmax(axis=1)
    valid = tok.schema.pack(values)
    assert tok.decode(rows, valid) == reference.decode(rows, valid)
    assert (tok.schema.unpack(rows, valid) == values).all()

    altered = valid ^ 1 << random.choice([*range(14), 25, 31, 32, 33, 42, 52, 53, 62], len(rows))
    mended = tok.schema.nearest(rows, altered)
    assert tok.decode(rows, altered, invalid="nearest") == tok.decode(rows, mended)
    for row, packed, unchanged in zip(rows.astype(np.int32)[:, None], altered[:, None], mended == altered, strict=True):
        assert tok._codec.decode(row, packed, None)[1] == reference._codec.decode(row, packed, None)[1] == unchanged
