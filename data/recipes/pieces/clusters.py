"""The clusters of the scripts whose letters take marks, so that even a word no list has is cut between clusters."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import regex

from data.recipes.counts import word_counts
from data.recipes.frequencies import band
from data.recipes.pieces import letters
from data.recipes.pieces.fallback import SOURCE
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts

LANGUAGES = ("hi", "si", "ta", "th")
WORDS = 300_000
RAREST = 300
# How much of its expected frequency a cluster is given where the list lacks it.
UNSEEN_SHARE = 0.5
# Some keyboards type a consonant with its nukta as one character, which NFC takes apart.
_PRECOMPOSED = {unicodedata.normalize("NFC", chr(point)): chr(point) for point in range(0x958, 0x960)}
PRECOMPOSED_SHARE = 0.5
_CONSONANTS = regex.compile(r".*\p{L}\p{ccc=Nukta}?")


def _rates(language: str) -> dict[str, float]:
    """As counted, or as expected if a cluster's consonants and its signs were independent."""
    rates, bases, signs = (defaultdict[str, float](float) for _ in range(3))
    for token, count in islice(word_counts(language).items(), WORDS):
        for word in letters.words(token):
            for cluster in letters.clusters(word) if not word.isascii() else ():
                rates[cluster] += count
    for cluster, rate in rates.items():
        if base := _CONSONANTS.match(cluster):
            bases[base[0]] += rate
            signs[cluster[base.end() :]] += rate
    total = sum(signs.values())
    # A letter that takes few signs is a vowel, or stands in a handful of words.
    for consonants in [text for text in bases if sum(text + sign in rates for sign in signs) > 3]:
        for sign, rate in signs.items():
            rates.setdefault(consonants + sign, UNSEEN_SHARE * bases[consonants] * rate / total)
    for cluster, rate in list(rates.items()):
        typed = regex.sub(r".\p{ccc=Nukta}", lambda found: _PRECOMPOSED.get(found[0], found[0]), cluster)
        rates.setdefault(typed, PRECOMPOSED_SHARE * rate)
    return rates


def _pieces() -> Iterator[facts.Piece]:
    for language in LANGUAGES:
        for cluster, rate in sorted(_rates(language).items(), key=lambda item: -item[1]):
            if rate >= RAREST and len(cluster) > 1:
                yield facts.Piece(language, facts.group(cluster), band(rate))


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    yield SOURCE, _pieces()
