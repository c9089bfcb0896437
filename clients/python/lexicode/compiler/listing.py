"""One language as its release lists it, and which of its spellings a table can use."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexicode.compiler.arrays import Mask, Numbers, Places
from lexicode.compiler.characters import FINAL_DOT, Unicode
from lexicode.formats.extension import MAX_SPELLING, MAX_ZIPF
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.formats.records import BOUND, KINDS, PROPOSAL, Form, Identifier, Unit
from lexicode.formats.release import Release
from lexicode.support.texts import ABSENT, Texts

MAX_VARIANTS = 64
# Uses in 100 billion words, by frequency band: 100 * 10 ** (band / 10), in integers.
USES = np.outer(10 ** np.arange(10), [100, 126, 158, 200, 251, 316, 398, 501, 631, 794]).ravel()
# A lemma's forms that have no frequency are together this many bands below its commonest spelling: a tenth as common.
_UNCOUNTED_BANDS = 10

CHARACTER, GROUP, MORPHEME, LEMMA, PHRASE, SENTENCE, CONCEPT, CONTROL = map(
    KINDS.index, ("character", "group", "morpheme", "lemma", "phrase", "sentence", "concept", "control")
)
WORD_KINDS = (LEMMA, PHRASE, SENTENCE)
STATUSES = ("active", "provisional", "deprecated")
ACTIVE, PROVISIONAL, DEPRECATED = range(len(STATUSES))


class Readings(NamedTuple):
    """How a language's spellings are read."""

    words: Numbers  # the first reading of each, in the release's order
    ranks: Numbers  # of each of those among the ones that differ only in case
    outranked: Numbers  # the later readings
    winners: Numbers  # the first reading of each of those


class Listing:
    """`ids`, `kinds` and `statuses` are by unit. The other arrays are by spelling: each headword, then each form."""

    def __init__(self, release: Release, tag: str, unicode: Unicode, turkic: bool) -> None:
        units, forms = release.arrays(Unit, tag), release.arrays(Form, tag)
        self._release, self._tag, self._unicode, self._turkic = release, tag, unicode, turkic
        self._sources: tuple[Texts, Texts] = units["source"], forms["source"]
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

    @cached_property
    def retired(self) -> Mask:
        return np.asarray((self.statuses == DEPRECATED)[self.owners])

    @cached_property
    def within_limits(self) -> Mask:
        lengths, variants = self.shapes["length"], self.variants
        return np.asarray((lengths > 0) & (lengths <= MAX_SPELLING) & (variants >= 0) & (variants < MAX_VARIANTS))

    @cached_property
    def bound(self) -> Mask:
        """What occurs only inside a word: a morpheme's spellings, and stems such as `happi`."""
        stem = np.array([name == BOUND for name in self.inflection_names])
        return np.asarray((self.kinds == MORPHEME)[self.owners] | stem[self.inflections])

    def stems(self) -> Numbers:
        return np.flatnonzero(self.bound & self.within_limits & ~self.retired)

    @cached_property
    def of_words(self) -> Mask:
        """The spellings of live lemmas, phrases and sentences that can stand alone."""
        return np.asarray(np.isin(self.kinds, WORD_KINDS)[self.owners] & ~self.bound & ~self.retired)

    @cached_property
    def _keys(self) -> Texts:
        return self._unicode.lower(self.texts, self._turkic)

    def spelled_as(self, text: str) -> Numbers:
        """The spellings that are a text, in any case."""
        return np.flatnonzero(self._keys.places_in(self._unicode.lower(Texts.of([text]), self._turkic)) != ABSENT)

    def readings(self, cased: bool) -> Readings:
        """One reading of each spelling: `went` is a form of `go`, or a lemma, but not both.

        Unless `cased`, spellings that differ only in case are the same.
        """
        words = np.flatnonzero(self.of_words & self.within_limits)
        keys = self._keys[words].firsts()
        contested = np.bincount(keys)[keys] > 1
        rivals, keys = words[contested], keys[contested]
        is_form, ids = rivals >= len(self.ids), self.ids[self.owners[rivals]]
        order = np.lexsort((ids, is_form, -self.bands[rivals], self.ranks[rivals], keys))  # the last decides first
        rivals, keys = rivals[order], keys[order]
        winners = rivals[self.texts[rivals].firsts() if cased else np.searchsorted(keys, keys)]

        wins, ranks = winners == rivals, np.zeros(len(self.texts), np.int64)
        ranks[rivals[wins]] = np.arange(wins.sum()) - np.searchsorted(keys[wins], keys[wins])
        first = np.sort(np.concatenate([words[~contested], rivals[wins]]))
        return Readings(first, ranks[first], rivals[~wins], winners[~wins])

    def likely_full_stops(self, words: Numbers) -> Mask:
        """Abbreviations such as `no.` and `sat.`, which are more often another word at the end of a sentence."""
        found, dotted = np.zeros(len(words), bool), self.shapes["marks"][words] & FINAL_DOT > 0
        if dotted.any():
            commonest_first = words[np.argsort(-self.bands[words], kind="stable")]
            bare = Texts.of(key[:-1] for key in self._keys[words[dotted]].strings())
            places = bare.places_in(self._keys[commonest_first])
            own, other = words[dotted], commonest_first[places]
            is_rival = (places != ABSENT) & (self.owners[other] != self.owners[own])
            found[dotted] = is_rival & (self.bands[other] > self.bands[own])
        return found

    def accepted(self, contributors: list[str]) -> Mask:
        """The units that came from a proposal, or that got a form from one."""
        identifiers = self._release.arrays(Identifier, self._tag)
        accepted = np.isin(self.ids, identifiers["unit"][identifiers["scheme"].places_in([PROPOSAL]) != ABSENT])
        if contributors:
            sources = np.concatenate([names.places_in(contributors) for names in self._sources])
            accepted[self.owners[sources != ABSENT]] = True
        return accepted

    def shared_bands(self, vouched: Mask) -> Numbers:
        """The bands, where a spelling with none has a share of its unit's.

        Where a unit's other forms were counted, one that the count missed is rare, unless someone vouches for the unit.
        """
        uncounted, highest = self.bands == 0, np.zeros(len(self.ids), np.int64)
        if uncounted.all():
            return self.bands
        np.maximum.at(highest, self.owners, self.bands)
        sharers = np.bincount(self.owners[uncounted], minlength=len(self.ids))
        shares = highest - _UNCOUNTED_BANDS - np.searchsorted(USES, USES[0] * sharers)
        rare = np.searchsorted(np.bincount(self.bands[~uncounted]).cumsum(), (~uncounted).sum() // 10, "right")
        counted_forms = np.bincount(self.owners[~uncounted], minlength=len(self.ids)) > 1
        shares = np.where(counted_forms & ~vouched, shares.clip(max=rare), shares).clip(0)
        return np.where(uncounted, shares[self.owners], self.bands)


def _numbered(texts: Texts) -> tuple[list[str], Numbers]:
    """The different texts after the empty one, and each text's number among them."""
    firsts = texts.firsts()
    opens = (firsts == np.arange(len(texts))) & (texts.sizes > 0)
    return ["", *texts[opens].strings()], (opens.cumsum() * opens)[firsts]
