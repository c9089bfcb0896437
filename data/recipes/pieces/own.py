"""The pieces that one language needs in its own table."""

from itertools import islice

from data.recipes.pieces.vocabulary import LETTERS, PieceSample, learn
from data.recipes.usage import BILLION, WordUsage

# The words that a table of one language has rows for, and as many rarer ones, which stand for all that it lacks.
_OWN_ROWS, _TAIL = 15_000, 16_000
_LEAST_UNKNOWN = 0.1 * BILLION
# In uses of one word of the tail.
_THRESHOLDS = (1.5, 2.5, 4.5, 9, 20, 60)


def _runs(words: list[str]) -> list[str]:
    return [run for word in words for run in LETTERS.findall(word)]


def _tail(usage: WordUsage) -> list[str]:
    """Words like those that no list has: the rarer ones of the lists."""
    start = min(_OWN_ROWS, len(usage.rates) // 8)
    rare = list(islice(usage.rates, start, start + 3 * _TAIL))
    return _runs(rare[:: len(rare) // (_TAIL + 1) + 1])


def pieces(usage: WordUsage) -> dict[str, float]:
    if not (tail := _tail(usage)):
        return {}
    known = sum(10 ** (word.zipf / 10) for word in usage.words[:_OWN_ROWS])
    rate = max(BILLION - known, _LEAST_UNKNOWN) / len(tail)
    return learn([PieceSample(text, rate, rate) for text in tail], [rate * uses for uses in _THRESHOLDS])
