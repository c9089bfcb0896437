"""Which listed spellings are words. A count alone never justifies an id, so each must pass every test here."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import regex

from data.recipes.published import PublishedWords
from data.recipes.recipe import Declaration
from data.recipes.usage import Attested, WordUsage, band
from data.recipes.words import weighing
from data.recipes.words.evidence import SourceEvidence
from data.recipes.words.misspellings import Shape, Twins
from lexicode_registry.catalogue.vetting import vetted_text

MOST_WORDS = 30_000
# Rates are uses in a billion words.
_RAREST = 500
# What a short spelling needs, by its letters: most are initials, fragments or abbreviations.
_SHORT, _SHORT_IN_DICTIONARY = {1: 2_000_000, 2: 150_000, 3: 15_000}, {1: 1_000_000, 2: 10_000}
_LONGEST = 32
# A name or an acronym that no dictionary has is news or scripture, and must be common to earn a place.
_NAME, _ACRONYM, _LONGEST_ACRONYM, _NAME_MARGIN = 10_000, 40_000, 5, 5
# Another language's word is at home if it is this common, and this many times as common as there.
_BORROWED, _BORROWED_FACTOR = 60_000, 2
# So is a word as common as `is` in Dutch, if it has this share of its uses there, or a word of a related language.
_CORE, _CORE_SHARE, _RELATED_SHARE = 250_000, 0.1, 0.2
# A word is lower case if it is written so in this share of its uses, or in the second where a dictionary agrees.
_LOWER, _LOWER_IN_DICTIONARY = 0.3, 0.03
# Under this share a word is capitalized; between it and `_LOWER` its case is in doubt.
_CAPITALIZED = 0.04
# A common word that is lower case this often is no name, but one that starts sentences.
_LOWER_IF_COMMON = 0.12
# This many of the commonest spellings show how the language's words look, with all that two sources have.
_TRUSTED = 1_500
# A letter of an alphabet belongs to the language if it is this share of the letters of the trusted words.
_OWN_LETTER = 1 / 4_000

CASED_SCRIPTS = {"Latn", "Cyrl", "Grek", "Armn"}
# A tripled letter, a loose end, a hyphen, or marks that no letter could carry.
_ODD = regex.compile(r"(\p{L})\1\1|['ʼ]$|-|^\p{M}|\p{M}{4}")
# One or two of these make a whole word.
_HAN = regex.compile(r"\p{Han}")
_NO_VOWEL = regex.compile(r"[b-df-hj-np-tv-xz]+")


class NearbyLanguages(NamedTuple):
    """The published languages whose words may be in a language's lists."""

    contacts: Sequence[PublishedWords]
    related: Sequence[PublishedWords]
    highest: Mapping[str, float]  # each spelling's highest rate in any language of the script


