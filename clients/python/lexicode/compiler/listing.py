"""One language as its release lists it, and which of its spellings a table can use."""

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, Places, best_of_each
from lexicode.compiler.characters import Unicode
from lexicode.formats.extension import MAX_SPELLING, MAX_ZIPF
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.formats.records import BOUND, KINDS, Form, Unit
from lexicode.formats.release import Release
from lexicode.support.texts import Texts

MAX_VARIANTS = 64

CHARACTER, GROUP, MORPHEME, LEMMA, PHRASE, SENTENCE, CONCEPT, CONTROL = map(
    KINDS.index, ("character", "group", "morpheme", "lemma", "phrase", "sentence", "concept", "control")
)
STATUSES = ("active", "provisional", "deprecated")
ACTIVE, PROVISIONAL, DEPRECATED = range(len(STATUSES))


class Listing:
    """`ids`, `kinds` and `statuses` are by unit. The other arrays are by spelling: each headword, then each form."""

    def __init__(self, release: Release, tag: str, unicode: Unicode, turkic: bool) -> None:
        units, forms = release.arrays(Unit, tag), release.arrays(Form, tag)
        self._unicode, self._turkic = unicode, turkic
        self.ids: Numbers = units["id"]
        self.kinds: Numbers = units["kind"].places_in(KINDS)
        self.statuses: Numbers = units["status"].places_in(STATUSES)
        if (self.kinds < 0).any() or ((self.ids < 0) | (self.ids >= PROJECT_PRIVATE.stop)).any():
            raise ValueError(f"a unit of {tag} has an impossible kind or id")

        of_headwords = np.zeros(len(self.ids), np.int64)
        self.owners = np.concatenate([np.arange(len(self.ids)), Places(self.ids).of(forms["unit"])])
        self.texts: Texts = units["text"] + forms["text"]
        self.shapes = unicode.shapes(self.texts)
        self.variants = np.concatenate([of_headwords, forms["variant"]])
        self.bands = np.concatenate([units["zipf"], forms["zipf"]]).clip(0, MAX_ZIPF)
        self.ranks = np.concatenate([units["rank"], forms["rank"]])
        self.inflection_names, inflections = _numbered(forms["inflection"])
        self.inflections = np.concatenate([of_headwords, inflections])

    @property
    def retired(self) -> Mask:
        return np.asarray((self.statuses == DEPRECATED)[self.owners])

    @property
    def within_limits(self) -> Mask:
        lengths, variants = self.shapes["length"], self.variants
        return np.asarray((lengths > 0) & (lengths <= MAX_SPELLING) & (variants >= 0) & (variants < MAX_VARIANTS))

    @property
    def bound(self) -> Mask:
        """What occurs only inside a word: a morpheme's spellings, and stems such as `happi`."""
        stem = np.array([name == BOUND for name in self.inflection_names])
        return np.asarray((self.kinds == MORPHEME)[self.owners] | stem[self.inflections])

    def stems(self) -> Numbers:
        return np.flatnonzero(self.bound & self.within_limits & ~self.retired)

    def words(self) -> Numbers:
        """Every reading of every spelling that can stand as a word."""
        is_word = np.isin(self.kinds, (LEMMA, PHRASE, SENTENCE))[self.owners]
        return np.flatnonzero(is_word & ~self.bound & self.within_limits & ~self.retired)

    def first_readings(self) -> Numbers:
        """One reading of each spelling, whatever its case: `went` is a form of `go`, or a lemma, but not both."""
        words = self.words()
        spelling = self._unicode.lower(self.texts[words], self._turkic).firsts()
        contested = np.bincount(spelling)[spelling] > 1
        rivals = words[contested]
        is_form = rivals >= len(self.ids)
        preferences = self.ranks[rivals], -self.bands[rivals], is_form, self.ids[self.owners[rivals]]
        winners = rivals[best_of_each(spelling[contested], *preferences)]
        return np.sort(np.concatenate([words[~contested], winners]))


def _numbered(texts: Texts) -> tuple[list[str], Numbers]:
    """The different texts after the empty one, and each text's number among them."""
    firsts = texts.firsts()
    opens = (firsts == np.arange(len(texts))) & (texts.sizes > 0)
    return ["", *texts[opens].strings()], (opens.cumsum() * opens)[firsts]
