"""Finding the runs of symbols that are worth a row: words into phrases, or clusters into pieces.

Both methods work in rounds over one array, each round joining many runs at once.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

BREAK = -1
METHODS = ("pairwise", "backoff")

# A pairwise round takes the pairs at least this fraction as frequent as the first, which is close to one at a time.
_ROUND = 0.7
_MOST_ROUNDS = 80
_OVERLAP_PASSES = 4
_SPREAD = np.uint64(0x9E3779B97F4A7C15)

Numbers = NDArray[np.int64]


class PieceMerger:
    """`symbols` are below `alphabet`, with BREAK where no run may pass. Each place counts `weights` times."""

    def __init__(self, symbols: Numbers, weights: Numbers, alphabet: int, longest: int) -> None:
        self._symbols, self._weights, self._alphabet, self._longest = symbols, weights, alphabet, longest
        self._runs: list[tuple[int, ...]] = []
        self._widths = np.ones(alphabet, np.int64)
        # How often each symbol stands by itself, in no longer run.
        self.counts = _total(symbols[symbols != BREAK], weights[symbols != BREAK], alphabet)

    def merge(self, method: str, least: int) -> None:
        """Join runs that occur at least `least` times."""
        if method == "backoff":
            for length in range(self._longest, 1, -1):
                self._round(length, least, 0)
        else:
            for _ in range(_MOST_ROUNDS):
                if not self._round(2, least, _ROUND):
                    break

    def runs(self) -> Iterator[tuple[tuple[int, ...], int]]:
        """Each run in the first symbols, with the number of times that it is used."""
        return zip(self._runs, self.counts[self._alphabet :].tolist(), strict=True)

    def _round(self, length: int, least: int, share: float) -> bool:
        places, kinds, counts = self._windows(length)
        if not len(counts) or counts.max() < least:
            return False
        frequent = counts[kinds] >= max(least, share * counts.max())
        alive = places[counts[kinds] >= least]
        places, kinds = self._apart(places[frequent], kinds[frequent], counts, length)
        used = _total(kinds, self._weights[places], len(counts))
        # Losing some places to a neighbour may leave a run too rare, but the first must go or no round would end.
        kept = used[kinds] >= min(least, used.max())
        places, kinds = places[kept], kinds[kept]
        new, first, numbers = np.unique(kinds, return_index=True, return_inverse=True)
        parts = self._symbols[places[first, None] + np.arange(length)]
        self._symbols[places] = len(self.counts) + numbers
        np.subtract.at(self.counts, parts, used[new, None])
        self.counts = np.concatenate([self.counts, used[new]])
        self._widths = np.concatenate([self._widths, self._widths[parts].sum(axis=1)])
        self._runs += [sum(map(self._spelling, run), ()) for run in parts.tolist()]
        self._shrink(places, length, alive)
        return True

    def _windows(self, length: int) -> tuple[Numbers, Numbers, Numbers]:
        """Where a run of this length may start, which distinct run it is, and each one's count."""
        end = max(0, len(self._symbols) - length + 1)
        widths = np.append(self._widths, self._longest)[self._symbols]
        places = np.flatnonzero(sum(widths[at : at + end] for at in range(length)) <= self._longest)
        keys = np.zeros(len(places), np.uint64)
        for at in range(length):
            keys = (keys ^ keys >> np.uint64(32) ^ self._symbols[places + at].view(np.uint64)) * _SPREAD
        distinct, kinds = np.unique(keys, return_inverse=True)
        return places, kinds, _total(kinds, self._weights[places], len(distinct))

    def _apart(self, places: Numbers, kinds: Numbers, counts: Numbers, length: int) -> tuple[Numbers, Numbers]:
        """Of windows that overlap, keep the more frequent, then the earlier."""
        chosen, taken = np.zeros(len(places), bool), np.zeros(len(self._symbols), bool)
        left = np.arange(len(places))
        for _ in range(_OVERLAP_PASSES):
            at, count, best = places[left], counts[kinds[left]], np.ones(len(left), bool)
            for step in range(1, length):
                near = at[step:] - at[:-step] < length
                best[:-step] &= ~(near & (count[step:] > count[:-step]))
                best[step:] &= ~(near & (count[step:] <= count[:-step]))
            chosen[left[best]] = True
            for step in range(length):
                taken[at[best] + step] = True
            left = left[~(taken[at] | taken[at + length - 1])]
        return places[chosen], kinds[chosen]

    def _shrink(self, places: Numbers, length: int, alive: Numbers) -> None:
        """Drop the joined runs' tails and, after a round of pairs, what is in no frequent pair and never will be."""
        keep = np.ones(len(self._symbols), bool)
        for step in range(1, length):
            keep[places + step] = False
        if length == 2:
            dead = np.ones(len(self._symbols), bool)
            dead[alive] = dead[alive + 1] = False
            self._symbols[dead] = BREAK
            keep[1:] &= ~(dead[1:] & dead[:-1])
        self._symbols, self._weights = self._symbols[keep], self._weights[keep]

    def _spelling(self, symbol: int) -> tuple[int, ...]:
        return (symbol,) if symbol < self._alphabet else self._runs[symbol - self._alphabet]


def _total(kinds: Numbers, weights: Numbers, size: int) -> Numbers:
    return np.bincount(kinds, weights, size).astype(np.int64)
