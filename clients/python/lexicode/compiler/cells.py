"""Numbers the modifier values. A cell packs a variant, an inflection above it, and above that a concept's language."""

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, opens_run
from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.selection import Selection
from lexicode.errors import ProfileError
from lexicode.formats.records import BOUND
from lexicode.formats.sections import CELL_SHIFT
from lexicode.support.texts import ABSENT

MAX_INFLECTIONS = 4096


class Cells:
    def __init__(self, lexicon: Lexicon, selection: Selection) -> None:
        self._lexicon = lexicon
        self.variants = int(lexicon.spellings["variant"][selection.spellings].max(initial=0)) + 1
        self.inflections = _ranked_inflections(lexicon, selection)
        self._numbers = np.full(len(lexicon.inflections), ABSENT)
        self._numbers[[lexicon.inflections[name] for name in self.inflections]] = range(len(self.inflections))
        self._inflection_shift = CELL_SHIFT + (self.variants - 1).bit_length()
        self.language_shift = self._inflection_shift + (len(self.inflections) - 1).bit_length()
        if self.language_shift + (len(lexicon.languages.tags) - 2).bit_length() > 32:
            raise ProfileError(
                "the table's inflections, variants and languages do not fit a modifier; name fewer languages"
            )

    def of(self, spellings: Numbers, with_language: Mask) -> Numbers:
        """The cell of each spelling, or ABSENT if the table lacks its inflection."""
        variants, inflections, languages = (
            self._lexicon.spellings[field][spellings].astype(np.int64)
            for field in ("variant", "inflection", "language")
        )
        numbers = self._numbers[inflections]
        cells = variants << CELL_SHIFT | numbers << self._inflection_shift
        return np.where(numbers == ABSENT, ABSENT, cells | languages * with_language << self.language_shift)


def _ranked_inflections(lexicon: Lexicon, selection: Selection) -> list[str]:
    """The empty inflection, then the most used. That of a row's most used spelling is always kept, so none is bare."""
    inflections, uses = (lexicon.spellings[field][selection.spellings] for field in ("inflection", "uses"))
    totals = np.zeros(len(lexicon.inflections), np.int64)
    np.add.at(totals, inflections, uses)
    most = np.zeros(len(selection.units), np.int64)
    np.maximum.at(most, selection.rows, uses)
    leaders = np.flatnonzero(uses == most[selection.rows])
    kept = set(np.unique(inflections[leaders[opens_run(selection.rows[leaders])]]).tolist())

    names = list(lexicon.inflections)
    used = np.flatnonzero(np.bincount(inflections)[1:]) + 1
    ranked = sorted(
        used.tolist(), key=lambda each: (each not in kept, names[each] != BOUND, -totals[each], names[each])
    )
    return ["", *(names[each] for each in ranked[: max(len(kept), MAX_INFLECTIONS - 1)])]
