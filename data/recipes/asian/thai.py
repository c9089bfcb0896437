"""Thai: the words of the Thai National Corpus and the textbook corpus, vouched for by PyThaiNLP's dictionary."""

from collections.abc import Iterable, Iterator
from typing import Any

import regex

from data.recipes.asian import lexemes
from data.recipes.asian.lexemes import Lexeme
from data.recipes.counts import PYTHAINLP, word_counts
from lexicode.formats.records import Source

SOURCE = Source("pythainlp", "CC0-1.0", "lexicon", "PyThaiNLP's word lists", "https://github.com/PyThaiNLP/pythainlp")
LEMMAS = 22_000
# Only a dictionary can tell a rarer word from a typing or segmentation error.
UNVOUCHED = 3_000
_WORD = regex.compile("(?!.*(?:เเ|[่-๋]{2}|[่-๋][ัิ-ู]))[ก-ฮเ-ไ][ก-ฺเ-ๅ็-์]+")


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    known = set(PYTHAINLP.path("pythainlp", "corpus", "words_th.txt").read_text("utf-8-sig").splitlines())
    listed = (
        Lexeme(word, count, word in known)
        for word, count in word_counts("th").items()
        if _WORD.fullmatch(word) and (word in known or count >= UNVOUCHED)
    )
    yield SOURCE, lexemes.units("th", lexemes.commonest(listed, LEMMAS))
