"""Writes every recipe's facts into a registry, and cuts the seed from an empty one."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlalchemy import update

from data.recipes import unicode
from data.recipes.recipe import Recipe
from lexicode.errors import InputError
from lexicode.formats.release import Release
from lexicode_registry import releases
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.catalogue.report import Report
from lexicode_registry.catalogue.writer import write
from lexicode_registry.releases.loading import is_empty
from lexicode_registry.store.database import Registry
from lexicode_registry.store.models import State

VERSION = "1.0.0"


def apply(registry: Registry, recipes: Iterable[Recipe]) -> Iterator[tuple[str, Report]]:
    """Write each batch and report it. A fact that the registry refuses is a fault of its recipe, and stops the run."""
    for recipe in recipes:
        for source, batch in recipe.batches():
            with registry.writing() as connection:
                report = write(connection, [source, *batch], source=source.name)
                if report.refusals:
                    raise InputError(
                        f"the registry refuses {report.refused:,} facts of the recipe {recipe.name}, "
                        f"first because {report.refusals[0].message}"
                    )
            yield f"{recipe.name} ({source.name})", report


def build(folder: Path, recipes: Iterable[Recipe]) -> Iterator[tuple[str, Report]]:
    """Replace the release in `folder` with one cut from a scratch registry."""
    if folder.exists() and any(folder.iterdir()):
        Release(folder)  # Anything else is not ours to replace.
    with tempfile.TemporaryDirectory() as data_dir, open_registry(Path(data_dir), root=True, seed=False) as registry:
        with registry.writing() as connection:
            if not is_empty(connection):
                raise InputError("the seed is cut from an empty registry; unset DATABASE_URL or name an empty database")
            connection.execute(update(State).values(unicode=unicode.VERSION))
        yield from apply(registry, recipes)
        releases.cut(registry, VERSION)
        fresh = folder.with_name(f".{folder.name}.part")
        shutil.rmtree(fresh, ignore_errors=True)
        releases.export_release(registry, VERSION, fresh)
    shutil.rmtree(folder, ignore_errors=True)
    fresh.rename(folder)
