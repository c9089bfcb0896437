"""Rows and tokens as people read them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode.encoder.schema import CODE_POINT, STEPS, Dimension, Schema
from lexicode.formats import sections
from lexicode.formats.records import CODE, KINDS, NO_LANGUAGE
from lexicode.formats.table import Table


class Token(NamedTuple):
    """`language` is a tag, or one of the classes `number`, `code` and `punctuation`; a control has none.

    The `kind` is `fragment` where a word's row only spells part of an unknown word, or a word of another language.
    """

    text: str
    start: int
    end: int
    row: int
    unit_id: int
    kind: str
    label: str
    language: str | None
    modifiers: dict[str, str]
    packed: int


class Row(NamedTuple):
    unit_id: int
    kind: str
    label: str
    language: str | None
    baked: dict[str, str]


class Spelling(NamedTuple):
    """One form of a row. Under a concept's row, `unit_id` is that of the word."""

    unit_id: int
    text: str
    language: str | None
    packed: int


def _names(dimensions: tuple[Dimension, ...], packed: int) -> dict[str, str]:
    return {name: values[packed >> shift & (1 << bits) - 1] for name, shift, bits, values in dimensions}


class Describer:
    def __init__(self, table: Table, schema: Schema) -> None:
        self._table, self._schema = table, schema
        self._tags: list[str] = table.metadata["languages"]
        self._own_names = {row: name for name, row in table.metadata["controls"].items()}
        self._bakes = table.metadata["profile"]["share"] == "surface"
        self._cell_mask = sections.cell_mask(table.rules)
        self._respelled = (1 << schema.cell[-1].shift) - 1  # the bits below the variant

    def row(self, number: int) -> Row:
        unit, _, baked, label, length, kind, language, _ = self._table["rows"][number].tolist()
        name = self._own_names.get(number) or self._table.text(label, length)
        cell = _names(self._schema.cell, baked) if self._bakes else {}
        return Row(unit, KINDS[kind], name, self._tags[language] if language else None, cell)

    def forms(self, number: int) -> list[Spelling]:
        first, stop = self._table["rows"]["first_form"][number : number + 2]
        own = self.row(number).language
        return [
            Spelling(unit, self._table.text(text, length), self._tags[language] if language else own, cell)
            for _, cell, unit, text, length, language, *_ in self._table["forms"][first:stop].tolist()
            if not cell & self._respelled
        ]

    def tokens(
        self, text: str, traced: NDArray[np.int32], modifiers: NDArray[np.int64], offsets: NDArray[np.int64]
    ) -> Iterator[Token]:
        rows: dict[int, Row] = {}
        names_of = cache(self._modifier_names)
        last = NO_LANGUAGE
        bounds = offsets.tolist()
        for marked, packed, start, end in zip(traced.tolist(), modifiers.tolist(), bounds, bounds[1:], strict=False):
            trace, number = divmod(marked, 1 << sections.TRACE_SHIFT)
            unit, kind, label, language, baked = rows.get(number) or rows.setdefault(number, self.row(number))
            bare = number == sections.CHAR_ROW
            names = names_of(bare, packed).copy()
            if names.get("variant", "0") == "0" or not baked:
                names |= baked
            if bare:
                unit, kind = (packed & self._cell_mask) >> sections.CELL_SHIFT, "character"
                label = chr(unit)
            if names.get("role") == "fragment":
                kind, label, language = "fragment", self._form_text(number, packed), None
            if kind == "concept" or (number == sections.SWITCH_ROW and "language" in names):
                language = names["language"]
            if number == sections.SWITCH_ROW and language:
                label = f"[{last.upper()}→{language.upper()}]"
            elif kind != "control" and (trace or not language):
                language = self._class(label) or (self._tags[trace - 1] if trace else last)
            elif language and language != CODE:
                last = language
            language = "code" if language == CODE else language
            yield Token(text[start:end], start, end, number, unit, kind, label, language, names, packed)
            if text[start:end].endswith("\n"):
                last = NO_LANGUAGE

    def _modifier_names(self, bare: bool, packed: int) -> dict[str, str]:
        values = self._schema.unpack(sections.CHAR_ROW * bare, packed).tolist()
        return {
            name: names[value]
            for (name, _, _, names), value in zip(self._schema.dimensions, values, strict=True)
            if name not in CODE_POINT and (value or name not in STEPS)
        }

    def _form_text(self, number: int, packed: int) -> str:
        first, stop = self._table["rows"]["first_form"][number : number + 2]
        forms = self._table["forms"][first:stop]
        form = forms[forms["cell"].searchsorted(packed & self._cell_mask)]
        return self._table.text(form["text"], form["length"])

    def _class(self, label: str) -> str | None:
        """The class of a piece that has no letter."""
        ranges = self._table["ranges"]
        groups = set(ranges["group"][np.searchsorted(ranges["first"], [*map(ord, label)], "right") - 1].tolist())
        if any(sections.LATIN <= group < sections.LINE_BREAK for group in groups) or groups <= {sections.INHERITS}:
            return None
        return "number" if sections.DIGIT in groups else "punctuation"
