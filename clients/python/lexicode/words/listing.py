"""One language's units and spellings, as its release lists them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from lexicode.formats.extension import MAX_ZIPF
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.formats.records import BOUND, KINDS, STATUSES, Form, Unit
from lexicode.formats.release import Release
from lexicode.support.arrays import Mask, Numbers, Places
from lexicode.support.texts import Texts
from lexicode.words.order import precedence

CHARACTER, GROUP, MORPHEME, LEMMA, PHRASE, SENTENCE, CONCEPT, CONTROL = map(
    KINDS.index, ("character", "group", "morpheme", "lemma", "phrase", "sentence", "concept", "control")
)
WORD_KINDS = (LEMMA, PHRASE, SENTENCE)
ACTIVE, PROVISIONAL, DEPRECATED = range(len(STATUSES))


class Listing:
    """`ids`, `kinds`, `statuses` and `homographs` are by unit. The rest are by spelling: headwords, then forms."""

    def __init__(self, release: Release, tag: str, own: Sequence[Unit] = ()) -> None:
        """`own` are units to list beside the release's."""
        units, forms = release.arrays(Unit, tag), release.arrays(Form, tag)
        for field, added in zip(Unit._fields, zip(*own, strict=True), strict=False):
            is_text = isinstance(units[field], Texts)
            units[field] = units[field] + Texts.of(added) if is_text else np.append(units[field], added)
        self.release, self.tag = release, tag
        self._sources: tuple[Texts, Texts] = units["source"], forms["source"]
        self.ids: Numbers = units["id"]
        self.kinds: Numbers = units["kind"].places_in(KINDS)
        self.statuses: Numbers = units["status"].places_in(STATUSES)
        self.homographs: Numbers = units["homograph"]
        if (self.kinds < 0).any() or ((self.ids < 0) | (self.ids >= PROJECT_PRIVATE.stop)).any():
            raise ValueError(f"a unit of {tag} has an impossible kind or id")

        of_headwords = np.zeros(len(self.ids), np.int64)
        self.owners = np.concatenate([np.arange(len(self.ids)), Places(self.ids).of(forms["unit"])])
        self.texts: Texts = units["text"] + forms["text"]
        self.variants = np.concatenate([of_headwords, forms["variant"]])
        self.bands = np.concatenate([units["zipf"], forms["zipf"]]).clip(0, MAX_ZIPF)
        self.ranks = np.concatenate([units["rank"], forms["rank"]])
        self.inflection_names, inflections = _numbered(forms["inflection"])
        self.inflections = np.concatenate([of_headwords, inflections])

    @cached_property
    def retired(self) -> Mask:
        return np.asarray((self.statuses == DEPRECATED)[self.owners])

    @cached_property
    def bound(self) -> Mask:
        """What occurs only inside a word: a morpheme's spellings, and stems such as `happi`."""
        stem = np.array([name == BOUND for name in self.inflection_names])
        return np.asarray((self.kinds == MORPHEME)[self.owners] | stem[self.inflections])

    @cached_property
    def free(self) -> Mask:
        """The spellings of lemmas, phrases and sentences that can stand alone."""
        return np.asarray(np.isin(self.kinds, WORD_KINDS)[self.owners] & ~self.bound)

    @cached_property
    def of_words(self) -> Mask:
        """The free spellings of units that are not deprecated."""
        return np.asarray(self.free & ~self.retired)

    def headwords_with_a_cell(self) -> Mask:
        """The headwords that are listed again as a form of the same rank, which names the cell that they fill."""
        forms = np.arange(len(self.ids), len(self.owners))
        owners = self.owners[forms]
        is_cell = self.texts[forms].equals(self.texts[owners]) & (self.ranks[forms] == self.ranks[owners])
        found = np.zeros(len(self.owners), bool)
        found[owners[is_cell & ~self.bound[forms] & (self.bands[forms] >= self.bands[owners])]] = True
        return found

    def sources(self, names: list[str]) -> Numbers:
        """The place of each spelling's source among some names, or ABSENT."""
        return np.concatenate([own.places_in(names) for own in self._sources])

    def in_order(self, spellings: Numbers, groups: Numbers) -> Numbers:
        """The order that sorts some spellings by their group, and within a group puts the first reading first."""
        is_form, ids = spellings >= len(self.ids), self.ids[self.owners[spellings]]
        keys = precedence(self.ranks[spellings], -self.bands[spellings], is_form, ids)
        return np.lexsort((*reversed(keys), groups))


def line_of_descent(unit_id: int, successors: Mapping[int, list[int]]) -> list[int]:
    """An id with its successors, and theirs, since a successor may have been deprecated in its turn."""
    line = [unit_id]
    for each in line:
        line.extend([heir for heir in successors.get(each, ()) if heir not in line])
    return line


def _numbered(texts: Texts) -> tuple[list[str], Numbers]:
    """The different texts after the empty one, and each text's number among them."""
    firsts = texts.firsts()
    opens = (firsts == np.arange(len(texts))) & (texts.sizes > 0)
    return ["", *texts[opens].strings()], (opens.cumsum() * opens)[firsts]
