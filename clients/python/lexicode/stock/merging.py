"""Going on with BPE: which neighbouring symbols to join next.

A round joins all pairs that are nearly as frequent as the first, exactly as an encoder would apply them in order.
So every merge has a place where it is used, and its token can be reached.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Weights = NDArray[np.float64]

BREAK = -1
# Where all pairs above a floor will be made anyway, their order matters less.
_ROUND, _ROUGH_ROUND = 0.85, 0.3
_NO_PAIR = 0
_NO_RANK = np.iinfo(np.int32).max


class BpeMerge(NamedTuple):
    left: int
    right: int


class Merger:
    """`symbols` index `spellings`, and every word ends with BREAK.

    Each place has `uses`, and a pair must have more of them than it has `objections`. A merge's token gets the next
    free number, and its spelling is appended to `spellings`.
    """

    def __init__(
        self,
        symbols: Numbers,
        uses: Weights,
        objections: Weights,
        spellings: list[bytes],
        may_join: Callable[[BpeMerge], bool],
    ) -> None:
        self.spellings = spellings
        self.merges: list[BpeMerge] = []
        self._may_join = may_join
        self._symbols, self._uses, self._objections = symbols.copy(), uses, objections
        # Pairs are numbered as they appear. `_pair_at` has the pair that starts at each place.
        self._pair_at = np.full(len(symbols), _NO_PAIR)
        self._lefts, self._rights = np.zeros(1, np.int64), np.zeros(1, np.int64)
        self._open = np.zeros(1, bool)
        self._number_pairs(np.arange(len(symbols) - 1))

    def merge(self, most: int, least_uses: float = 0, rights: NDArray[np.bool_] | None = None) -> int:
        """Make one round of up to `most` merges, and say how many were made. None are left when that is 0.

        `rights` says of each symbol whether it may be a pair's second.
        """
        counts = np.where(self._open, np.bincount(self._pair_at, self._uses, len(self._open)), 0.0)
        if rights is not None:
            counts *= rights[self._rights]
        near = _ROUGH_ROUND if least_uses else _ROUND
        chosen = self._choose(counts, most, least_uses, near)
        if not len(chosen):
            return 0
        chosen, places = self._place(chosen, counts, least_uses, near)
        self._join(chosen, places)
        return len(chosen)

    def _choose(self, counts: Weights, most: int, least_uses: float, near: float) -> Numbers:
        while (top := counts.max()) > least_uses:
            best = np.flatnonzero(counts >= max(top * near, least_uses))
            chosen: dict[bytes, int] = {}
            for pair in best[np.argsort(-counts[best], kind="stable")].tolist():
                merge = BpeMerge(int(self._lefts[pair]), int(self._rights[pair]))
                if not self._may_join(merge):
                    self._open[pair], counts[pair] = False, 0
                elif len(chosen) < most:
                    chosen.setdefault(self.spellings[merge.left] + self.spellings[merge.right], pair)
                else:
                    break
            if chosen:
                return np.array([*chosen.values()])
        return np.zeros(0, np.int64)

    def _place(self, chosen: Numbers, counts: Weights, least_uses: float, near: float) -> tuple[Numbers, Numbers]:
        """Where the pairs apply. One that loses much to an overlapping better pair waits for a later round."""
        least = max(counts[chosen[-1]] * near, least_uses)
        ranks = np.full(len(counts), _NO_RANK, np.int32)
        ranks[chosen] = np.arange(len(chosen))
        candidates = np.flatnonzero(ranks[self._pair_at] != _NO_RANK)
        while True:
            places = _apart(candidates, ranks[self._pair_at[candidates]])
            used = np.bincount(self._pair_at[places], self._uses[places], len(counts))
            keeps = used[chosen] >= least
            keeps[0] = True  # "aaa" overlaps itself, and no round would end without it
            if keeps.all():
                return chosen, places
            ranks[chosen[~keeps]] = _NO_RANK
            chosen, candidates = chosen[keeps], candidates[ranks[self._pair_at[candidates]] != _NO_RANK]

    def _join(self, chosen: Numbers, places: Numbers) -> None:
        tokens = np.zeros(len(self._open), np.int64)
        tokens[chosen] = len(self.spellings) + np.arange(len(chosen))
        for merge in map(BpeMerge, self._lefts[chosen].tolist(), self._rights[chosen].tolist()):
            self.merges.append(merge)
            self.spellings.append(self.spellings[merge.left] + self.spellings[merge.right])
        self._symbols[places] = tokens[self._pair_at[places]]
        keep = np.ones(len(self._symbols), bool)
        keep[places + 1] = False
        self._symbols, self._pair_at = self._symbols[keep], self._pair_at[keep]
        self._uses, self._objections = self._uses[keep], self._objections[keep]
        moved = places - np.arange(len(places))
        touched = np.zeros(len(self._symbols), bool)
        touched[moved] = touched[moved[moved > 0] - 1] = True
        self._number_pairs(np.flatnonzero(touched))

    def _number_pairs(self, places: Numbers) -> None:
        """These places start pairs that have not been seen. A pair never gains places later."""
        self._pair_at[places] = _NO_PAIR
        places = places[(self._symbols[places] != BREAK) & (self._symbols[places + 1] != BREAK)]
        pairs, which = np.unique(self._symbols[places] << 32 | self._symbols[places + 1], return_inverse=True)
        self._pair_at[places] = len(self._open) + which
        balance = np.bincount(which, self._uses[places] - self._objections[places], len(pairs))
        self._lefts = np.concatenate([self._lefts, pairs >> 32])
        self._rights = np.concatenate([self._rights, pairs & 0xFFFFFFFF])
        self._open = np.concatenate([self._open, balance > 0])


def _apart(places: Numbers, ranks: NDArray[np.int32]) -> Numbers:
    """Of pairs that overlap, the one of lower rank wins, then the earlier."""
    won = []
    while len(places):
        touching = np.diff(places) == 1
        best = np.ones(len(places), bool)
        best[:-1] &= ~(touching & (ranks[1:] < ranks[:-1]))
        best[1:] &= ~(touching & (ranks[1:] >= ranks[:-1]))
        won.append(places[best])
        settled = best.copy()
        settled[:-1] |= touching & best[1:]
        settled[1:] |= touching & best[:-1]
        places, ranks = places[~settled], ranks[~settled]
    return np.sort(np.concatenate(won))
