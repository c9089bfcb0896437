"""Tamil: lemmas induced from wordfreq's list."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex

from data.recipes.asian import lexemes
from data.recipes.asian.grammar import INFLECTED, PARADIGMS, Grammar
from data.recipes.asian.induction import induce
from data.recipes.counts import word_counts
from data.recipes.sources import WORDFREQ
from lexicode.formats.records import Source

LEMMAS = 18_000
# Syllables with one sign at most. No word starts with a consonant that has no vowel, unless it is a loan.
_WORD = regex.compile("(?![ஙஞடணதநமயரலவழளறன]்)(?:[ஃ-ஔ]|[க-ஹ][ா-்]?)+")


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    grammar = Grammar("ta")
    counts = {word: count for word, count in word_counts("ta").items() if _WORD.fullmatch(word)}
    words = lexemes.commonest(induce(grammar, counts), LEMMAS)
    yield WORDFREQ, lexemes.units("ta", words)
    yield INFLECTED, lexemes.forms("ta", words)
    yield PARADIGMS, grammar.facts()
