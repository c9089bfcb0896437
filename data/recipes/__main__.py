"""The recipes' commands."""

from collections.abc import Iterable
from pathlib import Path

import click

from data.recipes import coverage, driver
from data.recipes.order import RECIPES
from lexicode.cli.running import run
from lexicode.formats.release import Release
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.catalogue.report import Report
from lexicode_registry.cli.options import data_dir_option

_ROOT = Path(__file__).parents[2]
_SEED = _ROOT / "data/releases/1.0.0"
_PAGE = _ROOT / "docs/reference/data.md"


def _show(reports: Iterable[tuple[str, Report]]) -> None:
    minted = changed = 0
    for name, report in reports:
        click.echo(f"{name}: {report.added.total():,} added, {report.changed.total():,} changed")
        minted += len(report.minted)
        changed += report.added.total() + report.changed.total()
    click.echo(f"{minted:,} ids minted, {changed:,} facts added or changed")


@click.group()
def recipes() -> None:
    """Rebuild the seed from pinned packages."""


@recipes.command()
@click.argument("names", nargs=-1, type=click.Choice([recipe.name for recipe in RECIPES]), metavar="[NAME]...")
def rebuild(names: tuple[str, ...]) -> None:
    """Run the named recipes, or all, and cache their facts."""
    for recipe in RECIPES:
        if recipe.name in names or not names:
            click.echo(f"{recipe.name}: {sum(len(batch) for _, batch in recipe.rebuild()):,} facts")


@recipes.command()
@click.option("--output", "-o", type=click.Path(file_okay=False, path_type=Path), default=_SEED, help="[the seed]")
def cut(output: Path) -> None:
    """Write the facts into an empty root registry, and cut the seed from it."""
    _show(driver.build(output, RECIPES))


@recipes.command()
@data_dir_option
def apply(data_dir: Path | None) -> None:
    """Write the facts into a registry, which loads the seed first if it is empty."""
    with open_registry(data_dir) as registry:
        _show(driver.apply(registry, RECIPES))


@recipes.command()
def document() -> None:
    """Count the seed into the tables of docs/reference/data.md."""
    _PAGE.write_text(coverage.updated(_PAGE.read_text("utf-8"), Release(_SEED)), "utf-8")


if __name__ == "__main__":
    run(recipes)
