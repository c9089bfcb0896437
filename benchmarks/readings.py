"""How often a release's first reading of a word agrees with a treebank, apart for lexicons and for rules."""

import lzma
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click

from lexicode.cli.running import run
from lexicode.formats.records import BOUND, Form, Source, Unit
from lexicode.formats.release import Release
from lexicode_registry.catalogue.features import is_bundle
from lexicode_registry.catalogue.inventory import UD_FEATURES

_CATEGORIES = ("Case", "Number", "Person")
# Sources and treebanks name these cases differently.
_SAME = {"LOC": "ESS", "AT+ALL": "ALL", "AT+ABL": "ABL"}


class Reading(NamedTuple):
    unit: int
    inflection: str
    source: str


class Word(NamedTuple):
    lemma: str
    features: dict[str, str]


def first_readings(release: Release, language: str) -> dict[str, Reading]:
    units = ((u.rank, -u.zipf, "", u.id, u.source, u.text) for u in release.read(Unit, language) if u.kind == "lemma")
    forms = ((f.rank, -f.zipf, f.inflection, f.unit, f.source, f.text) for f in release.read(Form, language))
    ordered = sorted([*units, *forms], reverse=True)
    return {text.lower(): Reading(unit, cell, source) for *_, cell, unit, source, text in ordered if cell != BOUND}


def content_words(path: Path) -> dict[str, list[Word]]:
    words = defaultdict(list)
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        for cells in (line.split("\t") for line in file):
            if len(cells) == 10 and cells[3] in ("NOUN", "VERB", "ADJ") and " " not in cells[1]:
                given = (feature.partition("=") for feature in cells[5].split("|"))
                features = {name: UD_FEATURES[name].get(value, "") for name, _, value in given if name in _CATEGORIES}
                words[cells[1].lower()].append(Word(cells[2].lower(), features))
    return words


def agrees(inflection: str, words: list[Word]) -> bool | None:
    """Whether some use of the word has the bundle's case, number and person. None if they share no category."""
    tags = {_SAME.get(tag, tag) for tag in inflection.split(";")}
    named = [name for name in _CATEGORIES if tags & set(UD_FEATURES[name].values())]
    compared = [[word.features[name] in tags for name in named if word.features.get(name)] for word in words]
    return any(all(matches) for matches in compared if matches) if any(compared) else None


def scores(release: Release, language: str, treebank: Path) -> dict[str, list[float]]:
    readings, words = first_readings(release, language), content_words(treebank)
    methods = {source.name: "lexicon" if source.method == "lexicon" else "rule" for source in release.read(Source)}
    lemmas = {text: {word.lemma for word in uses} for text, uses in words.items()}
    by_unit = defaultdict(list)
    for text in words.keys() & readings.keys():
        by_unit[readings[text].unit].append(text)
    found: dict[str, list[float]] = defaultdict(list, known=[text in readings for text in words])
    for texts in by_unit.values():
        for text in (text for text in texts if readings[text].inflection):
            _, inflection, source = readings[text]
            if others := [bool(lemmas[text] & lemmas[other]) for other in texts if other != text]:
                found[f"lemma, {methods[source]}"].append(mean(others))
            if is_bundle(inflection) and (right := agrees(inflection, words[text])) is not None:
                found[f"features, {methods[source]}"].append(right)
    return found


@click.command()
@click.argument("treebanks", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(treebanks: tuple[Path, ...]) -> None:
    """Score the bundled release on CoNLL-U files that are named for their language, as `fi.conllu.xz`."""
    columns = ("known", "lemma, lexicon", "lemma, rule", "features, lexicon", "features, rule")
    click.echo(f"| language | {' | '.join(columns)} |\n| --- |{' ---: |' * len(columns)}")
    for path in treebanks:
        language = path.name.partition(".")[0]
        found = scores(Release.bundled(), language, path)
        cells = (f"{mean(found[name]):.2f} of {len(found[name]):,}" if found[name] else "" for name in columns)
        click.echo(f"| {language} | {' | '.join(cells)} |")


if __name__ == "__main__":
    run(main)
