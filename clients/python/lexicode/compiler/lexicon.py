"""The part of a release that a profile can use: its units, and the reading that each spelling has in each language."""

import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from lexicode.compiler.characters import Unicode
from lexicode.compiler.languages import Languages
from lexicode.formats import sections
from lexicode.formats.extension import MAX_SPELLING, MAX_ZIPF
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND, Attachment, Form, Link, Piece, Unit
from lexicode.formats.release import Release

WORD_KINDS = ("lemma", "phrase", "sentence")
MAX_VARIANTS = 64
# Uses in 100 billion words, by frequency band: 100 * 10 ** (band / 10), in integers.
USES = [first * 10**decade for decade in range(10) for first in (100, 126, 158, 200, 251, 316, 398, 501, 631, 794)]


class Headword(NamedTuple):
    kind: str
    text: str
    language: int
    status: str


@dataclass(slots=True, eq=False)
class Spelling:
    """One way to write a unit. `uses` is its frequency times the weight of each language that uses it."""

    unit: int
    language: int
    text: str
    inflection: str
    variant: int
    zipf: int
    uses: int


class Lexicon:
    def __init__(self, release: Release, languages: Languages, unicode: Unicode, profile: Profile) -> None:
        self.languages, self.unicode = languages, unicode
        self.units: dict[int, Headword] = {}
        # For each language, the first reading of each lower-cased spelling.
        self.words: list[dict[str, Spelling]] = []
        # Groups and characters, by their text.
        self.pieces: dict[str, Spelling] = {}
        # All that a morpheme may be written as, and a lemma's bound stems.
        self.stems: dict[int, list[Spelling]] = defaultdict(list)
        self.links: dict[str, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
        self.retired: dict[int, int] = defaultdict(int)  # the uses of deprecated units
        self.required: list[Spelling] = []
        self.measured: set[Spelling] = set()  # counted in the project's own text
        for language, tag in enumerate(languages.tags):
            self._read_words(release, language, tag)
            for unit, relation, position, target, _ in zip(*release.columns(Link, tag), strict=True):
                if relation != "concept" or profile.share == "concept":
                    self.links[relation][unit].append((position, target))
        for unit, headword in self.units.items():
            if headword.kind == "group" and headword.status != "deprecated":
                self.pieces[headword.text] = Spelling(unit, sections.NEUTRAL, headword.text, "", 0, 0, 0)
        for weight, tag in zip(languages.weights, languages.tags, strict=True):
            for unit, zipf, _ in zip(*release.columns(Piece, tag), strict=True):
                self._count_piece(unit, min(max(zipf, 0), MAX_ZIPF), weight)
        self.attachments = [release.read(Attachment, tag) if profile.attach else [] for tag in languages.tags]

    def _read_words(self, release: Release, language: int, tag: str) -> None:
        ids, kinds, texts, _, statuses, zipfs, ranks, _ = release.columns(Unit, tag)
        self.units.update(zip(ids, map(Headword, kinds, texts, repeat(language), statuses), strict=True))
        owners, inflections, variants, form_texts, form_zipfs, form_ranks, _ = release.columns(Form, tag)
        # Headwords and forms as one table, a column at a time: there are millions.
        places = dict(zip(ids, count(), strict=False))
        owner = np.array([*range(len(ids)), *map(places.__getitem__, owners)], int)
        owners, texts = ids + owners, texts + form_texts
        inflections, variants = [""] * len(ids) + [*map(sys.intern, inflections)], [0] * len(ids) + variants
        bands = np.array(zipfs + form_zipfs, int).clip(0, MAX_ZIPF)
        weight, zipfs = self.languages.weights[language], bands.tolist()
        weighted = [uses * weight for uses in USES]

        def spellings(chosen: list[int]) -> list[Spelling]:
            return [
                Spelling(owners[i], language, texts[i], inflections[i], variants[i], zipfs[i], weighted[zipfs[i]])
                for i in chosen
            ]

        kind, retired = np.array(kinds, object), (np.array(statuses, object) == "deprecated")[owner]
        lengths, numbers = np.array([*map(len, texts)], int), np.array(variants, int)
        usable = ~retired & (lengths > 0) & (lengths <= MAX_SPELLING) & (numbers >= 0) & (numbers < MAX_VARIANTS)
        bound = (kind == "morpheme")[owner] | (np.array(inflections, object) == BOUND)
        for spelling in spellings(np.flatnonzero(retired).tolist()):
            self.retired[spelling.unit] += spelling.uses
        for stem in spellings(np.flatnonzero(usable & bound).tolist()):
            if text := stem.text.strip("-"):
                self.stems[stem.unit].append(replace(stem, text=text))

        # The sort is stable, so the last ties go by the release's own order. The best reading is entered last.
        order = np.lexsort((owners, np.arange(len(owners)) >= len(ids), -bands, ranks + form_ranks))
        readings = order[(usable & ~bound & np.isin(kind, WORD_KINDS)[owner])[order]][::-1].tolist()
        keys = self.unicode.lower(texts, self.languages.turkic[language])
        first = sorted(dict(zip(map(keys.__getitem__, readings), readings, strict=True)).values())
        self.words.append(dict(zip(map(keys.__getitem__, first), spellings(first), strict=True)))

    def _count_piece(self, unit: int, zipf: int, weight: int) -> None:
        if unit in CHARACTERS:
            if 0xD800 <= unit <= 0xDFFF:
                return
            piece = self.character(chr(unit))
        elif self.units[unit].status == "deprecated":
            return
        else:
            piece = self.pieces[self.units[unit].text]
        piece.uses += USES[zipf] * weight
        piece.zipf = max(piece.zipf, zipf if weight else 0)

    def character(self, text: str) -> Spelling:
        """A character as a piece. Its id is its code point, whatever group is spelled the same."""
        if ord(text) not in self.units:
            self.units[ord(text)] = Headword("character", text, sections.NEUTRAL, "active")
            self.pieces[text] = Spelling(ord(text), sections.NEUTRAL, text, "", 0, 0, 0)
        return self.pieces[text]

    def find(self, text: str, language: int | None = None) -> Spelling | None:
        """A spelling's reading in one language or, given none, in the one that a line with no context would take."""
        found = [
            word
            for number in (range(len(self.words)) if language is None else [language])
            if (word := self.words[number].get(self.unicode.lower_one(text, self.languages.turkic[number])))
        ]
        return max(found, key=self.weight, default=None)

    def weight(self, spelling: Spelling) -> int:
        """What ranks the readings of one spelling across languages."""
        return spelling.zipf + self.languages.preference[spelling.language] if spelling.language else 0
