"""The rows that a table could have, while it is being decided which spellings each has and what each is worth."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.links import targets_by_unit
from lexicode.compiler.savings import savings
from lexicode.support.arrays import Mask, Numbers
from lexicode.support.texts import ABSENT
from lexicode.words.listing import MORPHEME, line_of_descent


class Rows:
    """A row is numbered as its unit. Where each spelling has its own, those follow, numbered as the spellings."""

    def __init__(self, lexicon: Lexicon, surface: bool, shared: Numbers | None) -> None:
        """`shared` gives, for each unit, the one whose row it takes."""
        self._lexicon, self._surface, self._shared = lexicon, surface, shared
        size = len(lexicon.units) + surface * len(lexicon.spellings)
        self.worth: Numbers = np.zeros(size, np.int64)
        self._rough_worth = np.zeros(size, np.float32)
        self.exists = np.zeros(size, bool)
        self._members: list[Numbers] = []  # the spellings that have a row, in the order in which they joined
        self._joined = np.zeros(len(lexicon.spellings), bool)

    def of(self, spellings: Numbers) -> Numbers:
        lexicon = self._lexicon
        units: Numbers = lexicon.spellings["unit"][spellings]
        if self._surface:
            return np.where(lexicon.units["kind"][units] == MORPHEME, units, len(lexicon.units) + spellings)
        return units if self._shared is None else self._shared[units]

    def units(self, rows: Numbers) -> Numbers:
        spellings = rows - len(self._lexicon.units)
        return np.where(spellings < 0, rows, self._lexicon.spellings["unit"][spellings.clip(0)])

    def members(self, rows: Numbers) -> Numbers:
        """The spellings of some rows, in the order in which they joined."""
        chosen = np.zeros(len(self.worth), bool)
        chosen[rows] = True
        return np.concatenate([joined[chosen[self.of(joined)]] for joined in self._members])

    def members_of_units(self, units: Mask) -> Numbers:
        return np.concatenate([joined[units[self._lexicon.spellings["unit"][joined]]] for joined in self._members])

    def by_id(self, ids: Iterable[int]) -> dict[int, list[int]]:
        """The rows of each unit and, if it is deprecated, of its successors."""
        lexicon = self._lexicon
        lines = lines_of_descent(lexicon, ids)
        units = lexicon.by_id.find(np.fromiter(set().union(*lines.values()), int))
        units = units[units != ABSENT]
        if self._surface:
            rows = np.flatnonzero(self.exists)
            rows = rows[np.isin(self.units(rows), units)]
            units = self.units(rows)
        else:
            rows = units if self._shared is None else self._shared[units]
        found = defaultdict(list)
        for unit_id, row in np.stack([lexicon.units["id"][units], rows], axis=1)[self.exists[rows]].tolist():
            found[unit_id].append(row)
        return {unit_id: [row for each in line for row in found[each]] for unit_id, line in lines.items()}

    def join(self, spellings: Numbers) -> None:
        """Give each spelling, of which none is named twice, its place in a row."""
        self._members.append(spellings[~self._joined[spellings]])
        self._joined[spellings] = self.exists[self.of(spellings)] = True

    def credit(self, rows: Numbers, uses: Numbers, saved: Numbers | int = 1) -> None:
        np.add.at(self._rough_worth, rows, uses.astype(np.float32) * np.float32(saved))
        if self._rough_worth[rows].max(initial=0) > 2.0**62:
            # Only extreme weights outgrow 64 bits. Python's integers are slow, but keep the order of the rows exact.
            self.worth = self.worth.astype(object, copy=False)
        np.add.at(self.worth, rows, uses.astype(self.worth.dtype) * np.asarray(saved, self.worth.dtype))

    def credit_savings(self, rows: Numbers, spellings: Numbers) -> None:
        """Credit each row with what a spelling saves in all its uses."""
        self.credit(rows, self._lexicon.spellings["uses"][spellings], savings(self._lexicon, spellings))

    def add(self, spellings: Numbers) -> None:
        self.join(spellings)
        self.credit_savings(self.of(spellings), spellings)


def lines_of_descent(lexicon: Lexicon, ids: Iterable[int]) -> dict[int, list[int]]:
    successors = targets_by_unit(lexicon.links["successor"])
    return {unit_id: line_of_descent(unit_id, successors) for unit_id in ids}
