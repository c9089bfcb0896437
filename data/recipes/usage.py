"""How often a language uses each spelling, and which spellings are sound words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

BILLION = 1e9


def band(rate: float) -> int:
    """The band of so many uses in a billion words."""
    return max(1, round(10 * math.log10(rate))) if rate > 0 else 0


def fold(text: str, turkic: bool = False) -> str:
    return (text.replace("I", "ı") if turkic else text).replace("İ", "i").lower()


class Attested(NamedTuple):
    text: str  # in its true letter case
    zipf: int
    source: str
    vouched: bool  # a lexicon has it as an entry


@dataclass
class WordUsage:
    turkic: bool
    rates: dict[str, float]  # uses per billion of every folded spelling that is not foreign, the commonest first
    casings: dict[str, dict[str, float]]  # for a folded spelling that is ever capitalized, the share of each spelling
    words: list[Attested]  # the commonest first

    def fold(self, text: str) -> str:
        return fold(text, self.turkic)

    def zipf(self, text: str) -> int:
        # Some lists are case-folded, and have `strasse` for `Straße`.
        folded = self.fold(text)
        return band(self.rates.get(folded) or self.rates.get(folded.casefold(), 0))
