"""Commands that add a release to a registry."""

from pathlib import Path

import click

from lexicode.pins.releases import release_at
from lexicode.support.progress import reporting
from lexicode_registry import releases
from lexicode_registry.admin.startup import load_in_turn, open_registry
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.releases import syncing


@click.command()
@click.argument("version", required=False)
@click.option("--name", help="A mirror's name, as in 1.0.0+NAME.1.  [default: the last one used, else mirror]")
@data_dir_option
def release(version: str | None, name: str | None, data_dir: Path | None) -> None:
    """Cut a release, and print its version and digest.

    VERSION defaults to the next one. The registry goes on taking writes meanwhile.
    """
    with open_registry(data_dir, create=False) as registry, reporting("Cutting") as bar:
        made = releases.cut(registry, version, name, progress=bar.describe)
    _show(made)


@click.command()
@click.argument("path", metavar="RELEASE")
@click.option("--root", is_flag=True, help="Make this registry the root, which mints standard ids.")
@data_dir_option
def load(path: str, root: bool, data_dir: Path | None) -> None:
    """Load a standard release: a bundled version, `latest`, an archive or a folder.

    The registry's own words and changes are kept, as by sync. In a new registry, an archive or a folder takes the
    place of the bundled releases.
    """
    wanted = release_at(path)
    with open_registry(data_dir, root=root, seed=False) as registry, reporting("Loading") as bar:
        for loaded in load_in_turn(registry, wanted, bar.describe):
            _show(loaded)


@click.command()
@click.argument("url")
@data_dir_option
def sync(url: str, data_dir: Path | None) -> None:
    """Bring the root's newer releases into this mirror.

    The mirror's own changes are kept. A private unit that the root now has is deprecated in favour of the standard one.
    """
    loaded = None
    with open_registry(data_dir, seed=False) as registry, reporting("Syncing") as bar:
        for loaded in syncing.sync(registry, url, progress=bar.describe):
            _show(loaded)
    if loaded is None:
        click.echo("already up to date", err=True)


def _show(published: releases.Published) -> None:
    click.echo(f"{published.version} {published.digest}")
