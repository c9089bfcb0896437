"""Tables that no package has, written by a model: attachments, classes of letters, and everyday sentences."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from data.recipes import asian, lexicons
from data.recipes.recipe import Recipe
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts

SOURCE = Source(
    "written-tables", "MIT", "model", "Model-written attachments, letter classes and everyday sentences.", ""
)
# No list counts sentences. This is about where a multilingual table starts to give rows.
SENTENCE_BAND = 42
_HERE = Path(__file__).parent


def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((_HERE / name).read_text("utf-8"))


def _spellings(recipe: Recipe) -> set[str]:
    stated = [fact for _, batch in recipe.batches() for fact in batch]
    forms = {fact.text for fact in stated if isinstance(fact, facts.Form)}
    return forms | {
        fact.unit.text for fact in stated if isinstance(fact, facts.Unit) and isinstance(fact.unit, facts.Key)
    }


def _attachments() -> Iterator[facts.Fact]:
    table = _table("attachments.toml")
    for recipe in (*lexicons.WORDS.values(), *asian.RECIPES):
        language, spellings = recipe.name, _spellings(recipe)
        for entry in (table[language], table["*"]):
            for slot, spaced, joined in (("before", "{} ", "prefix"), ("after", " {}", "suffix")):
                words = (word for word in entry.get(slot, "").split() if word in spellings)
                yield from (facts.Attachment(language, slot, spaced.format(word)) for word in words)
                for text in entry.get(joined, []):
                    yield facts.Attachment(language, slot, text)
                    if len(text) > 1 and text not in spellings:
                        yield facts.Unit(facts.group(text))


def _classes() -> Iterator[facts.Fact]:
    for language, classes in _table("classes.toml").items():
        for name, members in classes.items():
            key = facts.Key("class", language, name)
            yield facts.Unit(key)
            yield from (facts.Member(key, facts.group(member)) for member in members.split())


def _sentences() -> Iterator[facts.Fact]:
    lines = (_HERE / "sentences.txt").read_text("utf-8").splitlines()
    rows = {line.split("\t")[0]: line.split("\t")[1].split("|") for line in lines if not line.startswith("#")}
    concepts = [facts.Concept(facts.OutsideId("phrasebook", text), text) for text in rows["en"]]
    yield from concepts
    for language, sentences in rows.items():
        for concept, text in zip(concepts, sentences, strict=True):
            if text != "-":
                key = facts.Key("sentence", language, text)
                yield facts.Unit(key, zipf=SENTENCE_BAND)
                yield facts.Sense(key, concept.unit)
                if "'" in text:
                    yield facts.Form(key, "", text.replace("'", "’"))


def _build() -> Iterator[tuple[Source, Iterable[Any]]]:
    yield SOURCE, [*_attachments(), *_classes(), *_sentences()]


RECIPES = [Recipe("written", _build)]
