"""Numbers the modifier values, and lays the chosen rows out as a table's sections."""

import json
from codecs import utf_16_le_encode
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode.compiler.lexicon import Lexicon, Spelling
from lexicode.compiler.savings import is_piece
from lexicode.compiler.selection import Selection
from lexicode.errors import ProfileError
from lexicode.formats import sections
from lexicode.formats.extension import MAX_SPELLING, MAX_ZIPF
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND, KINDS

MAX_INFLECTIONS = 4096
_MAX_ATTACHMENTS = (1 << sections.ATTACHMENT_BITS) - 1

# A piece costs a token, and a little more the rarer it is. Morphemes, and the roots that they join, win a tie in
# tokens; where the profile splits words, any other piece costs as much as two of them.
_TOKEN_COST = 1024
_OTHER_PIECE_COST = {"words": MAX_ZIPF, "morphemes": _TOKEN_COST + 2 * MAX_ZIPF}
_CLUSTER_COST = 2 * _TOKEN_COST
_USES = attrgetter("uses")


def assemble(lexicon: Lexicon, selection: Selection, profile: Profile) -> dict[str, NDArray[Any]]:
    cells = _Cells(lexicon, selection, profile)
    written = _Sections(lexicon, profile)
    for number, row in enumerate(selection.rows):
        shares = lexicon.units[row.unit].kind == "concept"
        placed = cells.place(row.spellings, shares)
        baked = min(placed, default=0) if profile.share == "surface" and len(placed) == 1 else 0
        written.add_row(row.unit, baked, row.spellings)
        for cell in sorted(placed):
            written.add_form(number, cell - baked, placed[cell])
    written.add_splits(selection.splits)
    attachments = written.attachments()

    bare_cost = _TOKEN_COST + MAX_ZIPF + _OTHER_PIECE_COST[profile.split] + 1
    settings = (
        profile.markers,
        profile.attach,
        cells.language_shift,
        bare_cost,
        _CLUSTER_COST,
        len(lexicon.languages.tags) - 1,
    )
    records: dict[str, Sequence[Any]] = {"settings": [settings], **lexicon.unicode.sections(), **attachments}
    records |= {"rows": written.rows, "forms": written.forms, "parts": written.parts}
    schema = {"languages": lexicon.languages.tags, "inflections": list(cells.inflections), "variants": cells.variants}
    arrays = {name: np.array(listed, sections.MEANING[name]) for name, listed in records.items()}
    arrays["text"] = np.frombuffer(written.pool, "<u2")
    arrays["schema"] = np.frombuffer(json.dumps(schema, separators=(",", ":")).encode(), np.uint8)
    arrays = {name: np.concatenate([array, np.zeros(1, array.dtype)]) for name, array in arrays.items()}
    arrays["rows"][-1]["first_form"] = len(written.forms)
    return arrays


class _Cells:
    """A cell packs a variant, an inflection above it, and above that the language of a concept's member."""

    def __init__(self, lexicon: Lexicon, selection: Selection, profile: Profile) -> None:
        uses: dict[str, int] = defaultdict(int)
        variants, kept = {0}, set()
        for row in selection.rows:
            for spelling in row.spellings:
                uses[spelling.inflection] += spelling.uses
                variants.add(spelling.variant)
            # A row keeps its most used spelling whatever the inflection, so that no row is left without one.
            if row.spellings:
                kept.add(max(row.spellings, key=_USES).inflection)
        self.variants = max(variants) + 1
        ranked = sorted(uses.keys() - {""}, key=lambda name: (name not in kept, name != BOUND, -uses[name], name))
        names = ["", *ranked[: max(len(kept), MAX_INFLECTIONS - 1)]]
        self.inflections = {name: number for number, name in enumerate(names)}
        self._inflection_shift = sections.CELL_SHIFT + (self.variants - 1).bit_length()
        self.language_shift = self._inflection_shift + (len(names) - 1).bit_length()
        if self.language_shift + (len(lexicon.languages.tags) - 2).bit_length() > 32:
            raise ProfileError(
                "the table's inflections, variants and languages do not fit a modifier; name fewer languages"
            )

    def place(self, spellings: list[Spelling], with_language: bool) -> dict[int, Spelling]:
        """The first spelling of each cell."""
        numbers, shift, language = self.inflections, self._inflection_shift, with_language << self.language_shift
        return {
            each.variant << sections.CELL_SHIFT | numbers[each.inflection] << shift | each.language * language: each
            for each in reversed(spellings)
            if each.inflection in numbers
        }


