"""The builder's commands."""

import gc
import os
from collections.abc import Iterable
from pathlib import Path

import click

from data.recipes import building, coverage, junk
from data.recipes.pinned import CLONES
from data.recipes.recipe import Recipe
from lexicode.cli.running import run
from lexicode.formats.release import Release
from lexicode.support.files import replacing

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_recipe_option = click.option(
    "--recipe", "folder", type=_FOLDER, default=Path(__file__).parent, help="The recipe's folder.  [data/recipes]"
)


def _tags(_context: click.Context, _option: click.Parameter, given: str) -> list[str]:
    return given.replace(",", " ").split()


_only_option = click.option("--only", default="", callback=_tags, metavar="TAG,...", help="Only these languages.")


@click.group()
def recipes() -> None:
    """Build the next standard release from the published one."""


@recipes.command()
@click.argument("output", type=click.Path(path_type=Path))
@_recipe_option
@_only_option
@click.option("--clones", type=_FOLDER, envvar=CLONES, help="A folder of clones, as OWNER/NAME, to read and not fetch.")
@click.option("--quick", is_flag=True, help="Compress less. The digest is the same.")
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True, help="Languages to build at a time.")
def build(output: Path, folder: Path, only: list[str], clones: Path | None, quick: bool, jobs: int) -> None:
    """Write the release into the new folder OUTPUT."""
    if clones:
        os.environ[CLONES] = str(clones.resolve())
    # Millions of small objects live as long as their language, and looking them over would double the time.
    gc.set_threshold(1_000_000)
    release = building.build(Recipe.read(folder), output, only, quick=quick, jobs=jobs, progress=click.echo)
    click.echo(f"release {release.version} is in {output}, with the digest {release.digest}")


def _verdicts(recipe: Recipe, release: Release, tags: Iterable[str]) -> dict[str, junk.Verdict]:
    first, labels = recipe.history()[0], junk.read_labels(recipe.folder / "junk.tsv")
    return {tag: junk.verdict(junk.sample(release, first, tag), labels.get(tag, junk.Labels())) for tag in tags}


@recipes.command()
@click.argument("release", type=_FOLDER)
@_recipe_option
@_only_option
def sample(release: Path, folder: Path, only: list[str]) -> None:
    """Print the new units of RELEASE that are still to be judged, and each language with too much junk."""
    recipe = Recipe.read(folder)
    for tag, found in _verdicts(recipe, Release(release), (each.tag for each in recipe.chosen(only))).items():
        if found.unjudged:
            click.echo(f"{tag}\t{'|'.join(found.unjudged)}\t")
        elif found.junk and found.junk >= junk.LIMIT * found.judged:
            click.echo(f"{tag}: {found.junk} of {found.judged} are junk; tighten its [words]", err=True)


@recipes.command("coverage")
@click.argument("path", metavar="RELEASE", type=_FOLDER)
@click.argument("pages", metavar="[PAGE]...", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_recipe_option
def print_coverage(path: Path, pages: tuple[Path, ...], folder: Path) -> None:
    """Count RELEASE, and print its tables or put them between the marks of each PAGE."""
    recipe, release = Recipe.read(folder), Release(path)
    base, counts = recipe.history()[-1], coverage.count(release)
    tables = {
        "totals": coverage.totals({base.version: coverage.count(base), release.version: counts}),
        "languages": coverage.languages(release, counts, _verdicts(recipe, release, counts)),
        "sources": coverage.sources(release),
    }
    for page in pages:
        with replacing(page) as scratch:
            scratch.write_text(coverage.updated(page.read_text("utf-8"), tables), "utf-8")
    if not pages:
        click.echo("\n\n".join(tables.values()))


if __name__ == "__main__":
    run(recipes)
