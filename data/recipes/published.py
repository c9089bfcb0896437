"""What the builder needs to know of the published release, across its languages."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from data.recipes.caching import cached, code
from data.recipes.usage import fold
from lexicode.formats.records import NO_LANGUAGE, Form, Identifier, Language, Unit
from lexicode.formats.release import Release


class PublishedWords(NamedTuple):
    rates: dict[str, float]  # by folded spelling, the commonest first
    names: set[str]  # the folded spellings that are only ever listed with a capital


def _vocabulary(release: Release, tag: str) -> PublishedWords:
    spellings = [(u.text, u.zipf) for u in release.read(Unit, tag) if u.kind == "lemma"]
    spellings += ((form.text, form.zipf) for form in release.read(Form, tag))
    rates = defaultdict[str, float](float)
    for text, zipf in spellings:
        rates[fold(text)] = max(rates[fold(text)], 10 ** (zipf / 10))
    names = set(rates) - {text for text, _ in spellings}
    return PublishedWords(dict(sorted(rates.items(), key=lambda item: -item[1])), names)


@cache
def vocabulary(release: Release, tag: str) -> PublishedWords:
    return cached(f"vocabulary-{tag}", (release.digest, code("published.py")), lambda: _vocabulary(release, tag))


@cache
def highest_rates(release: Release, script: str) -> dict[str, float]:
    """Each folded spelling's highest rate in the languages of a script."""
    highest: dict[str, float] = {}
    for language in release.read(Language):
        if script in language.scripts.split():
            rates = vocabulary(release, language.tag).rates
            highest.update({word: rate for word, rate in rates.items() if rate > highest.get(word, 0)})
    return highest


@cache
def concepts(release: Release) -> dict[str, int]:
    """The id of each concept, by its synset in WordNet 3.0."""
    return {found.value: found.unit for found in release.read(Identifier, NO_LANGUAGE) if found.scheme == "wn30"}


@cache
def languages(release: Release) -> frozenset[str]:
    return frozenset(release.folders)
