"""Text to fit first vectors on and to measure with: the user's own, or made up from the release's words."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from lexicode.stock import english
from lexicode.stock.bpe import Bpe
from lexicode.stock.material import Material
from lexicode.stock.usage import Usage

_FITTED_TOKENS, _MOST_FITTED_TOKENS = 2000, 8000
_ODD_ENGLISH_TOKENS = 800
_SHOWN_SENTENCES, _MOST_SHOWN_LANGUAGES = 200, 8


class Sample(NamedTuple):
    name: str
    texts: list[str]


def to_measure(material: Material) -> list[Sample]:
    made_up = [
        Sample(f"{tag}, made up", [usage.sentence(chance) for _ in range(_SHOWN_SENTENCES)])
        for tag, usage in list(material.usages.items())[:_MOST_SHOWN_LANGUAGES]
        for chance in [random.Random(f"measure {tag}")]
    ]
    own = [Sample("your text, held out", material.text.held_out)] if material.text and material.text.held_out else []
    return [*own, *made_up, Sample("English", list(english.HELD_OUT))]


def to_fit(material: Material, bpe: Bpe) -> list[list[int]]:
    """As tokens. Real text shows the model's states best, so it gets a double part."""
    parts = len(material.usages) + 2 * bool(material.text)
    each = min(_MOST_FITTED_TOKENS // parts, _FITTED_TOKENS // 2 if material.text else _FITTED_TOKENS)
    tokens = [text for tag, usage in material.usages.items() for text in taken(_paragraphs(tag, usage), bpe, each)]
    if material.text:
        lines = random.Random(0).sample(material.text.lines, len(material.text.lines))
        tokens += taken(lines, bpe, 2 * each)
    return tokens


def english_to_fit(usage: Usage, bpe: Bpe) -> list[list[int]]:
    """Made-up English too, rich in rare words. Otherwise any text that puzzles the model would count as foreign."""
    odd = replace(usage, words={word: uses**0.6 for word, uses in usage.words.items()})
    chance = random.Random("fit English")
    sentences = (odd.sentence(chance) for _ in count()) if odd.words else ()
    return [*bpe.encode(english.FITTED), *taken(sentences, bpe, _ODD_ENGLISH_TOKENS)]


def taken(texts: Iterable[str], bpe: Bpe, tokens: int) -> list[list[int]]:
    """The first texts, as tokens, until there are that many."""
    encoded = []
    for text in texts:
        encoded += bpe.encode([text])
        if (tokens := tokens - len(encoded[-1])) <= 0:
            break
    return encoded


def _paragraphs(tag: str, usage: Usage) -> Iterator[str]:
    chance = random.Random(f"fit {tag}")
    while True:
        yield (" " * usage.spaced).join(usage.sentence(chance) for _ in range(2))
