"""How often the recipe's analogy names the right cell, for the forms of lemmas that it was not taught."""

import zlib
from collections import Counter, defaultdict
from pathlib import Path

import click

from benchmarks.cells import agrees
from data import recipes
from data.recipes.morphology import readers
from data.recipes.morphology.analogy import Analogy
from data.recipes.morphology.bundles import cells_of, part_of
from data.recipes.morphology.settings import LanguageSettings
from data.recipes.morphology.wordbook import Example
from data.recipes.recipe import Recipe
from lexicode.cli.running import run

# One lemma in so many is held out, and about so many examples are used.
_HELD_OUT, _MOST = 5, 30_000


def verdicts(examples: list[Example]) -> Counter[tuple[bool, bool]]:
    """For each held-out form that gets features: whether a whole edit gave them, and whether they fit a true cell."""
    step, taught, held = len(examples) // _MOST + 1, list[Example](), defaultdict[tuple[str, str], list[str]](list)
    for lemma, text, bundle, _ in examples:
        group, rest = divmod(zlib.crc32(lemma.encode()), step)
        if not rest and group % _HELD_OUT:
            taught += (Example(lemma.lower(), text.lower(), cell) for cell in cells_of(bundle))
        elif not rest and text != lemma:
            held[lemma.lower(), text.lower()] += cells_of(bundle)
    analogy, found = Analogy(taught), Counter[tuple[bool, bool]]()
    for (lemma, text), cells in held.items():
        label = analogy.labels(lemma, text).get(part_of(cells[0]))
        if label and ";" in label.bundles[0]:
            found[label.exact, any(agrees(each, set(cell.split(";"))) for each in label.bundles for cell in cells)] += 1
    return found


@click.command()
def main() -> None:
    """Score each language of the recipe that has no paradigms, on the UniMorph files that teach it."""
    recipe = Recipe.read(Path(recipes.__file__).parent)
    click.echo("language\tby edit\tforms\tby ending\tforms")
    for declaration in recipe.languages.values():
        settings = LanguageSettings.of(declaration, recipe.datasets)
        if not settings.paths("paradigms.txt") and (settings.unimorph or settings.examples):
            found = verdicts([*readers.unimorph_examples(settings), *readers.teaching_examples(settings)])
            totals = ((found[exact, True], found[exact, True] + found[exact, False]) for exact in (True, False))
            click.echo("\t".join([declaration.tag, *(f"{right / max(n, 1):.3f}\t{n}" for right, n in totals)]))


if __name__ == "__main__":
    run(main)
