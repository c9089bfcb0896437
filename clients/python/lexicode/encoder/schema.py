"""A table's modifier dimensions, and which of their values are valid for a row."""

import json
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexicode.errors import DecodeError
from lexicode.formats import sections
from lexicode.formats.records import KINDS
from lexicode.formats.table import Table

Numbers = NDArray[np.int64]

NONE = "none"
# These overlay the cell, which a character without a row does not have.
CODE_POINT = ("code_point_high", "code_point_middle", "code_point_low")
_CELL = ("language", "inflection", "variant")


class Dimension(NamedTuple):
    """A bit field of the modifiers: `values[modifiers >> shift & (1 << bits) - 1]`."""

    name: str
    shift: int
    bits: int
    values: tuple[str, ...]


def _dimension(name: str, shift: int, values: list[str]) -> Dimension:
    return Dimension(name, shift, (len(values) - 1).bit_length(), tuple(values))


class Schema:
    """`dimensions` are in the order in which a model should predict them."""

    def __init__(self, table: Table) -> None:
        self._table = table
        try:
            stored = json.loads(table["schema"].tobytes())
            variant = _dimension("variant", sections.CELL_SHIFT, [str(n) for n in range(min(stored["variants"], 64))])
            inflection = _dimension("inflection", variant.shift + variant.bits, [NONE, *stored["inflections"][1:]])
            language = _dimension("language", inflection.shift + inflection.bits, [NONE, *stored["languages"][1:-1]])
            before, after = self._attachments("before"), self._attachments("after")
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise table.damaged(error) from error
        profile = table.metadata["profile"]
        self.cell = (inflection, variant)
        used = [
            *[language] * (profile["markers"] or profile["share"] == "concept"),
            *[inflection] * (profile["share"] != "surface"),
            variant,
            *(
                _dimension(name, sections.CELL_SHIFT + shift, [str(n) for n in range(min(128, 0x110000 >> shift))])
                for name, shift in zip(CODE_POINT, (14, 7, 0), strict=True)
            ),
            _dimension("before", sections.BEFORE_SHIFT, before),
            _dimension("before2", sections.BEFORE2_SHIFT, before),
            _dimension("after", sections.AFTER_SHIFT, after),
            _dimension("space", 0, [NONE, "leading"]),
            _dimension("case", sections.CASE_SHIFT, list(sections.CASES[: sections.HEAD + (len(before) > 1)])),
            _dimension("composition", sections.DECOMPOSED.bit_length() - 1, ["composed", "decomposed"]),
        ]
        self.dimensions = tuple(dimension for dimension in used if dimension.bits)
        self._numbers = {dimension.name: number for number, dimension in enumerate(self.dimensions)}
        self._shifts = np.array([dimension.shift for dimension in self.dimensions])
        self._masks = np.array([(1 << dimension.bits) - 1 for dimension in self.dimensions])

    def _attachments(self, slot: str) -> list[str]:
        """Named by their text; where languages spell one alike, the later ones have their language added."""
        names = {NONE: None}
        for number, spaced in self._table[slot].tolist():
            form = self._table["forms"][number]
            text, gap = self._table.text(form["text"], form["length"]), " " * bool(spaced)
            name = text + gap if slot == "before" else gap + text
            names[f"{name}({self._table.metadata['languages'][form['language']]})" if name in names else name] = None
        return list(names)

    def unpack(self, ids: ArrayLike, modifiers: ArrayLike) -> Numbers:
        """The number of each dimension's value, on a last axis; 0 where a dimension does not apply to the row."""
        values: Numbers = np.asarray(modifiers, np.int64)[..., None] >> self._shifts & self._masks
        bare = (np.asarray(ids) == sections.CHAR_ROW)[..., None]
        names = [dimension.name for dimension in self.dimensions]
        return np.where(np.where(bare, np.isin(names, _CELL), np.isin(names, CODE_POINT)), 0, values)

    def pack(self, values: ArrayLike) -> Numbers:
        packed: Numbers = np.bitwise_or.reduce(np.asarray(values, np.int64) << self._shifts, axis=-1)
        return packed

    def allowed(self, ids: ArrayLike, values: ArrayLike, number: int) -> NDArray[np.bool_]:
        """Which values of one dimension are valid, given each row and its values of the dimensions before."""
        rows, earlier = np.asarray(ids, np.int64), np.asarray(values, np.int64)
        if rows.size and not 0 <= rows.min() <= rows.max() < len(self._controls):
            raise DecodeError(f"rows must be from 0 to {len(self._controls) - 1:,}; use the table that made them")
        dimension = self.dimensions[number]
        mask = np.zeros((len(rows), len(dimension.values)), bool)
        bare = rows == sections.CHAR_ROW
        control = self._controls[rows] & ~bare
        if dimension.name in _CELL:
            self._allow_cells(mask, rows, earlier, number)
        elif dimension.name in CODE_POINT:
            mask[bare] = True
        elif dimension.name in ("case", "composition"):
            self._allow_shapes(mask, rows, earlier, dimension)
        else:
            mask[~control] = True
            if dimension.name == "before2":
                mask[earlier[:, self._numbers["before"]] == 0, 1:] = False
        if dimension.name == "language" and self._table.metadata["profile"]["markers"]:
            mask[rows == sections.SWITCH_ROW] = True
        mask[~mask.any(axis=1), 0] = True
        return mask

    def nearest(self, ids: ArrayLike, modifiers: ArrayLike) -> Numbers:
        """Keep each value that is valid after the ones before it, and give the others the first that is."""
        values = self.unpack(ids, modifiers)
        for number, dimension in enumerate(self.dimensions):
            mask, given = self.allowed(ids, values, number), values[:, number]
            valid = (given < len(dimension.values)) & mask[np.arange(len(given)), given % len(dimension.values)]
            values[:, number] = np.where(valid, given, mask.argmax(axis=1))
        return self.pack(values)

    @cached_property
    def _controls(self) -> NDArray[np.bool_]:
        controls: NDArray[np.bool_] = self._table["rows"]["kind"][:-1] == KINDS.index("control")
        return controls

    @cached_property
    def _cells(self) -> Numbers:
        """The row and cell of every form as one number, which are sorted."""
        forms = self._table["forms"]
        return np.asarray(forms["row"].astype(np.int64) << 32 | forms["cell"])

    def _prefix(self, rows: Numbers, values: Numbers, stop: int) -> Numbers:
        prefix = rows << 32
        for number, dimension in enumerate(self.dimensions[:stop]):
            if dimension.name in _CELL:
                prefix |= values[:, number] << dimension.shift
        return prefix

    def _allow_cells(self, mask: NDArray[np.bool_], rows: Numbers, values: Numbers, number: int) -> None:
        _, shift, bits, _ = self.dimensions[number]
        prefix = self._prefix(rows, values, number)
        first = np.searchsorted(self._cells, prefix)
        counts = np.searchsorted(self._cells, prefix + (1 << shift + bits)) - first
        tokens = np.repeat(np.arange(len(rows)), counts)
        forms = np.arange(len(tokens)) + np.repeat(first - counts.cumsum() + counts, counts)
        mask[tokens, self._cells[forms] >> shift & (1 << bits) - 1] = True

    def _allow_shapes(self, mask: NDArray[np.bool_], rows: Numbers, values: Numbers, dimension: Dimension) -> None:
        forms = np.searchsorted(self._cells, self._prefix(rows, values, len(self.dimensions)))
        shapes = np.where(self._controls[rows], 1, self._table.sections["shapes"][forms])
        shapes[rows == sections.CHAR_ROW] |= sections.DECOMPOSES
        if dimension.name == "composition":
            mask[:, 0], mask[:, 1] = True, shapes & sections.DECOMPOSES
            return
        if "before" in self._numbers:
            shapes = np.where(values[:, self._numbers["before"]] > 0, sections.attached_cases(shapes), shapes)
        mask[:] = shapes[:, None] >> np.arange(mask.shape[1]) & 1
        mask[:, sections.HEAD :] &= values[:, self._numbers.get("before", 0), None] > 0
