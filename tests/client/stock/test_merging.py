from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.stock.merging import BREAK, Merger


def merged(words, objections=None, most=50):
    """`words` and `objections` map texts to weights."""
    texts = [*words, *(objections or {})]
    symbols = np.array([symbol for text in texts for symbol in (*text.encode(), BREAK)])
    widths = [len(text) + 1 for text in texts]
    uses = np.repeat([*words.values(), *[0] * len(objections or {})], widths).astype(float)
    against = np.repeat([*[0] * len(words), *(objections or {}).values()], widths).astype(float)
    merger = Merger(symbols, uses, against, [bytes([byte]) for byte in range(128)], lambda _: True)
    while len(merger.merges) < most and merger.merge(most - len(merger.merges)):
        pass
    return merger


def encode(spelling, merges):
    """BPE as an encoder runs it: the earliest merge first, at its first place."""
    symbols, ranks = list(spelling), {merge: rank for rank, merge in enumerate(merges)}
    while found := [(ranks[pair], at) for at, pair in enumerate(pairwise(symbols)) if pair in ranks]:
        rank, at = min(found)
        symbols[at : at + 2] = [128 + rank]
    return symbols


WORDS = st.dictionaries(st.text("abc", min_size=1, max_size=9), st.integers(1, 6), min_size=1, max_size=12)


@settings(max_examples=60)
@given(WORDS)
def test_every_token_is_reached_and_in_the_end_each_word_is_one(words):
    merger = merged(words, most=200)
    for number, spelling in enumerate(merger.spellings[128:], 128):
        assert encode(spelling, merger.merges) == [number]
    assert all(len(encode(word.encode(), merger.merges)) == 1 for word in words)


@settings(max_examples=40)
@given(WORDS.filter(lambda words: max(map(len, words)) > 1))
def test_the_first_merge_is_the_commonest_pair(words):
    counts = Counter(pair for word, uses in words.items() for pair in [*pairwise(word.encode())] * uses)
    assert counts[merged(words, most=1).merges[0]] == max(counts.values())


def test_a_pair_with_more_objections_than_uses_is_never_joined():
    merger = merged({"abc": 5, "de": 1}, objections={"xab": 6, "xde": 0.5})
    assert merger.spellings[128:] == [b"bc", b"abc", b"de"]
