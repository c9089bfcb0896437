"""Which of a language's spellings a table can use, and how common it takes each to be."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexicode.compiler.characters import FINAL_DOT, Unicode
from lexicode.formats.extension import MAX_SPELLING
from lexicode.formats.records import PROPOSAL, Identifier
from lexicode.formats.release import Release
from lexicode.support.arrays import Mask, Numbers
from lexicode.support.texts import ABSENT, Texts
from lexicode.words.listing import Listing

MAX_VARIANTS = 64
# Uses in 100 billion words, by frequency band: 100 * 10 ** (band / 10), in integers.
USES = np.outer(10 ** np.arange(10), [100, 126, 158, 200, 251, 316, 398, 501, 631, 794]).ravel()
# A lemma's forms that have no frequency are together this many bands below its commonest spelling: a tenth as common.
_UNCOUNTED_BANDS = 10


class FirstReadings(NamedTuple):
    """How a language's spellings are read."""

    words: Numbers  # the first reading of each, in the release's order
    ranks: Numbers  # of each of those among the ones that differ only in case
    outranked: Numbers  # the later readings
    winners: Numbers  # the first reading of each of those


class Usable(Listing):
    def __init__(self, release: Release, tag: str, unicode: Unicode, turkic: bool) -> None:
        super().__init__(release, tag)
        self._unicode, self._turkic = unicode, turkic
        self.shapes = unicode.shapes(self.texts)

    @cached_property
    def within_limits(self) -> Mask:
        lengths, variants = self.shapes["length"], self.variants
        return np.asarray((lengths > 0) & (lengths <= MAX_SPELLING) & (variants >= 0) & (variants < MAX_VARIANTS))

    def stems(self) -> Numbers:
        return np.flatnonzero(self.bound & self.within_limits & ~self.retired)

    @cached_property
    def _keys(self) -> Texts:
        return self._unicode.lower(self.texts, self._turkic)

    def spelled_as(self, text: str) -> Numbers:
        """The spellings that are a text, in any case."""
        return np.flatnonzero(self._keys.places_in(self._unicode.lower(Texts.of([text]), self._turkic)) != ABSENT)

    def readings(self, cased: bool) -> FirstReadings:
        """One reading of each spelling: `went` is a form of `go`, or a lemma, but not both.

        Unless `cased`, spellings that differ only in case are the same.
        """
        words = np.flatnonzero(self.of_words & self.within_limits)
        keys = self._keys[words].firsts()
        contested = np.bincount(keys)[keys] > 1
        rivals, keys = words[contested], keys[contested]
        order = self.in_order(rivals, keys)
        rivals, keys = rivals[order], keys[order]
        winners = rivals[self.texts[rivals].firsts() if cased else np.searchsorted(keys, keys)]

        wins, ranks = winners == rivals, np.zeros(len(self.texts), np.int64)
        ranks[rivals[wins]] = np.arange(wins.sum()) - np.searchsorted(keys[wins], keys[wins])
        first = np.sort(np.concatenate([words[~contested], rivals[wins]]))
        return FirstReadings(first, ranks[first], rivals[~wins], winners[~wins])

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
        identifiers = self.release.arrays(Identifier, self.tag)
        accepted = np.isin(self.ids, identifiers["unit"][identifiers["scheme"].places_in([PROPOSAL]) != ABSENT])
        if contributors:
            accepted[self.owners[self.sources(contributors) != ABSENT]] = True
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
