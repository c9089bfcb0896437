"""How often a release's cells agree with a lexicon that did not go into it, by the source of the form."""

from collections import Counter, defaultdict
from pathlib import Path

import click

from lexicode.cli.running import run
from lexicode.formats.records import Form, Unit
from lexicode.formats.release import Release
from lexicode.words import features

# Lexicons agree on how to name these. A form that says nothing of a category contradicts nothing.
_COMPARED = (
    {"SG", "DU", "PL"},
    {"1", "2", "3"},
    {"PRS", "PST", "FUT"},
    {"NOM", "ACC", "GEN", "DAT", "INS", "VOC", "PRT"},
    {"DEF", "INDF"},
)


def agrees(bundle: str, cell: set[str]) -> bool:
    tags = set(bundle.replace("/", ";").split(";"))
    return all(tags & cell & names or not (tags & names and cell & names) for names in _COMPARED)


def _rows(path: Path) -> set[tuple[str, str, str]]:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return {(row[0], row[1], row[2]) for row in rows if len(row) > 2}


def verdicts(release: Release, language: str, rows: set[tuple[str, str, str]]) -> Counter[tuple[str, bool]]:
    """For each row whose form the release has with cells: its source, and whether one of those cells agrees."""
    headwords = {unit.id: unit.text for unit in release.read(Unit, language)}
    forms = defaultdict(list)
    for form in release.read(Form, language):
        if ";" in form.inflection:
            forms[headwords[form.unit], form.text].append(form)
    found = Counter[tuple[str, bool]]()
    for lemma, text, written in rows:
        if text != lemma and (own := forms.get((lemma, text))):
            cell = set(features.inflection(written, keep_unknown=True).replace("/", ";").split(";"))
            found[own[0].source, any(agrees(form.inflection, cell) for form in own)] += 1
    return found


@click.command()
@click.argument("lexicons", nargs=-1, required=True, metavar="TAG=FILE...")
@click.option("--release", "path", type=click.Path(exists=True, path_type=Path), help="[default: the newest bundled]")
@click.option("--without", type=click.Path(exists=True, path_type=Path), help="A folder of files that did go in.")
def main(lexicons: tuple[str, ...], path: Path | None, without: Path | None) -> None:
    """Score a release on files in UniMorph's format, less the rows of files of the same name in --without."""
    release, total = Release(path) if path else Release.bundled(), Counter[tuple[str, bool]]()
    for language, _, name in (given.partition("=") for given in lexicons):
        seen = _rows(without / Path(name).name) if without and (without / Path(name).name).exists() else set()
        found = verdicts(release, language, _rows(Path(name)) - seen)
        right = sum(times for (_, is_right), times in found.items() if is_right)
        click.echo(f"{language}: {right / max(found.total(), 1):.3f} of {found.total():,}", err=True)
        total += found
    click.echo("| source | cells compared | among those stated |\n| --- | ---: | ---: |")
    for source in sorted({source for source, _ in total}):
        compared = total[source, True] + total[source, False]
        click.echo(f"| `{source}` | {compared:,} | {total[source, True] / compared:.3f} |")


if __name__ == "__main__":
    run(main)
