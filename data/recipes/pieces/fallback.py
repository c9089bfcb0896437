"""One list of merges over the clusters of all scripts, and how much each language needs each piece."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from data.recipes.counts import word_counts
from data.recipes.frequencies import band
from data.recipes.pieces import code, letters, others
from data.recipes.pieces.tails import Rows, tail, with_unlisted
from data.recipes.pieces.vocabulary import Vocabulary, learn
from data.recipes.recipe import Recipe
from lexicode.formats.records import CODE, NO_LANGUAGE, Source
from lexicode_registry.catalogue import facts

SOURCE = Source(
    "lexicode-pieces",
    "CC-BY-SA-4.0",
    "rule",
    "Pieces learned by BPE from the seed's word lists and from the words of wordfreq, simplemma, the Universal "
    "Declaration of Human Rights (UDHR in XML), Unicode CLDR, jusText's stop lists, and the translations of Scratch "
    "(BSD-3-Clause), Blockly (Apache-2.0) and Django (BSD-3-Clause)",
    "",
)
# The weights of the default table: its first language, and `und`, which stands for hundreds.
FIRST_WEIGHT, OTHERS_WEIGHT = 3, 4
RAREST = 8_000
QUANTUM = 2_500
# A language's use of a piece is stated if it is this frequent, or this share of the piece's greatest use.
STATED, STATED_SHARE = 2_500, 0.3


def pieces(vocabulary: Vocabulary) -> Iterator[facts.Piece]:
    for text, uses in vocabulary.uses.items():
        least = min(STATED, STATED_SHARE * max(uses.values()))
        for language, use in uses.items():
            if use * (OTHERS_WEIGHT if language == NO_LANGUAGE else 1) >= least:
                yield facts.Piece(language, facts.group(text), band(use))


def build(languages: Sequence[str], lexicons: Iterable[Recipe]) -> Iterator[tuple[Source, Iterable[Any]]]:
    rows = Rows(lexicons)
    words = [word for tag in languages for word in tail(tag, with_unlisted(word_counts(tag)), rows, QUANTUM)]
    words += tail(CODE, ((word, count, 0) for word, count in code.word_counts().items()), rows, QUANTUM)
    words += tail(NO_LANGUAGE, others.frequencies(set(languages)), rows, QUANTUM / OTHERS_WEIGHT)
    weights = {**dict.fromkeys([*languages, CODE], 1.0), languages[0]: FIRST_WEIGHT, NO_LANGUAGE: OTHERS_WEIGHT}
    vocabulary = learn(words, weights, RAREST, map(letters.clusters, rows.headwords))
    yield SOURCE, pieces(vocabulary)
    yield SOURCE, (facts.Merge(rank, left, right) for rank, (left, right) in enumerate(vocabulary.merges))
