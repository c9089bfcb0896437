"""Japanese: wordfreq's words, vouched for and conjugated by IPAdic's classes.

wordfreq counts stems and endings apart, so a conjugated form's frequency is a share of its verb's.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import regex

from data.recipes.asian import lexemes, mecab
from data.recipes.asian.grammar import INFLECTED, PARADIGMS, Grammar, Paradigm
from data.recipes.asian.lexemes import Lexeme, Spelling
from data.recipes.counts import word_counts
from data.recipes.packages import Package
from data.recipes.sources import WORDFREQ
from lexicode.formats.records import Source

IPADIC = Package("pypi", "ipadic", "1.0.0")
SOURCE = Source(
    "ipadic",
    "NAIST-2003",
    "lexicon",
    "IPAdic, Nara Institute of Science and Technology",
    "https://taku910.github.io/mecab/",
)
LEMMAS = 24_000
RAREST_FORM = 450
RARE_SHARE = 0.01
# The share of a verbal noun's uses that are followed by する.
VERBAL_SHARE = 0.3
_WORD = regex.compile(r"(?![ーぁぃぅぇぉゃゅょっァィゥェォャュョッ々])[\p{Han}\p{Hiragana}\p{Katakana}ー]+")


def _conjugate(grammar: Grammar, paradigm: Paradigm, stem: str, total: float) -> Iterator[Spelling]:
    for rule in paradigm.rules:
        frequency = total * grammar.shares.get(rule.inflection, RARE_SHARE)
        if frequency >= RAREST_FORM and len(stem + rule.append) > 1:
            yield Spelling(rule.inflection, stem + rule.append, frequency)


def _uses(paradigm: Paradigm, headword: str, counts: dict[str, float]) -> float:
    """A short stem may belong to several words, so it counts only so far as the headword itself is common."""
    stem = headword.removesuffix(paradigm.strip)
    stems = {stem + rule.append[:length] for rule in paradigm.rules for length in (1, 2)}
    if any(not rule.append for rule in paradigm.rules):
        stems.add(stem)
    return min(sum(counts.get(text, 0) for text in sorted(stems)), 8 * counts.get(headword, 0))


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    grammar, counts = Grammar("ja"), word_counts("ja")
    by_class = {name: paradigm for paradigm in grammar.paradigms for name in paradigm.classes}
    readings: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for cost, (_, subclass, _, _, conjugation, cell, headword, *_) in mecab.entries(
        IPADIC.path("ipadic", "dicdir", "sys.dic")
    ):
        if cell in ("*", "基本形") and headword in counts:
            readings[headword].append((cost, subclass, conjugation))
    found = []
    for word, count in counts.items():
        loan = count > 2_000 and regex.fullmatch(r"[\p{Katakana}ー]{3,}", word)
        if count < 300 or not _WORD.fullmatch(word) or not (word in readings or loan):
            continue
        lexeme = Lexeme(word, count, word in readings)
        conjugations = [by_class[name] for _, _, name in sorted(readings.get(word, [])) if name in by_class]
        auxiliary = len(word) == 1 or any(name.startswith("特殊") for _, _, name in readings.get(word, []))
        if conjugations and not auxiliary and word.endswith(conjugations[0].strip):
            paradigm = conjugations[0]
            stem = word.removesuffix(paradigm.strip)
            lexeme.forms += _conjugate(grammar, paradigm, stem, _uses(paradigm, word, counts))
        elif len(word) > 1 and any(subclass == "サ変接続" for _, subclass, _ in readings.get(word, [])):
            lexeme.forms += _conjugate(grammar, by_class["サ変・スル"], word, count * VERBAL_SHARE)
            lexeme.frequency -= sum(form.frequency for form in lexeme.forms)
        found.append(lexeme)
    words = lexemes.commonest(found, LEMMAS)
    yield from lexemes.credited("ja", words, SOURCE, WORDFREQ)
    yield INFLECTED, lexemes.forms("ja", words)
    yield PARADIGMS, grammar.facts()
