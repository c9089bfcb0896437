"""Commands that save and restore a whole registry."""

from pathlib import Path

import click

from lexicode.cli.options import force_option
from lexicode.support.progress import reporting
from lexicode_registry.admin import backups
from lexicode_registry.admin.startup import connect
from lexicode_registry.cli.options import data_dir_option


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@force_option
@data_dir_option
def backup(path: Path, force: bool, data_dir: Path | None) -> None:
    """Save the catalogue, releases, proposals and accounts in one file."""
    with connect(data_dir, create=False) as registry, reporting("Backing up"):
        backups.back_up(registry, path, force=force)


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_option
def restore(path: Path, data_dir: Path | None) -> None:
    """Fill a new data folder or database from a backup.

    A backup holds SQL that is run, so restore only your own.
    """
    backups.check(path)  # before a data folder is made
    with connect(data_dir) as registry, reporting("Restoring"):
        backups.restore(registry, path)
