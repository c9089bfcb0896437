"""`lexicode-registry export`."""

from pathlib import Path

import click

from lexicode.cli.options import force_option, refuse_options
from lexicode.support.progress import reporting
from lexicode_registry import releases
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.cli.options import data_dir_option
from lexicode_registry.exporters import FORMATS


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
