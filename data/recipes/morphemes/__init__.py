"""English morphemes, and the analyses of the seed's English lemmas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from data.recipes import lexicons
from data.recipes.frequencies import band, frequencies
from data.recipes.morphemes.analysis import Analyser, Part
from data.recipes.recipe import Recipe
from lexicode.formats.records import BOUND, Source
from lexicode_registry.catalogue import facts

AFFIXES = Source("affixes", "MIT", "model", "Model-written English affixes.", "")
ANALYSES = Source(
    "analyses",
    "MIT AND WordNet",
    "rule",
    "Analyses by affix rules, checked against WordNet 3.0's links and glosses.",
    "",
)
# A stem is no word, so any real reading of its spelling comes first.
BOUND_RANK = 9


def _key(part: Part) -> facts.Key:
    return facts.Key("morpheme" if "-" in part.unit else "lemma", "en", part.unit)


def _build() -> Iterator[tuple[Source, Iterable[Any]]]:
    stated = (fact for _, batch in lexicons.WORDS["en"].batches() for fact in batch)
    lemmas = [fact.unit.text for fact in stated if isinstance(fact, facts.Unit) and isinstance(fact.unit, facts.Key)]
    analyser = Analyser([lemma for lemma in lemmas if lemma.isascii() and lemma.isalpha()])
    analyses = {word: parts for word in analyser.words if len(parts := analyser.parts(word)) > 1}
    uses = defaultdict[Part, float](float)
    for word, parts in analyses.items():
        for part in parts:
            uses[part] += frequencies("en").get(word.lower(), 1)

    def morphemes() -> Iterator[facts.Fact]:
        for affix in analyser.affixes:
            # An affix is needed most in words too rare to be listed, so each counts as common.
            own, *others = (Part(affix.name, spelling) for spelling in affix.spellings)
            yield facts.Unit(_key(own), zipf=band(uses[own] + 30_000))
            for part in others:
                yield facts.Form(_key(part), "", affix.name.replace(own.text, part.text), band(uses[part] + 1_000))

    stems = [part for part in uses if "-" not in part.unit and part.text != part.unit]
    yield AFFIXES, morphemes()
    yield ANALYSES, (facts.Form(_key(stem), BOUND, stem.text, 0, BOUND_RANK) for stem in stems)
    yield ANALYSES, (facts.Components(facts.word("en", w), list(map(_key, parts))) for w, parts in analyses.items())


RECIPES = [Recipe("morphemes", _build)]
