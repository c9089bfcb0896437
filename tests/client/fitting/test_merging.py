from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicode.fitting.merging import BREAK, METHODS, PieceMerger


def merged(words, method, least, longest=6):
    """The letters and runs that spell `words`, a mapping to their counts, each with its number of uses."""
    text = "".join(f"{word} " for word in words)
    symbols = np.array([BREAK if letter == " " else ord(letter) for letter in text], np.int64)
    weights = np.array([count for word, count in words.items() for _ in f"{word} "], np.int64)
    merger = PieceMerger(symbols, weights, 128, longest)
    merger.merge(method, least)
    used = Counter({chr(letter): int(count) for letter, count in enumerate(merger.counts[:128])})
    for run, count in merger.runs():
        used["".join(map(chr, run))] += count
    return +used


@pytest.mark.parametrize("method", METHODS)
def test_a_shared_stem_becomes_one_run(method):
    words = {"walks": 2, "walky": 2, "xwalk": 2, "q": 9}
    assert merged(words, method, 5) == {"walk": 6, "s": 2, "y": 2, "x": 2, "q": 9}


def test_backoff_takes_the_long_run_where_pairwise_takes_the_frequent_pair():
    words = {"abcd": 3, "zabc": 3, "cd": 20}
    assert merged(words, "backoff", 5) == {"abc": 6, "cd": 20, "d": 3, "z": 3}
    assert merged(words, "pairwise", 5) == {"ab": 6, "cd": 23, "c": 3, "z": 3}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.dictionaries(st.text("abc", max_size=12), st.integers(1, 9)), st.sampled_from(METHODS), st.integers(1, 9))
def test_every_letter_is_counted_once_and_no_run_is_too_long(words, method, least):
    def letters(counts):
        return Counter(letter for text, count in counts.items() for letter in text * count)

    used = merged(words, method, least, longest=4)
    assert letters(used) == letters(words)
    assert all(len(run) <= 4 for run in used)