class _Sections:
    def __init__(self, lexicon: Lexicon, profile: Profile) -> None:
        self._lexicon, self._other_cost = lexicon, _OTHER_PIECE_COST[profile.split]
        self._morphemes = {unit: head for unit in lexicon.stems if (head := lexicon.units[unit]).kind == "morpheme"}
        self._analysed = {morpheme.language for morpheme in self._morphemes.values()}
        self.rows: list[tuple[int, ...]] = []
        self.forms: list[tuple[int, ...]] = []
        self.parts: list[int] = []
        self.pool = bytearray()
        self._label = ("", 0, 0)
        self._referenced = profile.attach or profile.split == "morphemes"  # only these ask for a form's number
        self._numbers: dict[Spelling, int] = {}

    def _store(self, text: str) -> tuple[int, int]:
        if text == self._label[0]:
            return self._label[1:]
        start, encoded = len(self.pool), utf_16_le_encode(text)[0]
        self.pool += encoded
        return start // 2, len(encoded) // 2

    def add_row(self, unit: int, baked: int, spellings: list[Spelling]) -> None:
        kind, label, language, _ = self._lexicon.units[unit]
        if kind == "concept":
            label = self._lexicon.units[min(spellings, key=lambda word: word.language).unit].text
        offset, length = self._store(label[:MAX_SPELLING])
        self._label = (label, offset, length)
        self.rows.append((unit, len(self.forms), baked, offset, length, KINDS.index(kind), language, 0))

    def add_form(self, row: int, cell: int, spelling: Spelling, roles: int | None = None) -> None:
        lexicon, language = self._lexicon, spelling.language
        roles = self._roles(spelling) if roles is None else roles
        cost = 0
        if roles & (sections.STARTS | sections.CONTINUES):
            preferred = language in self._analysed or roles & sections.CLAIMS
            # Digit groups cost alike, so that a number is always cut from the left.
            rarity = 0 if spelling.text.isascii() and spelling.text.isdigit() else MAX_ZIPF - spelling.zipf
            cost = _TOKEN_COST + rarity + (0 if preferred else self._other_cost)
        roles |= sections.TURKIC * lexicon.languages.turkic[language]
        language = sections.NEUTRAL if language == lexicon.languages.code else language
        offset, length = self._store(spelling.text)
        if self._referenced:
            self._numbers[spelling] = len(self.forms)
        self.forms.append(
            (row, cell, spelling.unit, offset, length, language, roles, lexicon.weight(spelling), cost, 0)
        )

    def _roles(self, spelling: Spelling) -> int:
        anywhere = sections.STARTS | sections.CONTINUES
        if spelling.unit in self._morphemes:
            return sections.CONTINUES if self._morphemes[spelling.unit].text.startswith("-") else anywhere
        if spelling.inflection == BOUND:
            return 0
        if self._lexicon.unicode.is_unspaced(spelling.text):
            return anywhere | sections.CLAIMS * bool(spelling.language)
        return sections.WORD | anywhere * (not spelling.language or is_piece(spelling, self._lexicon))

    def add_splits(self, splits: dict[Spelling, list[Spelling]]) -> None:
        """Words that are given as their parts are the forms of one row past the vocabulary."""
        self.rows.append((0, len(self.forms), 0, 0, 0, 0, 0, 0))
        for word, parts in splits.items():
            if all(part in self._numbers for part in parts):
                self.add_form(len(self.rows) - 1, len(self.parts), word, sections.WORD)
                self.parts += [*(self._numbers[part] for part in parts), sections.END_OF_PARTS]

    def attachments(self) -> dict[str, list[tuple[int, bool]]]:
        """The attachments that have a row, the most used first, as a form and whether a space lies between."""
        lexicon, vocab_size = self._lexicon, len(self.rows) - 1
        found: dict[str, dict[tuple[int, bool], int]] = {"before": {}, "after": {}}
        for language, entries in enumerate(lexicon.attachments):
            for slot, text, _ in entries:
                bare = text.removesuffix(" ") if slot == "before" else text.removeprefix(" ")
                spelling = lexicon.find(bare, language) or lexicon.pieces.get(bare)
                if spelling is None or spelling not in self._numbers or (slot == "before" and "\n" in bare):
                    continue
                if self.forms[self._numbers[spelling]][0] < vocab_size:
                    found[slot][self._numbers[spelling], bare != text] = spelling.uses
        return {
            slot: sorted(uses, key=lambda value: (-uses[value], value))[:_MAX_ATTACHMENTS]
            for slot, uses in found.items()
        }
