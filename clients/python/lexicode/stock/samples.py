"""Text to fit first vectors on and to measure with."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lexicode.dictionaries.dictionary import Dictionary
from lexicode.stock import english
from lexicode.stock.bpe import Bpe
from lexicode.stock.material import Material
from lexicode.stock.usage import Usage, commonest

if TYPE_CHECKING:
    from lexicode.stock.running import Runner

_FITTED_TOKENS, _MOST_FITTED_TOKENS = 2000, 8000
_ODD_ENGLISH_TOKENS = 800
# To show whether it knows a language, the base writes so many texts, of so many tokens after a prompt of so many.
_TRIALS, _TRIAL_TOKENS, _PROMPT_TOKENS = 16, 24, 16
_KNOWN_SHARE = 0.5
_USUAL_SPELLINGS, _USUAL_SHARE = 30_000, 1e-5


class MeasuredText(NamedTuple):
    name: str
    texts: list[str]


def to_measure(material: Material) -> list[MeasuredText]:
    """Sentences that played no part in choosing the tokens. Made-up text measures the lexicon against itself."""
    held_out = material.text and material.text.held_out
    own = [MeasuredText("your text, held out", held_out)] if held_out else []
    return [*own, MeasuredText("English", list(english.HELD_OUT))]


def to_fit(material: Material, bpe: Bpe, total: int | None = None) -> list[list[int]]:
    """As tokens, about `total` if that is given. Real text shows the model's states best, so it gets a double part."""
    parts = len(material.usages) + 2 * bool(material.text)
    usual = min(_MOST_FITTED_TOKENS // parts, _FITTED_TOKENS // 2 if material.text else _FITTED_TOKENS)
    each = usual if total is None else total // parts
    tokens = [text for tag, usage in material.usages.items() for text in taken(_paragraphs(tag, usage), bpe, each)]
    if material.text:
        lines = random.Random(0).sample(material.text.lines, len(material.text.lines))
        tokens += taken(lines, bpe, 2 * each)
    return tokens


def are_known(runner: "Runner", base: Bpe, material: Material, words: Dictionary) -> bool:
    """Whether the base writes all the languages in real words."""

    def written(tag: str, usage: Usage) -> list[str]:
        chance = random.Random(f"prompt {tag} {_TRIALS}")
        prompts = [tokens[:_PROMPT_TOKENS] for tokens in base.encode([usage.sentence(chance) for _ in range(_TRIALS)])]
        # Left to itself, a small model soon ends the paragraph and drifts into English.
        counts = base.counts(commonest(usage.in_text, _USUAL_SPELLINGS))
        usual = np.flatnonzero(counts > _USUAL_SHARE * counts.sum()).tolist()
        texts = runner.continuations(
            prompts, _TRIAL_TOKENS, {each for each in usual if b"\n" not in base.spellings[each]}
        )
        return [b"".join(base.spellings[token] for token in tokens).decode(errors="ignore") for tokens in texts]

    def listed_share(texts: list[str], tag: str) -> float:
        """Of the distinct words that are too long to be listed by chance."""
        found = {word.text: word for text in texts for word in words.analyze(text, tag) if len(word.text.encode()) > 4}
        return sum(word.lemma is not None and not word.guessed for word in found.values()) / (len(found) + 1)

    return set(material.usages) <= set(words.languages) and all(
        listed_share(written(tag, usage), tag) >= _KNOWN_SHARE for tag, usage in material.usages.items()
    )


def english_to_fit(usage: Usage, bpe: Bpe, made_up: int = _ODD_ENGLISH_TOKENS) -> list[list[int]]:
    """Made-up English too, rich in rare words. Otherwise any text that puzzles the model would count as foreign."""
    odd = replace(usage, words={word: uses**0.6 for word, uses in usage.words.items()})
    chance = random.Random("fit English")
    sentences = (odd.sentence(chance) for _ in count()) if odd.words else ()
    return [*bpe.encode(english.FITTED), *taken(sentences, bpe, made_up)]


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
