"""Links a language's headwords to the published concepts, wherever a source gives the sense."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from data.recipes import published
from data.recipes.caching import cached, code
from data.recipes.draft import Draft, Link, Word
from data.recipes.recipe import Declaration, Input, Recipe
from data.recipes.words import readers
from lexicode.formats import records
from lexicode.formats.release import Release
from lexicode_registry.catalogue.vetting import vetted_text

_MEMBERS = 2  # of one concept in one language
# A translation stands for a sense that has this share of its English word's uses.
_MAIN_SENSE = 0.85
# English words as common as this are mostly grammar, which WordNet knows only by chance: `will`, `in`, `can`.
_GRAMMAR = 60
# An emoji's name is a concept's if it is that concept's word in English and in this many other languages.
_AGREEING = 3
_WITNESS_LANGUAGES = ("de", "es", "fr", "it", "pt", "fi", "pl", "ru")
_SENSE_PARTS = dict(zip("12345", "nvara", strict=True))


class Sense(NamedTuple):
    text: str
    concept: int
    source: str


def _wordnet_lines(recipe: Recipe, name: str) -> Iterator[list[str]]:
    lines = Input(recipe.datasets["wordnet"], name).path().read_text("utf-8").splitlines()
    return (line.split() for line in lines if line[0] != " ")


def _main_senses(recipe: Recipe, base: Release) -> dict[str, int]:
    """The concept of each English word that has one main sense, and is no form of another word."""
    weights = defaultdict[str, Counter[str]](Counter)
    for key, offset, number, tagged in _wordnet_lines(recipe, "index.sense"):
        word, _, position = key.replace("_", " ").partition("%")
        # Most senses were never tagged in a corpus, but they are numbered from the commonest.
        weights[word][f"{offset}-{_SENSE_PARTS[position[0]]}"] = 100 * int(tagged) + 100 // int(number)
    forms = {form.text for form in base.read(records.Form, "en") if form.inflection}
    concepts, senses = published.concepts(base), {}
    for unit in base.read(records.Unit, "en"):
        if unit.text in weights and unit.text not in forms and unit.zipf < _GRAMMAR:
            ((synset, weight),) = weights[unit.text].most_common(1)
            if synset in concepts and weight >= _MAIN_SENSE * weights[unit.text].total():
                senses[unit.text] = concepts[synset]
    return senses


def _names(given: Input) -> dict[str, str]:
    return {emoji: entry["tts"][0] for emoji, entry in readers.emoji_names(given).items() if "tts" in entry}


def _emoji_concepts(annotations: Input, base: Release) -> dict[str, int]:
    def named(tag: str) -> dict[str, set[int]]:
        texts, concepts = {u.id: u.text for u in base.read(records.Unit, tag)}, defaultdict[str, set[int]](set)
        for link in base.read(records.Link, tag):
            if link.relation == "concept":
                concepts[texts[link.unit]].add(link.target)
        return {emoji: concepts[name] for emoji, name in _names(annotations._replace(name=tag)).items()}

    others, found = [named(tag) for tag in _WITNESS_LANGUAGES], {}
    for emoji, concepts in named("en").items():
        votes = sorted((-sum(concept in other.get(emoji, ()) for other in others), concept) for concept in concepts)
        if votes and -votes[0][0] >= _AGREEING and (len(votes) == 1 or votes[0][0] < votes[1][0]):
            found[emoji] = votes[0][1]
    return found


def _stated(given: Input, recipe: Recipe, base: Release) -> Iterator[tuple[str, int | None]]:
    key = (base.digest, code("concepts.py"))
    if given.dataset.format == "omw":
        yield from ((text, published.concepts(base).get(synset)) for text, synset in readers.senses(given))
    elif given.dataset.format == "glossary" and "wordnet" in recipe.datasets:
        main = cached("main-senses", (key, recipe.datasets["wordnet"]), lambda: _main_senses(recipe, base))
        yield from ((own, main.get(english)) for english, own in readers.translations(given))
    elif given.dataset.format == "annotations":
        emoji = cached("emoji-concepts", (key, given.dataset), lambda: _emoji_concepts(given, base))
        yield from ((name, emoji.get(character)) for character, name in _names(given).items())


def senses(declaration: Declaration, recipe: Recipe, base: Release) -> list[Sense]:
    return [
        Sense(clean, concept, given.dataset.source.name)
        for given in declaration.inputs
        for text, concept in dict.fromkeys(_stated(given, recipe, base))
        if concept and (clean := vetted_text(text, declaration.tag))
    ]


def link(draft: Draft, stated: list[Sense]) -> None:
    """Members are ranked by the sources that agree on them, then by frequency. Linked concepts are left as they are."""
    linked = {link.target for word in draft.words.values() for link in word.links if link.relation == "concept"}
    votes = defaultdict[int, dict[Word, list[str]]](dict)
    for text, concept, source in stated:
        word = draft.find(text) or draft.find(text, "phrase")
        if word and word.status != "deprecated" and concept not in linked:
            votes[concept].setdefault(word, []).append(source)
    for concept, members in votes.items():
        ranked = sorted(members.items(), key=lambda member: (-len(member[1]), -member[0].zipf, member[0].text))
        for position, (word, sources) in enumerate(ranked[:_MEMBERS], 1):
            word.links.append(Link("concept", position, concept, sources[0]))
