"""Which listed spellings are words. A count alone never justifies an id, so each must pass every test here."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import regex

from data.recipes.published import Vocabulary
from data.recipes.recipe import Declaration
from data.recipes.usage import Attested, Usage, band
from data.recipes.words import weighing
from data.recipes.words.evidence import Evidence
from lexicode_registry.catalogue.vetting import vetted_text

# Rates are uses in a billion words.
_MOST_WORDS = 32_000
_RAREST = 500
# What a short spelling needs if no lexicon has it, by its letters: most are initials, fragments or abbreviations.
_SHORT = {1: 1_000_000, 2: 100_000, 3: 15_000}
_LONGEST = 32
# A name or an acronym that no lexicon has is news or scripture, and must be common to earn a place.
_NAME, _ACRONYM = 8_000, 40_000
# A word of a contact language is at home if it is this common, and this many times as common as there.
_BORROWED, _BORROWED_FACTOR = 60_000, 2
# A word is lower case if it is written so in this share of its uses, or in the second where a lexicon agrees.
_LOWER, _LOWER_WITH_LEXICON = 0.3, 0.04
# Under this share a word is capitalized; between it and `_LOWER` its case is in doubt.
_CAPITALIZED = 0.12
# A letter belongs to the language if it is this share of the letters of its well attested words.
_OWN_LETTER = 1 / 4_000
# A spelling is a misspelling of one that has more accents and this many times its uses.
_ACCENTED_FACTOR = 2

_CASED_SCRIPTS = {"Latn", "Cyrl", "Grek", "Armn"}
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{M}*)\p{M}|'")
_ODD = regex.compile(r"(\p{L})\1\1|^[b-df-hj-np-tv-xz]+$|[-']$|-|^\p{M}|\p{ccc=Virama}\p{M}|\p{Mc}{3}")
_STROKED = str.maketrans("đħıłøəɓɗƙŋ", "dhiloebdkn")


def _bare(text: str) -> str:
    if text.isascii():
        return text.replace("'", "")
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_STROKED)


def _accents(text: str) -> int:
    decomposed = unicodedata.normalize("NFD", text)
    return len(decomposed) - len(_bare(text)) + (decomposed != decomposed.translate(_STROKED))


class _Sieve:
    def __init__(self, declaration: Declaration, evidence: Evidence, contacts: Sequence[Vocabulary]) -> None:
        datasets = [given.dataset for given in declaration.inputs]
        self._tag, self._limits, self._contacts = declaration.tag, declaration.words, contacts
        self._cased = declaration.scripts[0] in _CASED_SCRIPTS
        lists = [weighing.Weighted(datasets[place], found) for place, found in evidence.lists.items() if found.rates]
        self._lists = sorted(lists, key=lambda found: -found.weight)
        self._lexicons = [(datasets[place], found.entries) for place, found in evidence.lexicons.items()]
        # The lexicons that are taken at their word. A glossary, or a list in lower case, is only a witness.
        self._dictionaries = [found for each, found in self._lexicons if each.cased and each.format != "glossary"]
        self.rates = weighing.merged(lists)
        for stray in set().union(*(weighing.strays(self.rates, other) for other in contacts)):
            del self.rates[stray]
        self.casings = weighing.casings(lists) if self._cased else {}

    def words(self) -> Iterator[Attested]:
        for folded, rate in self.rates.items():
            if rate < _RAREST:
                return
            known = [text for entries in self._dictionaries for text in entries.get(folded, ())]
            text = self._true_case(folded, known)
            sound = text and (self._is_sound(folded, rate) if known else self._is_sound_alone(text, folded, rate))
            if text and sound and vetted_text(text, self._tag) == text:
                yield self._attested(text, folded, rate)

    def _attested(self, text: str, folded: str, rate: float) -> Attested:
        for dataset, entries in self._lexicons:
            if entries.get(folded, {}).get(text if dataset.cased else folded):
                return Attested(text, band(rate), dataset.source.name, True)
        first = next(found.dataset for found in self._lists if folded in found.words.rates)
        return Attested(text, band(rate), first.source.name, False)

    def _true_case(self, folded: str, known: list[str]) -> str | None:
        """None where nothing shows it, or the evidence is split."""
        if not self._cased:
            return folded
        shares = self.casings.get(folded)
        if shares is None:
            if any(found.dataset.cased and folded in found.words.rates for found in self._lists):
                return folded if folded in known or not known else known[0]
            return folded if folded in known else next(iter(known), None)
        lower, usual = shares.get(folded, 0), next((text for text in shares if text != folded), folded)
        if folded in known and (lower >= _LOWER_WITH_LEXICON or usual.isupper()):
            return folded
        if known and folded not in known:
            return usual if usual in known else known[0]
        return folded if lower >= _LOWER else usual if lower < _CAPITALIZED else None

    def _is_sound(self, folded: str, rate: float) -> bool:
        """For a spelling that a lexicon has. Lexicons list every letter of the alphabet too."""
        return (len(folded) > 1 or rate >= _SHORT[2]) and len(folded) <= _LONGEST and not folded.endswith("'")

    def _is_sound_alone(self, text: str, folded: str, rate: float) -> bool:
        """For a spelling that only lists attest."""
        if len(folded) > _LONGEST or rate < _SHORT.get(len(folded), 0):
            return False
        if text != folded and not self._is_name(text, folded, rate):
            return False
        return (
            (self._is_listed(folded) or (not self._limits.vouched and self._is_witnessed(folded)))
            and not _ODD.search(folded)
            and self._letters.issuperset(folded)
            and not self._is_foreign(text, folded, rate)
            and not self._lacks_accents(folded, rate)
            and not self._is_two_words(folded, rate)
        )

    def _witnesses(self, folded: str) -> int:
        names = {found.dataset.source.name for found in self._lists if folded in found.words.rates}
        return len(names | {dataset.source.name for dataset, entries in self._lexicons if folded in entries})

    def _is_witnessed(self, folded: str, factor: float = 1) -> bool:
        """By two sources, or by one with a clear margin over what that one has by chance."""
        margin = self._limits.margin * factor
        return self._witnesses(folded) > 1 or any(
            found.words.rates.get(folded, 0) >= margin * found.words.floor for found in self._lists
        )

    def _is_name(self, text: str, folded: str, rate: float) -> bool:
        if text.isupper():
            return rate >= _ACRONYM and len(text) <= 5 and self._witnesses(folded) > 1
        return rate >= _NAME and text[1:] == folded[1:] and self._is_witnessed(folded, factor=4)

    def _is_foreign(self, text: str, folded: str, rate: float) -> bool:
        """A word of a contact language, or one of its names in lower case. Its names are every language's."""
        return any(
            folded not in other.names if text != folded else rate < max(_BORROWED, _BORROWED_FACTOR * theirs)
            for other in self._contacts
            if (theirs := other.rates.get(folded))
        )

    def _lacks_accents(self, folded: str, rate: float) -> bool:
        return any(
            self.rates[twin] >= (rate / _ACCENTED_FACTOR if self._is_listed(twin) else rate * _ACCENTED_FACTOR)
            for twin in self._accented.get(_bare(folded), ())
            if twin != folded and _accents(twin) >= _accents(folded)
        )

    def _is_listed(self, folded: str) -> bool:
        return any(folded in entries for _, entries in self._lexicons)

    def _is_two_words(self, folded: str, rate: float) -> bool:
        """A commoner word with an elided one or a suffix, as in `l'any` and `Bakı'da`."""
        longest = max(folded.split("'"), key=len)
        return longest != folded and len(longest) > 2 and self.rates.get(longest, 0) > rate

    @cached_property
    def _accented(self) -> dict[str, list[str]]:
        spellings = defaultdict(list)
        for folded in islice(self.rates, 2 * _MOST_WORDS) if self._cased else ():
            if (bare := _bare(folded)) != folded:
                spellings[bare].append(folded)
        return spellings

    @cached_property
    def _letters(self) -> set[str]:
        """Those of the commonest words, which keeps out wrong encodings and other languages' accents."""
        letters = Counter("".join(islice(self.rates, max(1_000, min(len(self.rates) // 4, 10_000)))))
        # A script with signs for syllables has many that are rare.
        least = letters.total() * _OWN_LETTER if self._cased else 1
        return {letter for letter, count in letters.items() if count >= least}


def sift(declaration: Declaration, evidence: Evidence, contacts: Sequence[Vocabulary]) -> Usage:
    sieve = _Sieve(declaration, evidence, contacts)
    words = list(islice(sieve.words(), _MOST_WORDS))
    return Usage(declaration.casing == "turkic", sieve.rates, sieve.casings, words)
