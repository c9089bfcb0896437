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
_CELL = ("language", "inflection", "variant", "respelling")
# The steps of a marked token overlay what any other takes from its neighbours.
STEPS = tuple(f"mark{number + 1}" for number in range(sections.MAX_STEPS))
_NEIGHBOURS = ("before", "before2", "after", "prefix", "ending")


class Dimension(NamedTuple):
    """A bit field of the modifiers: `values[modifiers >> shift & (1 << bits) - 1]`. Some overlap: see `unpack`."""

    name: str
    shift: int
    bits: int
    values: tuple[str, ...]


def _dimension(name: str, shift: int, values: list[str]) -> Dimension:
    return Dimension(name, shift, (len(values) - 1).bit_length(), tuple(values))


def _step_names(marks: int) -> list[str]:
    placed = [f"{place} {number + 1}" for number in range(marks) for place in ("mark", "also mark")]
    return [NONE, *(f"skip {letters}" for letters in sections.SKIPS[1:]), *placed] if marks else [NONE]


class Schema:
    """`dimensions` are in the order in which a model should predict them."""

    def __init__(self, table: Table) -> None:
        self._table = table
        try:
            stored = json.loads(table["schema"].tobytes())
            respelling = _dimension("respelling", sections.CELL_SHIFT, [NONE, *stored.get("respellings", ())])
            variants = [str(n) for n in range(min(stored["variants"], 64))]
            variant = _dimension("variant", respelling.shift + respelling.bits, variants)
            inflection = _dimension("inflection", variant.shift + variant.bits, [NONE, *stored["inflections"][1:]])
            language = _dimension("language", inflection.shift + inflection.bits, [NONE, *stored["languages"][1:-1]])
            before, after = self._attachments("before"), self._attachments("after")
            prefixes, endings = table.margins()
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise table.damaged(error) from error
        profile = table.metadata["profile"]
        self.cell = (inflection, variant)
        self._mark_counts = np.count_nonzero(table["languages"]["marks"], axis=1)
        steps = _step_names(self._mark_counts.max(initial=0))
        used = [
            *[language] * (profile["markers"] or profile["share"] == "concept"),
            *[inflection] * (profile["share"] != "surface"),
            variant,
            respelling,
            *(
                _dimension(name, sections.CELL_SHIFT + shift, [str(n) for n in range(min(128, 0x110000 >> shift))])
                for name, shift in zip(CODE_POINT, (14, 7, 0), strict=True)
            ),
            _dimension("role", sections.FRAGMENT.bit_length() - 1, ["word", "fragment"][: 1 + table.rules.fragments]),
            _dimension("marked", sections.MARKED.bit_length() - 1, ["no", "yes"][: len(steps)]),
            *(_dimension(name, sections.STEP_SHIFT + sections.STEP_BITS * n, steps) for n, name in enumerate(STEPS)),
            _dimension("before", sections.BEFORE_SHIFT, before),
            _dimension("before2", sections.BEFORE2_SHIFT, before),
            _dimension("after", sections.AFTER_SHIFT, after),
            _dimension("prefix", sections.PREFIX_SHIFT, [NONE, *prefixes]),
            _dimension("ending", sections.ENDING_SHIFT, [NONE, *endings]),
            _dimension("space", 0, [NONE, "leading"]),
            _dimension("case", sections.CASE_SHIFT, list(sections.CASES[: sections.HEAD + (len(before) > 1)])),
            _dimension("composition", sections.DECOMPOSED.bit_length() - 1, ["composed", "decomposed"]),
        ]
        self.dimensions = tuple(dimension for dimension in used if dimension.bits)
        self._numbers = {dimension.name: number for number, dimension in enumerate(self.dimensions)}
        self._shifts = np.array([dimension.shift for dimension in self.dimensions])
        self._marked_bit = sections.MARKED * ("marked" in self._numbers)
        # By whether a token is a character with no row, and whether it is marked.
        self._masks = np.array(
            [[self._masks_without(*lower, *upper) for upper in (STEPS, _NEIGHBOURS)] for lower in (CODE_POINT, _CELL)]
        )

    def _masks_without(self, *overlaid: str) -> list[int]:
        return [0 if name in overlaid else (1 << bits) - 1 for name, _, bits, _ in self.dimensions]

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
        packed = np.asarray(modifiers, np.int64)
        bare, marked = (np.asarray(ids) == sections.CHAR_ROW) * 1, (packed & self._marked_bit != 0) * 1
        values: Numbers = packed[..., None] >> self._shifts & self._masks[bare, marked]
        return values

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
        if dimension.name in _CELL:
            self._allow_cells(mask, rows, earlier, number)
        elif dimension.name in CODE_POINT:
            mask[:, 0] = mask[bare] = True
        elif dimension.name in ("case", "composition"):
            self._allow_shapes(mask, rows, earlier, dimension)
        elif dimension.name == "role":
            mask[:, 0], mask[:, 1] = True, self._word_rows[rows]
        elif dimension.name == "marked":
            languages = self._table["forms"]["language"][self._forms(rows, earlier)]
            mask[:, 0], mask[:, 1] = True, ~self._controls[rows] & (self._mark_counts[languages] > 0)
        elif dimension.name in STEPS:
            mask[:, 0] = True
            if (marked := self._is_marked(earlier)).any():
                mask[marked] = self._allowed_steps(rows[marked], earlier[marked], number)
        else:
            takes = ~self._controls[rows] | bare
            if dimension.name in _NEIGHBOURS:
                takes &= ~self._is_marked(earlier)
            if dimension.name == "before2":
                takes &= earlier[:, self._numbers["before"]] > 0
            mask[:, 0], mask[:, 1:] = True, takes[:, None]
        if dimension.name == "language" and self._table.metadata["profile"]["markers"]:
            mask[rows == sections.SWITCH_ROW] = True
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
    def _word_rows(self) -> NDArray[np.bool_]:
        return np.isin(self._table["rows"]["kind"], sections.WORD_KINDS)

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
        mask[tokens, self._cells[forms] >> shift & (1 << bits) - 1] = mask[counts == 0, 0] = True

    def _forms(self, rows: Numbers, values: Numbers) -> Numbers:
        """The number of each token's form. A control has none, and gets any."""
        return np.searchsorted(self._cells[:-1], self._prefix(rows, values, len(self.dimensions)))

    def _is_marked(self, values: Numbers) -> NDArray[np.bool_]:
        if "marked" not in self._numbers:
            return np.zeros(values.shape[:-1], bool)
        return values[..., self._numbers["marked"]] > 0

    def _allowed_steps(self, rows: Numbers, values: Numbers, number: int) -> NDArray[np.bool_]:
        """A step leaves the marks inside the form, and only a mark can be followed by another on the same letter."""
        steps = np.arange(len(self.dimensions[number].values))
        marks, same_letter = np.divmod(steps - sections.FIRST_MARK, 2)
        places = steps >= sections.FIRST_MARK
        letters = np.where(places, 1 - same_letter, np.resize(sections.SKIPS, len(steps)))
        forms, taken = self._table["forms"][self._forms(rows, values)], values[:, self._numbers[STEPS[0]] : number]
        left = forms["length"] - letters[taken].sum(axis=1)
        last = taken[:, -1:] if taken.size else np.ones((len(rows), 1), int)
        mask = (letters + ~places <= left[:, None]) & (marks < self._mark_counts[forms["language"], None]) & (last > 0)
        mask &= ~(places & (letters == 0)) | places[last]
        mask[:, 0] = taken.size > 0
        return np.asarray(mask)

    def _allow_shapes(self, mask: NDArray[np.bool_], rows: Numbers, values: Numbers, dimension: Dimension) -> None:
        shapes = np.where(self._controls[rows], 1, self._table.sections["shapes"][self._forms(rows, values)])
        shapes[rows == sections.CHAR_ROW] |= sections.DECOMPOSES
        if dimension.name == "composition":
            mask[:, 0], mask[:, 1] = True, shapes & sections.DECOMPOSES
            return
        if "before" in self._numbers:
            shapes = np.where(values[:, self._numbers["before"]] > 0, sections.attached_cases(shapes), shapes)
        mask[:] = shapes[:, None] >> np.arange(mask.shape[1]) & 1
        mask[:, sections.HEAD :] &= values[:, self._numbers.get("before", 0), None] > 0
