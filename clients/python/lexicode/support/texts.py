"""Millions of short texts as two arrays, since as many Python strings take ten times the time and memory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode import _native

ABSENT = -1

_UNMAPPED = np.empty(0, np.uint32)
_BLOCK = 1 << 16
_SIZE_SHIFT = np.uint64(32)


@dataclass(frozen=True)
class Texts:
    """Each span names a text in the pool of UTF-8: where it starts, with its size in the high 32 bits."""

    pool: NDArray[np.uint8]
    spans: NDArray[np.uint64]

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Texts":
        encoded = [string.encode(errors="surrogatepass") for string in strings]
        sizes = np.fromiter(map(len, encoded), np.uint64, len(encoded))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), sizes << _SIZE_SHIFT | sizes.cumsum() - sizes)

    @classmethod
    def columns(cls, lines: bytes, width: int) -> list["Texts"]:
        """The columns of lines of tab-separated fields, in which a backslash escapes itself, t, n and r."""
        pool = np.frombuffer(lines, np.uint8).copy()
        spans = np.empty(width * np.count_nonzero(pool == ord("\n")), np.uint64)
        if not _native.split_fields(pool, width, spans):
            raise ValueError(f"its lines do not have {width} fields")
        return [cls(pool, column) for column in spans.reshape(width, -1)]

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> "Texts":
        return Texts(self.pool, np.ascontiguousarray(self.spans[chosen]))

    def __add__(self, other: "Texts") -> "Texts":
        one, two = self.packed(), other.packed()
        spans = np.concatenate([one.spans, two.spans + np.uint64(len(one.pool))])
        return Texts(np.concatenate([one.pool, two.pool]), spans)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return (self.spans >> _SIZE_SHIFT).astype(np.int64)

    def packed(self) -> "Texts":
        """The same texts in a pool that holds them alone, in order."""
        return self.translated(_UNMAPPED)

    def translated(self, mapping: NDArray[np.uint32]) -> "Texts":
        """Each character as `mapping`, an array over all code points, gives it."""
        room = int(self.sizes.sum()) * (4 if len(mapping) else 1)
        pool, spans = np.empty(room, np.uint8), np.empty_like(self.spans)
        used = _native.text_copy(self, mapping, pool, spans)
        return Texts(pool[:used], spans)

    def strings(self) -> list[str]:
        packed = self.packed()
        ends = packed.sizes.cumsum()
        if not (packed.pool == 0).any():  # one split is three times as quick as a slice for each
            return str(np.insert(packed.pool, ends, 0).data, "utf-8").split("\0")[:-1]
        return [str(text.data, "utf-8") for text in np.split(packed.pool, ends[:-1])]

    def code_points(self) -> NDArray[np.uint32]:
        """The characters of all the texts, one text after another."""
        return np.frombuffer(str(self.packed().pool.data, "utf-8").encode("utf-32-le"), "<u4")

    def utf16(self) -> tuple[NDArray[np.uint16], NDArray[np.int64]]:
        """The code units of all the texts, and how many each text has."""
        if len(self) > _BLOCK:  # since the steps below take ten times the memory of the texts
            blocks = [self[at : at + _BLOCK].utf16() for at in range(0, len(self), _BLOCK)]
            return np.concatenate([units for units, _ in blocks]), np.concatenate([sizes for _, sizes in blocks])
        packed = self.packed()
        pool, ends = packed.pool, packed.sizes.cumsum()
        units_so_far = np.zeros(len(pool) + 1, np.int32)
        np.cumsum((pool & 0xC0 != 0x80).view(np.uint8) + (pool >= 0xF0), out=units_so_far[1:])
        units = np.frombuffer(str(pool.data, "utf-8").encode("utf-16-le"), "<u2")
        return units, np.diff(units_so_far[ends], prepend=0)

    def integers(self) -> NDArray[np.int64]:
        numbers = np.empty(len(self), np.int64)
        _native.text_integers(self, numbers)
        return numbers

    def firsts(self) -> NDArray[np.int32]:
        """For each text, the place of the first that equals it."""
        places = np.empty(len(self), np.int32)
        _native.text_firsts(self, places)
        return places

    def places_in(self, other: "Texts | Sequence[str]") -> NDArray[np.int32]:
        """For each text, the place of the first in `other` that equals it, or ABSENT."""
        places = np.empty(len(self), np.int32)
        _native.text_places(other if isinstance(other, Texts) else Texts.of(other), self, places)
        return places

    def equals(self, other: "Texts") -> NDArray[np.bool_]:
        """Whether each text is the one at its place in `other`."""
        same = np.empty(len(self), bool)
        _native.text_equal(self, other, same)
        return same
