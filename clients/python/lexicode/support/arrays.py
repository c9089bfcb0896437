"""Steps on arrays that numpy has no one name for."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lexicode.support.texts import ABSENT

Records = NDArray[Any]  # with named fields
Numbers = NDArray[Any]
Mask = NDArray[np.bool_]


class Growing:
    """An array that is added to. Room that is never used costs no memory, so `room` may be generous."""

    def __init__(self, dtype: DTypeLike, room: int) -> None:
        self._room, self.size = np.empty(room, dtype), 0

    @property
    def items(self) -> NDArray[Any]:
        return self._room[: self.size]

    def extend(self, items: NDArray[Any]) -> Numbers:
        """Returns the places of the new items."""
        return np.arange(self.append(items), self.size, dtype=np.int32)

    def append(self, items: NDArray[Any]) -> int:
        """Returns the place of the first new item."""
        start, stop = self.size, self.size + len(items)
        if stop > len(self._room):
            held, self._room = self.items, np.empty(2 * stop, self._room.dtype)
            self._room[:start] = held
        # As bytes, since numpy copies records a field at a time.
        self._room[start:stop].view(np.uint8)[:], self.size = items.view(np.uint8), stop
        return start


class Places:
    """Finds where numbers stand in an array."""

    def __init__(self, numbers: Numbers) -> None:
        self._order = np.argsort(numbers, kind="stable").astype(np.int32)
        self._sorted = numbers[self._order]

    def find(self, wanted: Numbers) -> Numbers:
        """ABSENT for one that is not there."""
        if not len(self._sorted):
            return np.full(len(wanted), ABSENT)
        at = np.searchsorted(self._sorted, wanted.astype(self._sorted.dtype)).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[at] == wanted, self._order[at], ABSENT)

    def of(self, wanted: Numbers) -> Numbers:
        places = self.find(wanted)
        if len(missing := wanted[places == ABSENT]):
            raise KeyError(int(missing[0]))
        return places


def records(dtype: np.dtype[Any], count: int, **fields: Any) -> Records:
    """Fields that are not given are 0."""
    made = np.zeros(count, dtype)
    for name, values in fields.items():
        made[name] = values
    return made


def opens_run(values: Numbers) -> Mask:
    """Whether each value differs from the one before it."""
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return opens


def best_of_each(groups: Numbers, *keys: Numbers) -> Numbers:
    """The place of the item that comes first in each group: by the lowest of each key in turn, then by its place."""
    order = np.lexsort((*reversed(keys), groups))
    return order[opens_run(groups[order])]


def in_order_of_appearance(values: Numbers) -> Numbers:
    """The different values, which are small and not negative."""
    first = np.full(int(values.max(initial=0)) + 1, len(values), np.int32)
    np.minimum.at(first, values, np.arange(len(values), dtype=np.int32))
    return values[np.sort(first[first < len(values)])]
