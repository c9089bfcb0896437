"""What one language needs: pieces for its own table, and a sample of its text for the pieces that all share."""

from itertools import islice
from typing import NamedTuple

from data.recipes.pieces.vocabulary import LETTERS, Sample, learn
from data.recipes.usage import BILLION, Usage

# The words that a table of one language has rows for, and as many rarer ones, which stand for all that it lacks.
_OWN_ROWS, _TAIL = 15_000, 16_000
_LEAST_UNKNOWN = 0.1 * BILLION
# In uses of one word of the tail.
_THRESHOLDS = (1.5, 2.5, 4.5, 9, 20, 60)
# About the frequency at which a word of one of 200 languages gets a row in a table of them all.
_ROW_RATE = 400_000
# Rarer words than this are thinned out, each one kept standing for its neighbours.
_QUANTUM = 120_000


class Needs(NamedTuple):
    pieces: dict[str, float]
    shared: list[Sample]  # the text that is left to pieces in a table of all languages
    common: list[str]  # the words that have rows there


def _runs(words: list[str]) -> list[str]:
    return [run for word in words for run in LETTERS.findall(word)]


def _tail(usage: Usage) -> list[str]:
    """Words like those that no list has: the rarer ones of the lists."""
    start = min(_OWN_ROWS, len(usage.rates) // 8)
    rare = list(islice(usage.rates, start, start + 3 * _TAIL))
    return _runs(rare[:: len(rare) // (_TAIL + 1) + 1])


def _own_pieces(usage: Usage, tail: list[str]) -> dict[str, float]:
    known = sum(10 ** (word.zipf / 10) for word in usage.words[:_OWN_ROWS])
    rate = max(BILLION - known, _LEAST_UNKNOWN) / len(tail)
    return learn([Sample(text, rate, rate) for text in tail], [rate * uses for uses in _THRESHOLDS])


def _shared(usage: Usage, tail: list[str]) -> list[Sample]:
    unlisted = max(0, BILLION - sum(usage.rates.values())) / len(tail)
    listed = ((word, rate / (1 + (rate / _ROW_RATE) ** 4), 0.0) for word, rate in usage.rates.items())
    samples, owed = list[Sample](), 0.0
    for word, rate, luck in (*listed, *((word, unlisted, unlisted) for word in tail)):
        if rate < _QUANTUM:
            if (owed := owed + rate) < _QUANTUM:
                continue
            owed -= _QUANTUM
            rate, luck = _QUANTUM, _QUANTUM - rate + luck
        samples += (Sample(run, rate, luck) for run in LETTERS.findall(word))
    return samples


def needs(usage: Usage) -> Needs:
    if not (tail := _tail(usage)):
        return Needs({}, [], [])
    common = [word.text.lower() for word in usage.words if usage.rates[usage.fold(word.text)] >= _ROW_RATE]
    return Needs(_own_pieces(usage, tail), _shared(usage, tail), [word for word in common if LETTERS.fullmatch(word)])
