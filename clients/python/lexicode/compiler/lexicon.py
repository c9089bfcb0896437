"""The part of a release that a profile can use, as two arrays of records: its units, and their spellings.

Everywhere in the compiler, "a unit" or "a spelling" is its place in one of them. Millions of Python objects would not
fit the memory that a first load may take, so each method works on arrays of such places, and text lies in one pool.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from lexicode.compiler.characters import SHAPE, Unicode
from lexicode.compiler.languages import Languages
from lexicode.compiler.rules import CompileRules
from lexicode.compiler.usable import MAX_VARIANTS
from lexicode.formats.ids import CHARACTERS, REGISTRY_PRIVATE
from lexicode.formats.records import Attachment
from lexicode.formats.release import MAX_RELEASE_BYTES
from lexicode.formats.sections import NEUTRAL
from lexicode.support.arrays import Growing, Mask, Numbers, Places, Records, in_order_of_appearance, records
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import ACTIVE, CHARACTER, GROUP

UNIT = np.dtype(
    [
        ("text", "u8"),  # a span of the lexicon's pool
        ("id", "i4"),
        ("kind", "u1"),
        ("status", "u1"),
        ("language", "u1"),
        ("accepted", "?"),  # it came from a proposal, or got a form from one
    ]
)
SPELLING = np.dtype(
    [
        ("text", "u8"),
        ("uses", "i8"),  # its frequency, times the weight of each language that uses it
        ("unit", "i4"),
        ("inflection", "i4"),
        ("shape", SHAPE),
        ("language", "u1"),
        ("variant", "u1"),
        ("band", "u1"),
        ("rank", "u1"),  # among its language's readings that differ only in case
    ]
)
# A word's spelling that no table can give it. `winner` is the reading that goes before it, or ABSENT if it is too long.
SET_ASIDE = np.dtype([("text", "u8"), ("unit", "i4"), ("winner", "i4")])

_SAME_CASE = 256  # more than any weight
_SPARE_ROOM = 1 << 20  # for characters, and for a project's own units


class NewUnit(NamedTuple):
    id: int
    kind: int
    text: str
    language: int = NEUTRAL
    status: int = ACTIVE


class Lexicon:
    def __init__(self, languages: Languages, unicode: Unicode, rules: CompileRules, room: int) -> None:
        """`room` is about how many spellings it will hold."""
        self.languages, self.unicode, self.rules = languages, unicode, rules
        room += _SPARE_ROOM
        self.unit_store, self.spelling_store = Growing(UNIT, room), Growing(SPELLING, room)
        self.set_aside = Growing(SET_ASIDE, room)
        self._pool = Growing(np.uint8, min(32 * room, MAX_RELEASE_BYTES))
        self._characters = np.full(len(CHARACTERS), ABSENT, np.int32)

        self.inflections: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        self.words: list[Numbers] = []  # for each language, the readings that a table may give its spellings
        self.stems: Numbers = np.empty(0, np.int32)  # a morpheme's spellings and a lemma's bound ones, without hyphens
        self.pieces: Numbers = np.empty(0, np.int32)  # groups and characters
        self.retired: dict[int, int] = defaultdict(int)  # the uses of deprecated units, by id
        self.measured: Numbers = np.empty(0, np.int32)  # the spellings that were counted in the project's own text
        self.full_stops: Numbers = np.empty(0, np.int32)  # abbreviations whose dot more likely ends a sentence
        self.links: dict[str, Records] = {}  # by relation
        self.attachments: list[list[Attachment]] = []  # for each language

    @property
    def units(self) -> Records:
        return self.unit_store.items

    @property
    def spellings(self) -> Records:
        return self.spelling_store.items

    def spelled(self, records: Records) -> Texts:
        return Texts(self._pool.items, records["text"].copy())

    def texts(self, spellings: Numbers) -> Texts:
        return Texts(self._pool.items, self.spellings["text"][spellings])

    def headwords(self, units: Numbers) -> Texts:
        return Texts(self._pool.items, self.units["text"][units])

    def keys(self, spellings: Numbers) -> Texts:
        """Each spelling in its language's lower case."""
        turkic = np.array(self.languages.turkic)[self.spellings["language"][spellings]]
        if turkic.all() or not turkic.any():
            return self.unicode.lower(self.texts(spellings), turkic.any())
        others_first = self.keys(spellings[~turkic]) + self.keys(spellings[turkic])
        place_among_others, place_among_turkic = (~turkic).cumsum() - 1, turkic.cumsum() - 1
        return others_first[np.where(turkic, (~turkic).sum() + place_among_turkic, place_among_others)]

    def of_unit(self, field: str, spellings: Numbers) -> Numbers:
        """A field of each spelling's unit."""
        return np.asarray(self.units[field][self.spellings["unit"][spellings]])

    def weights(self, spellings: Numbers) -> Numbers:
        """What ranks the readings of one spelling across languages."""
        languages = self.spellings["language"][spellings]
        return np.where(languages, self.spellings["band"][spellings] + self.languages.preference[languages], 0)

    @cached_property
    def by_id(self) -> Places:
        return Places(self.units["id"])

    @cached_property
    def groups(self) -> dict[str, int]:
        """The spelling of each group, by its text."""
        groups = self.pieces[self.of_unit("kind", self.pieces) == GROUP]
        return dict(zip(self.texts(groups).strings(), groups.tolist(), strict=True))

    def piece(self, text: str) -> int:
        """The spelling of a group or a character, or ABSENT."""
        return int(self._characters[ord(text)]) if len(text) == 1 else self.groups.get(text, ABSENT)

    def characters(self, points: Numbers) -> Numbers:
        """The spellings of characters, which are added as they are needed. A character's id is its code point."""
        missing = in_order_of_appearance(points[self._characters[points] == ABSENT])
        self.add_units([NewUnit(point, CHARACTER, chr(point)) for point in missing.tolist()])
        return self._characters[points]

    def find(self, texts: Sequence[str], language: int | None = None) -> Numbers:
        """Each text's reading in one language or, given none, in the one that a line with no context would take."""
        sought, found, best = Texts.of(texts), np.full(len(texts), ABSENT), np.full(len(texts), -1)
        for each in range(len(self.words)) if language is None else [language]:
            if len(self.words[each]) and texts:
                readings, fits = self._find_in(sought, each)
                found, best = np.where(fits > best, readings, found), np.maximum(fits, best)
        return found

    def _find_in(self, sought: Texts, language: int) -> tuple[Numbers, Numbers]:
        """Each text's reading, and its fit: -1 for none, else its weight, and more if it has the text's case."""
        words = self.words[language]
        words = words[np.argsort(self.spellings["rank"][words], kind="stable")]
        in_any_case = self.unicode.lower(sought, self.languages.turkic[language]).places_in(self.keys(words))
        in_own_case = np.full(len(sought), ABSENT)
        if self.rules.cased_readings:
            in_own_case = sought.places_in(self.texts(words))
        readings = words[np.where(in_own_case == ABSENT, in_any_case, in_own_case)]
        fits = self.weights(readings) + (in_own_case != ABSENT) * _SAME_CASE
        return readings, np.where(in_any_case == ABSENT, -1, fits)

    def add_variant(self, word: int, text: str) -> int:
        """Add another spelling of a word's cell, as common as it. A full cell leaves the word as it is."""
        like, language = self.spellings[[word]], int(self.spellings["language"][word])
        siblings = self.spellings.take(self.words[language])
        in_cell = (siblings["unit"] == like["unit"]) & (siblings["inflection"] == like["inflection"])
        same = {field: like[field] for field in ("unit", "inflection", "language", "band", "uses")}
        if (variant := siblings["variant"][in_cell].max() + 1) >= MAX_VARIANTS:
            return word
        added = self.add_spellings(self.store(Texts.of([text])), **same, variant=variant, rank=255)
        self.words[language] = np.append(self.words[language], added)
        return int(added[0])

    def add_units(self, new: Sequence[NewUnit]) -> Numbers:
        """Add units that the release does not list, and return the spellings of their headwords."""
        if not new:
            return np.empty(0, np.int32)
        ids, kinds, strings, languages, statuses = zip(*new, strict=True)
        texts = self.store(Texts.of(strings))
        units = records(UNIT, len(new), text=texts.spans, id=ids, kind=kinds, status=statuses, language=languages)
        added = self.add_spellings(texts, unit=self.unit_store.extend(units), language=languages)
        self._index(units, added)
        return added

    def _index(self, units: Records, headwords: Numbers) -> None:
        """Make new units known to all that finds one."""
        is_character, is_piece = units["kind"] == CHARACTER, np.isin(units["kind"], (CHARACTER, GROUP))
        self._characters[units["id"][is_character]] = headwords[is_character]
        self.pieces = np.append(self.pieces, headwords[is_piece])
        for language in set(units["language"].tolist()) - {NEUTRAL}:
            self.words[language] = np.append(self.words[language], headwords[units["language"] == language])
        vars(self).pop("by_id", None)
        if GROUP in units["kind"]:
            vars(self).pop("groups", None)

    def store(self, texts: Texts) -> Texts:
        """Move packed texts into the pool that the records' spans refer to."""
        start = self._pool.append(texts.pool)
        return Texts(self._pool.items, texts.spans + np.uint64(start))

    def add_spellings(self, texts: Texts, **fields: object) -> Numbers:
        shapes = self.unicode.shapes(texts)
        return self.spelling_store.extend(records(SPELLING, len(texts), text=texts.spans, shape=shapes, **fields))


def is_private(ids: Numbers) -> Mask:
    """Whether each unit is a mirror's own."""
    return np.asarray((ids >= REGISTRY_PRIVATE.start) & (ids < REGISTRY_PRIVATE.stop))
