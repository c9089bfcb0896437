"""Letter case, by Unicode's simple mappings as a release pins them. native/text.hpp does the same for the encoder."""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from lexicode.formats.records import Characters, Mapping
from lexicode.formats.sections import CASES, EACH, FIRST, LISTED, LOWER, UPPER
from lexicode.words.tags import describe

if TYPE_CHECKING:
    from lexicode.formats.release import Release


class Casing:
    """In a Turkic language, the capital of `i` is `İ`, and `I` is that of `ı`."""

    def __init__(self, mappings: Iterable[tuple[int, int, int]]) -> None:
        """Each of `mappings` is a letter, its lower case and its upper case."""
        self.mappings = list(mappings)
        lower = {letter: lower for letter, lower, _ in self.mappings}
        upper = {letter: upper for letter, _, upper in self.mappings}
        self._lower = (lower, lower | {ord("I"): ord("ı")})
        self._upper = (upper, upper | {ord("i"): ord("İ")})
        self._folded = {letter: lower.get(capital, capital) for letter, capital in upper.items()}

    @classmethod
    def of(cls, release: "Release") -> "Casing":
        """Only letters have case: a circled letter or a Roman numeral is a symbol."""
        from bisect import bisect_right

        spans = sorted(release.read(Characters))
        firsts = [span.first for span in spans]

        def is_letter(point: int) -> bool:
            span = spans[bisect_right(firsts, point) - 1]
            return span.first <= point <= span.last and span.category[0] == "L"

        cased = (each for each in sorted(release.read(Mapping)) if each.lower or each.upper)
        return cls((point, lower or point, upper or point) for point, lower, upper, *_ in cased if is_letter(point))

    def lower(self, text: str, turkic: bool = False) -> str:
        return text.translate(self._lower[turkic])

    def fold(self, text: str) -> str:
        """One key for a text in all its cases, in any language."""
        return text.translate(self._folded)

    def in_case(self, text: str, case: int, turkic: bool = False) -> str:
        lower, upper = self._lower[turkic], self._upper[turkic]
        if case == FIRST:
            return text[:1].translate(upper) + text[1:]
        if case == EACH:
            return "".join(c.translate(upper if last in " -" else lower) for last, c in pairwise(" " + text))
        return text if case == LISTED else text.translate(lower if case == LOWER else upper)

    def case_of(self, listed: str, text: str, turkic: bool = False) -> int | None:
        """The first case in which a listed spelling is exactly this text, if there is one."""
        return next((case for case in range(UPPER + 1) if self.in_case(listed, case, turkic) == text), None)


@cache
def standard_casing() -> Casing:
    """That of the newest bundled release, for callers who have no release or table in hand."""
    from lexicode.formats.release import Release

    return Casing.of(Release.bundled())


def is_turkic(language: str) -> bool:
    return describe(language.partition("-")[0]).casing == "turkic"


def case_modifier(listed: str, text: str, language: str) -> str | None:
    """The name of the case that writes a listed spelling so: "" if none is needed, and None if there is none.

    Examples:
        >>> case_modifier("için", "İÇİN", "tr"), case_modifier("don't know", "Don't Know", "en")
        ('upper', 'each')
    """
    case = standard_casing().case_of(listed, text, is_turkic(language))
    return None if case is None else "" if case == LISTED else CASES[case]


def lower(text: str, language: str) -> str:
    """A word as it would be listed if it were no name. Unlike the modifier `lower`, this ends a Greek word in `ς`."""
    if is_turkic(language):
        text = text.replace("I\u0307", "i").replace("İ", "i").replace("I", "ı")
    return text.lower()
