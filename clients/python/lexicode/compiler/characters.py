"""The release's Unicode data, reduced to what encoding asks of a character."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode.formats import sections
from lexicode.formats.records import Characters, Mapping
from lexicode.formats.release import Release

# Scripts that are written without spaces, so that a word may start anywhere in a chunk.
UNSPACED = frozenset({"Hani", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"})
_WRITTEN_WITH = {"Hira": "Hani", "Kana": "Hani"}
_JOINERS = (0x200C, 0x200D)
_VIRAMA_CLASS = 9
_TURKIC_LOWER = {ord("I"): ord("ı")}


class Unicode:
    def __init__(self, release: Release) -> None:
        assigned = release.read(Characters)
        scripts = sorted({_WRITTEN_WITH.get(span.script, span.script) for span in assigned} - {"Latn", "Zinh", "Zyyy"})
        self._groups = {script: group for group, script in enumerate(["Latn", *scripts], sections.LATIN)}
        self.groups = np.full(0x110000, sections.SYMBOL, np.uint8)
        self._traits = np.zeros(0x110000, np.uint8)
        letters = np.zeros(0x110000, bool)
        for span in assigned:
            points = slice(span.first, span.last + 1)
            self.groups[points], self._traits[points] = self._group(span), _traits(span)
            letters[points] = span.category[0] == "L"
        self.groups[list(_JOINERS)] = sections.INHERITS
        self.groups[ord("\t")] = sections.BLANK
        self._group_bytes, self._trait_bytes = self.groups.tobytes(), self._traits.tobytes()

        mappings = sorted(release.read(Mapping))
        cased = [m for m in mappings if (m.lower or m.upper) and letters[m.character]]
        self._lower = {m.character: m.lower or m.character for m in cased}
        self._upper = {m.character: m.upper or m.character for m in cased}
        self._lowering = (self._lower, self._lower | _TURKIC_LOWER)
        for point, lower in self._lower.items():
            if lower != point and self._upper.get(lower) == point:
                self._traits[point] |= sections.CAPITAL
            elif lower == point != self._upper[point]:
                self._traits[point] |= sections.SMALL
        self._composites = {(m.base, m.mark): m.character for m in mappings if m.base and m.mark} | _hangul()
        unspaced = [self._groups[script] for script in UNSPACED & self._groups.keys()]
        self._unspaced = self._pattern(unspaced)
        self._first_unspaced = chr(int(np.isin(self.groups, unspaced).argmax()))

    def _group(self, span: Characters) -> int:
        if span.category == "Zs":
            return sections.BLANK
        if span.category == "Nd":
            return sections.DIGIT
        if span.category[0] not in "LM":
            return sections.SYMBOL
        return self._groups.get(_WRITTEN_WITH.get(span.script, span.script), sections.INHERITS)

    def _pattern(self, groups: list[int]) -> re.Pattern[str]:
        def members(*wanted: int) -> str:
            edges = np.flatnonzero(np.diff(np.isin(self.groups, wanted), prepend=False, append=False)).tolist()
            return "".join(f"\\U{a:08x}-\\U{b - 1:08x}" for a, b in zip(edges[::2], edges[1::2], strict=True))

        return re.compile(f"[{members(*groups)}][{members(*groups, sections.INHERITS)}]*" if groups else "(?!)")

    def lower(self, texts: list[str], turkic: bool = False) -> list[str]:
        """Lower-case many texts at once. None may hold a NUL."""
        points = np.frombuffer("\0".join(texts).encode("utf-32-le"), "<u4")
        mapping = np.arange(0x110000, dtype="<u4")
        mapping[list(self._lowering[turkic])] = list(self._lowering[turkic].values())
        return mapping[points].tobytes().decode("utf-32-le").split("\0") if texts else []

    def lower_one(self, text: str, turkic: bool = False) -> str:
        return text.translate(self._lowering[turkic])

    def compose(self, text: str) -> str:
        composed: list[int] = []
        for point in map(ord, text):
            if composed and (whole := self._composites.get((composed[-1], point))):
                composed[-1] = whole
            else:
                composed.append(point)
        return "".join(map(chr, composed))

    def mixes_groups(self, text: str) -> bool:
        return len({self._group_bytes[ord(character)] for character in text} - {sections.INHERITS}) > 1

    def is_cluster(self, text: str) -> bool:
        """Whether all but the first character are marks, or consonants of a conjunct."""
        traits = [self._trait_bytes[ord(character)] for character in text.replace("\u200d", "")]
        return all(
            own & sections.EXTENDS or (own & sections.CONSONANT and last & sections.LINKER)
            for last, own in pairwise(traits)
        )

    def is_unspaced(self, text: str) -> bool:
        return text >= self._first_unspaced and self._unspaced.fullmatch(text) is not None

    def sections(self) -> dict[str, list[tuple[int, ...]]]:
        both: NDArray[Any] = self.groups.astype(np.int32) << 8 | self._traits
        starts = np.flatnonzero(np.diff(both, prepend=-1)).tolist()
        spans = zip(starts, [*starts[1:], 0x110000], strict=True)
        return {
            "ranges": [(first, stop - 1, self.groups[first], self._traits[first], 0) for first, stop in spans],
            "casings": [(point, lower, self._upper[point]) for point, lower in self._lower.items()],
            "composites": sorted((*parts, whole) for parts, whole in self._composites.items()),
        }


def _traits(span: Characters) -> int:
    return (
        sections.EXTENDS * (span.grapheme_break in ("Extend", "SpacingMark", "ZWJ"))
        | sections.LINKER * (span.conjunct_break == "Linker")
        | sections.CONSONANT * (span.conjunct_break == "Consonant")
        | sections.VIRAMA * (span.combining_class == _VIRAMA_CLASS)
    )


def _hangul() -> dict[tuple[int, int], int]:
    """Syllables compose by arithmetic (The Unicode Standard, section 3.12), so a release does not list them."""
    pairs = {}
    for index in range(11172):
        opening, final = divmod(index, 28)
        parts = (0xAC00 + index - final, 0x11A7 + final) if final else (0x1100 + opening // 21, 0x1161 + opening % 21)
        pairs[parts] = 0xAC00 + index
    return pairs