class _Sieve:
    def __init__(self, declaration: Declaration, evidence: SourceEvidence, around: NearbyLanguages) -> None:
        datasets = [given.dataset for given in declaration.inputs]
        self._tag, self._limits, self._around = declaration.tag, declaration.words, around
        self._refused = regex.compile(rf"'$|{self._limits.refuse}")
        self._cased = declaration.scripts[0] in CASED_SCRIPTS
        lists = [weighing.Weighted(datasets[place], found) for place, found in evidence.lists.items() if found.rates]
        self._lists = sorted(lists, key=lambda found: -found.weight)
        self._lexicons = [(datasets[place], found.entries) for place, found in evidence.lexicons.items()]
        # The lexicons that are taken at their word. A glossary, or a list in lower case, only attests a word.
        self._dictionaries = [found for each, found in self._lexicons if each.cased and each.format != "glossary"]
        self.rates = weighing.merged(lists)
        for stray in set().union(
            *(weighing.strays(self.rates, other) for other in (*around.contacts, *around.related))
        ):
            del self.rates[stray]
        self.casings = weighing.casings(lists) if self._cased else {}
        self._candidates = [word for word, rate in islice(self.rates.items(), 2 * MOST_WORDS) if rate >= _RAREST]
        self._listed = set[str]().union(*(entries for _, entries in self._lexicons))
        # A glossary is one source, though it is both a list and a lexicon.
        attesting: list[Container[str]] = [found for each, found in self._lexicons if each.format != "glossary"]
        attesting += (found.words.rates for found in lists)
        attested = (filter(each.__contains__, self._candidates) for each in attesting)
        self._attestations = Counter(chain.from_iterable(attested))

    def words(self) -> Iterator[Attested]:
        for folded in self._candidates:
            known = [text for entries in self._dictionaries for text in entries.get(folded, ())]
            text, rate = self._true_case(folded, known), self.rates[folded]
            least = (_SHORT_IN_DICTIONARY if known else _SHORT).get(len(folded), 0) * (not _HAN.match(folded))
            if text is None or rate < least or len(folded) > _LONGEST or self._refused.search(folded):
                continue
            if (known or self._is_sound(text, folded, rate)) and vetted_text(text, self._tag) == text:
                yield self._attested(text, folded, rate)

    def _attested(self, text: str, folded: str, rate: float) -> Attested:
        for dataset, entries in self._lexicons:
            if folded in entries and entries[folded].get(text if dataset.cased else folded):
                return Attested(text, band(rate), dataset.source.name, True)
        first = next(found.dataset for found in self._lists if folded in found.words.rates)
        return Attested(text, band(rate), first.source.name, False)

    def _true_case(self, folded: str, known: list[str]) -> str | None:
        """None where nothing shows it, or the evidence is split."""
        if not self._cased:
            return folded
        shares = self.casings.get(folded)
        if shares is None:
            if known:
                return folded if folded in known else known[0]
            return folded if self._cased_lists(folded) else None
        lower, usual = shares.get(folded, 0), next((text for text in shares if text != folded), folded)
        if folded in known and (lower >= _LOWER_IN_DICTIONARY or usual.isupper() or len(set(known)) == 1):
            return folded
        if known:
            return usual if usual in known else next(text for text in known if text != folded)
        least = _LOWER_IF_COMMON if self.rates[folded] >= _BORROWED else _LOWER
        return folded if lower >= least else usual if lower < _CAPITALIZED else None

    def _cased_lists(self, folded: str) -> int:
        return sum(found.dataset.cased and folded in found.words.rates for found in self._lists)

    def _is_sound(self, text: str, folded: str, rate: float) -> bool:
        """For a spelling that no dictionary has."""
        return (
            self._is_attested(text, folded, rate)
            and (text == folded or self._is_name(text, folded, rate))
            and not _ODD.search(folded)
            and self._letters.issuperset(folded)
            and not self._is_foreign(text, folded, rate)
            and not (_NO_VOWEL.fullmatch(folded) and rate < _SHORT[1])
            and not (self._twins.is_slip(folded) and (rate < _SHORT[1] / 2 or len(folded) > 3))
            and not self._is_two_words(folded, rate)
        )

    def _is_attested(self, text: str, folded: str, rate: float) -> bool:
        """By a lexicon, by two lists, or by one with a clear margin, provided that it looks like the language."""
        if folded in self._listed or self._limits.vouched:
            return folded in self._listed
        if self._attestations[folded] > 1:
            return True
        foreign = text == folded and rate < min(_BORROWED, _BORROWED_FACTOR * self._around.highest.get(folded, 0))
        return self._has_margin(folded, self._limits.margin) and not foreign and self._shape.fits(folded)

    def _has_margin(self, folded: str, margin: float) -> bool:
        return any(found.words.rates.get(folded, 0) >= margin * found.words.floor for found in self._lists)

    def _is_name(self, text: str, folded: str, rate: float) -> bool:
        """A word that is always capitalized in one list may only be a heading, or a word that starts sentences."""
        if text.isupper():
            return rate >= _ACRONYM and len(text) <= _LONGEST_ACRONYM and self._cased_lists(folded) > 1
        seen = self._cased_lists(folded) > 1 or self._has_margin(folded, _NAME_MARGIN * self._limits.margin)
        return rate >= _NAME and text[1:] == folded[1:] and seen

    def _is_foreign(self, text: str, folded: str, rate: float) -> bool:
        """A word of a contact language, or one of its names in lower case. Its names are every language's."""
        for other in self._around.contacts:
            theirs = other.rates.get(folded, 0)
            at_home = rate >= max(_CORE, _CORE_SHARE * theirs) or rate >= max(_BORROWED, _BORROWED_FACTOR * theirs)
            if theirs and (folded not in other.names if text != folded else not at_home):
                return True
        return any(rate < _RELATED_SHARE * other.rates.get(folded, 0) for other in self._around.related)

    def _is_two_words(self, folded: str, rate: float) -> bool:
        """A commoner word with an elided one or a suffix, as in `l'any` and `Bakı'da`."""
        longest = max(folded.split("'"), key=len)
        return longest != folded and len(longest) > 2 and self.rates.get(longest, 0) > rate / 2

    @cached_property
    def _twins(self) -> Twins:
        return Twins(self.rates, self._candidates, self._listed.__contains__)

    @cached_property
    def _trusted(self) -> list[str]:
        later = (word for word in self._candidates[_TRUSTED:MOST_WORDS] if self._attestations[word] > 1)
        return [*self._candidates[:_TRUSTED], *later]

    @cached_property
    def _shape(self) -> Shape:
        return Shape(self._trusted)

    @cached_property
    def _letters(self) -> set[str]:
        """This keeps out wrong encodings and other languages' accents. A script of syllables has many rare signs."""
        letters = Counter("".join(self._trusted))
        return {letter for letter, count in letters.items() if count >= self._cased * letters.total() * _OWN_LETTER}


def sift(declaration: Declaration, evidence: SourceEvidence, around: NearbyLanguages, most: int) -> WordUsage:
    sieve = _Sieve(declaration, evidence, around)
    words = list(islice(sieve.words(), most))
    return WordUsage(declaration.casing == "turkic", sieve.rates, sieve.casings, words)
