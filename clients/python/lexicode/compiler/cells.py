"""Numbers the modifier values. A cell packs a variant, an inflection above it, and above that a concept's language."""

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.compiler.selection import Selection
from lexicode.errors import ProfileError
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND
from lexicode.formats.sections import CELL_SHIFT
from lexicode.support.arrays import Mask, Numbers, opens_run
from lexicode.support.texts import ABSENT

# Where a cell is short of bits, it keeps this many for variants before it drops inflections.
_VARIANT_BITS = 3


def within_cells(lexicon: Lexicon, selection: Selection, profile: Profile) -> Selection:
    """Drop the rarest variants and then inflections, until a cell fits the bits that the encoder has for it."""
    if (bits := lexicon.rules.cell_bits) is None:
        return selection
    if profile.share == "concept" or profile.markers:
        bits -= (len(lexicon.languages.tags) - 2).bit_length()
    names = _ranked_inflections(lexicon, selection)[: lexicon.rules.max_inflections]
    variants, inflections = (lexicon.spellings[field][selection.spellings] for field in ("variant", "inflection"))
    left_over = bits - (len(names) - 1).bit_length()
    variant_bits = min(int(variants.max(initial=0)).bit_length(), max(left_over, _VARIANT_BITS))
    kept = [lexicon.inflections[name] for name in names[: 1 << bits - variant_bits]]
    return selection.with_only((variants < 1 << variant_bits) & np.isin(inflections, kept))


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

    promised = set(inflections[selection.whole_units[lexicon.spellings["unit"][selection.spellings]]].tolist())

    names = list(lexicon.inflections)

    def precedence(each: int) -> tuple[bool, bool, bool, int, str]:
        return each not in promised, each not in kept, names[each] != BOUND, -totals[each], names[each]

    used = np.flatnonzero(np.bincount(inflections)[1:]) + 1
    ranked = sorted(used.tolist(), key=precedence)
    return ["", *(names[each] for each in ranked[: max(len(kept | promised), lexicon.rules.max_inflections - 1)])]
