"""Commands that add a release to a registry, or write one out."""

from pathlib import Path

import click

from lexicode.cli.options import force_option, refuse_options
from lexicode.pins.releases import release_at
from lexicode.support.progress import reporting
from lexicode_registry import releases
from lexicode_registry.admin.startup import load_in_turn, open_registry
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.exporters import FORMATS
from lexicode_registry.releases import loading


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
        for loaded in loading.sync(registry, url, progress=bar.describe):
            _show(loaded)
    if loaded is None:
        click.echo("already up to date", err=True)


def _show(published: releases.Published) -> None:
    click.echo(f"{published.version} {published.digest}")


@click.command()
@click.argument("format_name", metavar="FORMAT", type=click.Choice(["release", *FORMATS], case_sensitive=False))
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--language", help="Export one language.")
@click.option("--release", "version", help="The release to read.  [default: the draft, or for `release` the newest]")
@force_option
@data_dir_option
def export(
    format_name: str, path: Path, language: str | None, version: str | None, force: bool, data_dir: Path | None
) -> None:
    """Write a release, or the catalogue in a lexical format.

    FORMAT is release, unimorph, wn-lmf, lift or jsonl. A release is written as an archive if PATH ends in .zip, and as
    a folder otherwise. The other formats are compressed if PATH ends in .gz, .bz2 or .xz.
    """
    if format_name == "release" and language:
        raise click.UsageError("a release has all its languages, so leave out --language")
    if format_name == "release" and path.suffix.lower() != ".zip":
        refuse_options("on a folder, which must be new or empty", "force")
    with open_registry(data_dir, create=False) as registry, reporting("Exporting") as bar:
        if format_name == "release":
            written = releases.export_release(registry, version or "latest", path, progress=bar.describe, force=force)
            summary = f"{written.version} {written.digest}"
        else:
            with registry.reading() as connection:
                # The draft must not move between one query and the next.
                connection.execution_options(isolation_level="REPEATABLE READ")
                epoch = releases.find(connection, version).epoch if version else None
                summary = f"wrote {FORMATS[format_name](connection, path, language, epoch, force):,} entries to {path}"
    click.echo(summary)
