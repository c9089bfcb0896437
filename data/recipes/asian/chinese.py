"""Chinese: wordfreq's words in simplified characters, with their traditional spellings as variants."""

from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

import regex
from opencc import OpenCC  # type: ignore[import-untyped]

from data.recipes.asian import lexemes
from data.recipes.asian.lexemes import Lexeme, Spelling
from data.recipes.counts import word_counts
from data.recipes.sources import WORDFREQ
from lexicode.formats.records import Source

JIEBA = Source("jieba", "MIT", "lexicon", "Jieba's dictionary, by Sun Junyi", "https://github.com/fxsjy/jieba")
OPENCC = Source(
    "opencc", "Apache-2.0", "lexicon", "OpenCC, by Carbo Kuo and others", "https://github.com/BYVoid/OpenCC"
)
LEMMAS = 28_000
# wordfreq folds the two scripts together, so the traditional share is an estimate.
TRADITIONAL_SHARE = 0.1


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    dictionary = (files("wordfreq") / "data" / "jieba_zh_orig.txt").read_text("utf-8")
    known = {line.partition(" ")[0] for line in dictionary.splitlines()}
    counts = word_counts("zh").items()
    listed = (Lexeme(word, count, word in known) for word, count in counts if regex.fullmatch(r"\p{Han}+", word))
    words = lexemes.commonest(listed, LEMMAS)
    converters, headwords = [OpenCC("s2tw"), OpenCC("s2t")], {word.headword for word in words}
    for word in words:
        spellings = dict.fromkeys(converter.convert(word.headword) for converter in converters)
        word.forms += (
            Spelling("", text, word.frequency * TRADITIONAL_SHARE) for text in spellings if text not in headwords
        )
    yield from lexemes.credited("zh", words, JIEBA, WORDFREQ)
    yield OPENCC, lexemes.forms("zh", words)
