"""Tests that know a typo, a wrong encoding or another language's word by comparing it with the language's own words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

import regex

# A spelling is a slip for one that is this many times as common, by how the two differ.
_INNER_ACCENT, _FINAL_ACCENT, _SOUND_ALIKE = 1 / 3, 2, 4
_ENDING = 2  # letters, in which accents often mark a form
# Runs of letters are used at the greatest length at which this share of the trusted words would pass unseen.
_PASSING = 0.7

_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}]\p{M}*)\p{M}|'")
# Letters that a neighbour's keyboard lacks, and what is typed for them.
_PLAIN = str.maketrans("đħıłøəɓɗƙƴŋɛɔҳқҷғңүөұәҗһҕҥ", "dhiloebdkyneoхкчгнуоуажхгн", "ʻ")
# The Indic blocks from Devanagari to Odia have one layout. Vowel length, sibilants, nasal signs and nukta sound alike.
_INDIC_ALIKE = {0x40: 0x3F, 0x42: 0x41, 0x08: 0x07, 0x0A: 0x09, 0x36: 0x38, 0x37: 0x38, 0x01: 0x02, 0x3C: None}
_ALIKE = {
    block + one: other and block + other for block in range(0x900, 0xB80, 0x80) for one, other in _INDIC_ALIKE.items()
} | {0x200C: None, 0x200D: None}
_DOUBLED = re.compile(r"(.)\1+")


def _bare(text: str) -> str:
    if text.isascii():
        return text.replace("'", "")
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text)).translate(_PLAIN)


def _accents(text: str) -> int:
    decomposed = unicodedata.normalize("NFD", text)
    return len(_ACCENTS.findall(decomposed)) + sum(ord(letter) in _PLAIN for letter in decomposed)


class Twins:
    """Spellings that differ only by accents, doubled letters, or letters that sound alike."""

    def __init__(self, rates: Mapping[str, float], words: Iterable[str], is_listed: Callable[[str], bool]) -> None:
        self._rates, self._is_listed = rates, is_listed
        families = defaultdict[str, list[str]](list)
        for word in words:
            families[_DOUBLED.sub(lambda run: run[1], _bare(word).translate(_ALIKE))].append(word)
        self._families = {word: family for family in families.values() if len(family) > 1 for word in family}

    def is_slip(self, word: str) -> bool:
        twins = (twin for twin in self._families.get(word, ()) if twin != word)
        return any(self._rates[twin] >= self._rates[word] * self._factor(word, twin) for twin in twins)

    def _factor(self, word: str, twin: str) -> float:
        if _bare(word) != _bare(twin) or _accents(twin) < _accents(word):
            # Short words often differ by no more than this.
            return _SOUND_ALIKE if len(word) > 4 else 10 * _SOUND_ALIKE
        inner = len(word) > 4 and word[:-_ENDING] != twin[:-_ENDING]
        return _INNER_ACCENT if inner or self._is_listed(twin) else _FINAL_ACCENT


def _runs(word: str, length: int) -> set[str]:
    padded = f" {word} "
    return {padded[at : at + length] for at in range(len(padded) - length + 1)}


class Shape:
    """The runs of letters that a language's trusted words have."""

    def __init__(self, trusted: Sequence[str]) -> None:
        for self._length in (3, 2, 1):
            runs = [_runs(word, self._length) for word in trusted]
            counts = Counter(chain.from_iterable(runs))
            unique = {run for run, count in counts.items() if count == 1}
            if sum(map(unique.isdisjoint, runs)) >= _PASSING * len(runs):
                break
        self._runs = set(counts)

    def fits(self, word: str) -> bool:
        return _runs(word, self._length) <= self._runs
