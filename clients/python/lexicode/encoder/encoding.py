"""What encoding returns."""

from collections.abc import Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

from lexicode.formats.sections import CELL_SHIFT, CHAR_ROW
from lexicode.formats.table import Table


class Encoding:
    """The tokens of one text: a row and packed modifiers each."""

    __slots__ = ("_table", "ids", "modifiers")

    def __init__(self, ids: NDArray[np.int32], modifiers: NDArray[np.int64], table: Table) -> None:
        self.ids = ids
        self.modifiers = modifiers
        self._table = table

    @property
    def unit_ids(self) -> NDArray[np.int32]:
        """Global ids, which do not depend on the table."""
        units = self._table["rows"]["unit"].take(self.ids, mode="clip")
        return np.where(self.ids == CHAR_ROW, self.modifiers >> CELL_SHIFT & 0x1FFFFF, units).astype(np.int32)

    @property
    def digest(self) -> str:
        """Of the table that made it."""
        return self._table.digest

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"Encoding(ids={self.ids!r}, modifiers={self.modifiers!r})"


class Batch(Sequence[Encoding]):
    """The encodings of many texts. They are views of two flat arrays, cut at `bounds`."""

    def __init__(
        self, ids: NDArray[np.int32], modifiers: NDArray[np.int64], bounds: NDArray[np.int64], table: Table
    ) -> None:
        self.ids, self.modifiers, self.bounds, self._table = ids, modifiers, bounds, table

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @overload
    def __getitem__(self, index: int) -> Encoding: ...
    @overload
    def __getitem__(self, index: slice) -> list[Encoding]: ...
    def __getitem__(self, index: int | slice) -> Encoding | list[Encoding]:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        tokens = slice(self.bounds[place], self.bounds[place + 1])
        return Encoding(self.ids[tokens], self.modifiers[tokens], self._table)
