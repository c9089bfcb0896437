from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.fitting import learning
from lexicode.fitting.learning import METHODS
from lexicode.fitting.merging import BREAK, Merger

WORDS = st.dictionaries(st.text("abc", min_size=1, max_size=9), st.integers(1, 6), min_size=1, max_size=12)


def laid_out(words):
    """The symbols of `words`, which are pairs of a text and its count, and the count at each place."""
    symbols = [symbol for text, _ in words for symbol in (*text.encode(), BREAK)]
    return np.array(symbols, np.int64), np.array([count for text, count in words for _ in f"{text} "], float)


def merged(words, method, least, longest=6):
    """The letters and runs that spell `words`, a mapping to their counts, each with its number of uses."""
    used = learning.merged(*laid_out(words.items()), method, least, longest)
    return {bytes(run).decode(): count for run, count in used.items()}


def trained(words, objections=(), most=50):
    symbols, uses = laid_out([*words.items(), *((text, -count) for text, count in objections)])
    merger = Merger(symbols, uses.clip(0), [bytes([byte]) for byte in range(128)], lambda *_: True, (-uses).clip(0))
    while len(merger.merges) < most and merger.merge(0.85, most - len(merger.merges)):
        pass
    return merger


def encode(spelling, merges):
    """BPE as an encoder runs it: the earliest merge first, at its first place."""
    symbols, ranks = list(spelling), {merge: rank for rank, merge in enumerate(merges)}
    while found := [(ranks[pair], at) for at, pair in enumerate(pairwise(symbols)) if pair in ranks]:
        rank, at = min(found)
        symbols[at : at + 2] = [128 + rank]
    return symbols


@settings(max_examples=60)
@given(WORDS)
def test_every_token_is_reached_and_in_the_end_each_word_is_one(words):
    merger = trained(words, most=200)
    for number, spelling in enumerate(merger.spellings[128:], 128):
        assert encode(spelling, merger.merges) == [number]
    assert all(len(encode(word.encode(), merger.merges)) == 1 for word in words)


@settings(max_examples=40)
@given(WORDS.filter(lambda words: max(map(len, words)) > 1))
def test_the_first_merge_is_the_commonest_pair(words):
    counts = Counter(pair for word, uses in words.items() for pair in [*pairwise(word.encode())] * uses)
    assert counts[trained(words, most=1).merges[0]] == max(counts.values())


def test_a_pair_with_more_objections_than_uses_is_never_joined():
    merger = trained({"abc": 5, "de": 1}, objections=[("xab", 6), ("xde", 0.5)])
    assert merger.spellings[128:] == [b"bc", b"abc", b"de"]


@pytest.mark.parametrize("method", METHODS)
def test_one_symbol_again_and_again_is_cut_evenly(method):
    assert merged({"a" * 40_000: 1}, method, 5, longest=4) == {"aaaa": 10_000}


@pytest.mark.parametrize("method", METHODS)
def test_a_shared_stem_becomes_one_run(method):
    words = {"walks": 2, "walky": 2, "xwalk": 2, "q": 9}
    assert merged(words, method, 5) == {"walk": 6, "s": 2, "y": 2, "x": 2, "q": 9}


def test_backoff_takes_the_long_run_where_pairwise_takes_the_frequent_pair():
    words = {"abcd": 3, "zabc": 3, "cd": 20}
    assert merged(words, "backoff", 5) == {"abc": 6, "cd": 20, "d": 3, "z": 3}
    assert merged(words, "pairwise", 5) == {"ab": 6, "cd": 23, "c": 3, "z": 3}


@settings(max_examples=60)
@given(st.dictionaries(st.text("abc", max_size=12), st.integers(1, 9)), st.sampled_from(METHODS), st.integers(1, 9))
def test_every_letter_is_counted_once_and_no_run_is_too_long(words, method, least):
    def letters(counts):
        return Counter(letter for text, count in counts.items() for letter in text * count)

    used = merged(words, method, least, longest=4)
    assert letters(used) == letters(words)
    assert all(len(run) <= 4 for run in used)
