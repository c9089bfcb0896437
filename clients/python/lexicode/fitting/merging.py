"""The BPE builder of `fit`, `adapt` and `export`: which neighbouring symbols to join next.

A round joins all runs that are nearly as frequent as the first, exactly as an encoder would apply them in order.
So every merge has a place where it is used, and its token can be reached.
"""

import sys
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Amounts = NDArray[np.float64]
SymbolRun = tuple[int, ...]
_Spelling = TypeVar("_Spelling", bytes, SymbolRun)

BREAK = -1
_NO_RUN = 0
_NO_RANK = np.iinfo(np.int32).max


class Merger(Generic[_Spelling]):
    """`symbols` index `spellings`, and every word ends with BREAK. Runs of `length` symbols are joined.

    Each place has `uses`, and a run must have more of them than it has `objections`. A merge's token gets the next
    free number, and its spelling is appended to `spellings`.
    """

    def __init__(
        self,
        symbols: Numbers,
        uses: Amounts,
        spellings: list[_Spelling],
        may_join: Callable[[SymbolRun, _Spelling], bool],
        objections: Amounts | None = None,
        length: int = 2,
    ) -> None:
        self.spellings: list[_Spelling] = spellings
        self.merges: list[SymbolRun] = []
        self._may_join: Callable[[SymbolRun, _Spelling], bool] = may_join
        self._symbols, self._uses, self._objections = symbols.copy(), uses, objections
        self.look_for(length)

    def look_for(self, length: int) -> None:
        """From now on, join runs of this many symbols."""
        # Runs are numbered as they appear, and `runs` has a row for each. `_run_at` has the one that starts at a place.
        self.runs: Numbers = np.zeros((1, length), np.int64)
        self._run_at = np.full(len(self._symbols), _NO_RUN)
        self._open = np.zeros(1, bool)
        self._number_runs(np.arange(len(self._symbols)))

    def run_uses(self) -> Amounts:
        return np.bincount(self._run_at, self._uses, len(self.runs)).astype(np.float64)

    def symbol_uses(self) -> Amounts:
        """How often each symbol stands by itself, in no longer token."""
        return np.bincount(self._symbols - BREAK, self._uses, len(self.spellings) + 1)[1:].astype(np.float64)

    def merge(self, near: float, most: int = sys.maxsize, least: float = 0, appeal: Amounts | float = 1) -> int:
        """Make one round of up to `most` merges, and say how many were made. None are left when that is 0.

        A run's score is its uses times its `appeal`. It must reach `least`, and the share `near` of the best score.
        """
        factors = self._open * appeal
        scores = self.run_uses() * factors
        chosen = self._choose(scores, near, most, least)
        if len(chosen):
            chosen, places = self._place(chosen, factors, max(scores[chosen[-1]] * near, least))
            self._join(chosen, places)
        return len(chosen)

    def _spelled(self, run: SymbolRun) -> _Spelling:
        spelling: _Spelling = reduce(add, map(self.spellings.__getitem__, run))
        return spelling

    def _choose(self, scores: Amounts, near: float, most: int, least: float) -> Numbers:
        chosen: dict[_Spelling, int] = {}
        while not chosen and (top := scores.max()) >= least and top > 0:
            best = np.flatnonzero(scores >= max(top * near, least))
            best = best[np.argsort(-scores[best], kind="stable")]
            for number, run in zip(best.tolist(), map(tuple, self.runs[best].tolist()), strict=True):
                if not self._may_join(run, spelling := self._spelled(run)):
                    self._open[number], scores[number] = False, 0
                elif len(chosen) < most:
                    chosen.setdefault(spelling, number)
                else:
                    break
        return np.array([*chosen.values()], np.int64)

    def _place(self, chosen: Numbers, factors: Amounts, least: float) -> tuple[Numbers, Numbers]:
        """Where the runs apply. One that loses much to an overlapping better run waits for a later round."""
        ranks = np.full(len(self.runs), _NO_RANK, np.int32)
        ranks[chosen] = np.arange(len(chosen))
        candidates = np.flatnonzero(ranks[self._run_at] != _NO_RANK)
        while True:
            places = _apart(candidates, ranks[self._run_at[candidates]], self.runs.shape[1])
            used = np.bincount(self._run_at[places], self._uses[places], len(self.runs))
            keeps = (used * factors)[chosen] >= least
            keeps[0] = True  # "aaa" overlaps itself, and no round would end without it
            if keeps.all():
                return chosen, places
            ranks[chosen[~keeps]] = _NO_RANK
            chosen, candidates = chosen[keeps], candidates[ranks[self._run_at[candidates]] != _NO_RANK]

    def _join(self, chosen: Numbers, places: Numbers) -> None:
        tokens = np.zeros(len(self.runs), np.int64)
        tokens[chosen] = len(self.spellings) + np.arange(len(chosen))
        for run in map(tuple, self.runs[chosen].tolist()):
            self.merges.append(run)
            self.spellings.append(self._spelled(run))
        self._symbols[places] = tokens[self._run_at[places]]
        steps = np.arange(self.runs.shape[1])
        keep = np.ones(len(self._symbols), bool)
        keep[places[:, None] + steps[1:]] = False
        self._symbols, self._run_at, self._uses = self._symbols[keep], self._run_at[keep], self._uses[keep]
        self._objections = None if self._objections is None else self._objections[keep]
        moved = places - steps[-1] * np.arange(len(places))
        touched = np.zeros(len(self._symbols), bool)
        touched[(moved[:, None] - steps).clip(0)] = True
        self._number_runs(np.flatnonzero(touched))

    def _number_runs(self, places: Numbers) -> None:
        """These places start runs that have not been seen. A run never gains places later."""
        self._run_at[places] = _NO_RUN
        steps = np.arange(self.runs.shape[1])
        for step in steps:
            places = places[self._symbols[places + step] != BREAK]
        which = self._symbols[places]
        for step in steps[1:]:
            distinct, which = np.unique(which << 32 | self._symbols[places + step], return_inverse=True)
        starts = np.zeros(len(distinct), np.int64)
        starts[which] = places
        self._run_at[places] = len(self.runs) + which
        balance = self._uses[places] - (0 if self._objections is None else self._objections[places])
        self.runs = np.concatenate([self.runs, self._symbols[starts[:, None] + steps]])
        self._open = np.concatenate([self._open, np.bincount(which, balance, len(distinct)) > 0])


def _apart(places: Numbers, ranks: NDArray[np.int32], length: int) -> Numbers:
    """Of runs that overlap, the one of lower rank wins, then the earlier."""
    overlaps = np.diff(places) < length
    contested = np.flatnonzero(np.append(overlaps, False) | np.append(False, overlaps))
    contested = contested[np.argsort(ranks[contested], kind="stable")]
    won, taken, filled = np.ones(len(places), bool), bytearray(int(places[-1]) + length), b"\1" * length
    for number, place in zip(contested.tolist(), places[contested].tolist(), strict=True):
        if taken[place] or taken[place + length - 1]:
            won[number] = False
        else:
            taken[place : place + length] = filled
    return places[won]
