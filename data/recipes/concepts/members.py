"""The words that wordnets, Wiktionary and CLDR give for each of WordNet's synsets."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from data.recipes.concepts.wordnet import corpus
from data.recipes.sources import CLDR_WORDNET, WIKTIONARY, WORDNETS
from lexicode.formats.records import Source
from lexicode_registry.catalogue.inventory import pairs

ISO_639_3 = pairs(
    "vi:vie si:sin de:deu fr:fra es:spa ru:rus tr:tur fi:fin hi:hin ar:arb zh:cmn ja:jpn ko:kor th:tha ta:tam id:ind "
    "pt:por it:ita pl:pol"
)
# Dictionaries mark Arabic vowels and Russian stress, and the Chinese wordnet appends particles. Running text does not.
_NOTATION = regex.compile(r"[\u064b-\u0652\u0670\u0640]|(?<=\p{Cyrillic})[\u0300\u0301]|\+\p{Han}+$")


class Member(NamedTuple):
    concept: str
    language: str
    text: str
    source: Source


def plain(text: str) -> str:
    return _NOTATION.sub("", unicodedata.normalize("NFC", text)).replace("_", " ").replace("’", "'").strip()


def _read(path: Path, tag: str, source: Source) -> Iterator[Member]:
    for line in path.read_text("utf-8").splitlines():
        synset, kind, text, *_ = *line.split("\t"), "", ""
        if kind in ("lemma", f"{ISO_639_3[tag]}:lemma"):
            yield Member(synset.replace("-s", "-a"), tag, plain(text), source)


def members(tag: str) -> Iterator[Member]:
    if code := ISO_639_3.get(tag):
        yield from _read(corpus("extended_omw", "wikt", f"wn-wikt-{code}.tab"), tag, WIKTIONARY)
        yield from _read(corpus("extended_omw", "cldr", f"wn-cldr-{code}.tab"), tag, CLDR_WORDNET)
        for name, source in WORDNETS.items():
            if name.endswith(code):
                yield from _read(corpus("omw-1.4", f"{name}.tab"), tag, source)
