"""The release's Unicode data, reduced to what encoding asks of a character."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode import _native
from lexicode.formats import sections
from lexicode.formats.records import Characters, Mapping
from lexicode.formats.release import Release
from lexicode.support.arrays import Records, best_of_each, records
from lexicode.support.texts import Texts
from lexicode.words.casing import Casing
from lexicode.words.variants import UNSPACED_SCRIPTS

_WRITTEN_WITH = {"Hira": "Hani", "Kana": "Hani"}
_JOINERS = (0x200C, 0x200D)
_VIRAMA_CLASS = 9

# What choosing rows asks of a text. `digits` is its longest run of ASCII digits. Counts stop at 255.
SHAPE = np.dtype([(name, "u1") for name in ("length", "spaces", "digits", "marks")])
UNSPACED = 1  # It is all in scripts that are written without spaces.
MIXED = 2  # It has characters of several groups: `(self`.
CLUSTER = 4  # All but its first character are marks, or consonants of a conjunct.
DENSE = 8  # It starts past the Latin and Cyrillic blocks, where a letter carries more.
# No encoder matches a text that opens with one space, nor does encoder 1 one that goes on after a line feed or ". ",
# nor encoder 2 one with a line end, or with a later run of marks that starts with a dot: `etc.,`.
BROKEN_IN_1, BROKEN_IN_2 = 16, 32
SCORED = 64  # An underscore touches a letter.
FINAL_DOT = 128  # It ends with its only dot.


class Unicode:
    def __init__(self, release: Release) -> None:
        assigned = release.read(Characters)
        scripts = sorted({_WRITTEN_WITH.get(span.script, span.script) for span in assigned} - {"Latn", "Zinh", "Zyyy"})
        self._groups = {script: group for group, script in enumerate(["Latn", *scripts], sections.LATIN)}
        self.groups = np.full(0x110000, sections.SYMBOL, np.uint8)
        self._traits = np.zeros(0x110000, np.uint8)
        for span in assigned:
            points = slice(span.first, span.last + 1)
            self.groups[points], self._traits[points] = self._group(span), _traits(span)
        self.groups[list(_JOINERS)] = sections.INHERITS
        self.groups[ord("\t")] = sections.BLANK

        self._casings = Casing.of(release).mappings
        self._lower = {letter: lower for letter, lower, _ in self._casings}
        self._upper = {letter: upper for letter, _, upper in self._casings}
        self._lowering = np.arange(0x110000, dtype=np.uint32)
        self._lowering[list(self._lower)] = list(self._lower.values())
        for point, lower in self._lower.items():
            if lower != point and self._upper.get(lower) == point:
                self._traits[point] |= sections.CAPITAL
            elif lower == point != self._upper[point]:
                self._traits[point] |= sections.SMALL
        listed = [(m.base, m.mark, m.character) for m in sorted(release.read(Mapping)) if m.base and m.mark]
        composites = np.concatenate([_hangul(), np.array(listed, sections.MEANING["composites"])])
        self._composites = composites[best_of_each(composites["base"].astype(np.int64) << 32 | composites["mark"])]
        unspaced = np.zeros(256, np.uint32)
        unspaced[[self._groups[script] for script in UNSPACED_SCRIPTS & self._groups.keys()]] = 1 << 16
        self._properties: NDArray[Any] = unspaced[self.groups] | self._traits.astype(np.uint32) << 8 | self.groups

    def _group(self, span: Characters) -> int:
        if span.category == "Zs":
            return sections.BLANK
        if span.category == "Nd":
            return sections.DIGIT
        if span.category[0] not in "LM":
            return sections.SYMBOL
        return self._groups.get(_WRITTEN_WITH.get(span.script, span.script), sections.INHERITS)

    @cached_property
    def _turkic_lowering(self) -> NDArray[np.uint32]:
        lowering = self._lowering.copy()
        lowering[ord("I")] = ord("ı")
        return lowering

    def lower(self, texts: Texts, turkic: bool = False) -> Texts:
        return texts.translated(self._turkic_lowering if turkic else self._lowering)

    def traits(self, text: str) -> list[int]:
        return [int(self._traits[ord(character)]) for character in text]

    def shapes(self, texts: Texts) -> Records:
        shapes = np.empty(len(texts) * SHAPE.itemsize, np.uint8)
        _native.text_shapes(texts, self._properties, shapes)
        return shapes.view(SHAPE)

    @cached_property
    def _wholes(self) -> dict[tuple[int, int], int]:
        return {(base, mark): whole for base, mark, whole in self._composites.tolist()}

    def compose(self, text: str) -> str:
        composed: list[int] = []
        for point in map(ord, text):
            if composed and (whole := self._wholes.get((composed[-1], point))):
                composed[-1] = whole
            else:
                composed.append(point)
        return "".join(map(chr, composed))

    def sections(self, line_breaks: bool) -> dict[str, Any]:
        """With `line_breaks`, LF and CR have a group of their own, so that a line's end is a chunk."""
        groups = self.groups.copy()
        if line_breaks:
            groups[[ord("\n"), ord("\r")]] = sections.LINE_BREAK
        both: NDArray[Any] = groups.astype(np.int32) << 8 | self._traits
        starts = np.flatnonzero(np.diff(both, prepend=-1)).tolist()
        spans = zip(starts, [*starts[1:], 0x110000], strict=True)
        return {
            "ranges": [(first, stop - 1, groups[first], self._traits[first], 0) for first, stop in spans],
            "casings": self._casings,
            "composites": self._composites,
        }


def _traits(span: Characters) -> int:
    return (
        sections.EXTENDS * (span.grapheme_break in ("Extend", "SpacingMark", "ZWJ"))
        | sections.LINKER * (span.conjunct_break == "Linker")
        | sections.CONSONANT * (span.conjunct_break == "Consonant")
        | sections.VIRAMA * (span.combining_class == _VIRAMA_CLASS)
    )


def _hangul() -> Records:
    """Syllables compose by arithmetic (The Unicode Standard, section 3.12), so a release does not list them."""
    index = np.arange(11172)
    opening, final = divmod(index, 28)
    base = np.where(final, 0xAC00 + index - final, 0x1100 + opening // 21)
    mark = np.where(final, 0x11A7 + final, 0x1161 + opening % 21)
    return records(sections.MEANING["composites"], len(index), base=base, mark=mark, character=0xAC00 + index)
