"""Sinhala: lemmas induced from a news corpus's word list, with the spellings that differ by joiners as variants."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from data.recipes.asian import lexemes
from data.recipes.asian.grammar import INFLECTED, PARADIGMS, Grammar
from data.recipes.asian.induction import induce
from data.recipes.asian.lexemes import Lexeme, Spelling
from data.recipes.counts import word_counts
from lexicode.formats.records import Source
from lexicode_registry.catalogue.spelling import JOINER

SOURCE = Source("sinling", "Apache-2.0", "corpus", "SinLing, by Yasas Senarath", "https://github.com/ysenarath/sinling")
LEMMAS = 26_000
# Lemmas this common are likely to have a row, so even their rare forms shorten text.
COMMON, RARE_FORM, RAREST_FORM = 4_000, 250, 65
# Typists and converters drop joiners, so a common word gets that spelling whether or not the corpus has it.
JOINERLESS = 500

_CONSONANT = "[\u0d9a-\u0dc6]"
_VOWEL_SIGN = "[\u0dcf-\u0ddf\u0df2]"
# A syllable is a vowel, or consonants joined by a virama and a joiner with one sign at most.
_WORD = regex.compile(
    f"(?:(?:[\u0d85-\u0d96]|{_CONSONANT}(?:\u0dca\u200d{_CONSONANT})*(?:\u0dca|{_VOWEL_SIGN})?)[\u0d82\u0d83]?)+"
)


def _spellings() -> dict[str, Counter[str]]:
    """Well-formed spellings, by their letters without joiners."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in word_counts("si").items():
        if count < RAREST_FORM / 3:
            break
        word = unicodedata.normalize("NFC", word.replace("\u200d\u0dca\u200d", "\u0dca\u200d"))
        if _WORD.fullmatch(word):
            found[word.replace(JOINER, "")][word] += round(count)
    return found


def _respell(lexeme: Lexeme, spellings: dict[str, Counter[str]]) -> Lexeme:
    def variants(form: Spelling) -> list[Spelling]:
        counts = spellings.get(form.text) or Counter({form.text: 0})
        if form.frequency >= JOINERLESS:
            counts.setdefault(form.text, 1)
        ranked = counts.most_common()
        kept = [(text, n) for text, n in ranked if text in (ranked[0][0], form.text) or n >= RARE_FORM]
        return [Spelling(form.inflection, text, count) for text, count in kept]

    floor = RAREST_FORM if lexeme.total >= COMMON else RARE_FORM
    headword, *others = variants(Spelling("", lexeme.headword, lexeme.frequency))
    for form in lexeme.forms:
        if form.frequency >= floor:
            others += variants(form)[: 1 if form.text == lexeme.headword else None]
    return Lexeme(headword.text, headword.frequency, lexeme.vouched, others)


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    grammar, spellings = Grammar("si"), _spellings()
    fronting = grammar.table["fronting"]
    back_vowel = regex.compile(f"[{''.join(fronting)}]|(?<={_CONSONANT})(?={_CONSONANT})")

    def front(stem: str) -> str:
        return str(back_vowel.sub(lambda vowel: fronting[vowel[0]], stem))

    totals = Counter({letters: counts.total() for letters, counts in spellings.items()})
    found = induce(grammar, {word: n for word, n in totals.most_common() if n >= RAREST_FORM}, front)
    words = [_respell(lexeme, spellings) for lexeme in lexemes.commonest(found, LEMMAS)]
    yield SOURCE, lexemes.units("si", words)
    yield INFLECTED, lexemes.forms("si", words)
    yield PARADIGMS, grammar.facts()
