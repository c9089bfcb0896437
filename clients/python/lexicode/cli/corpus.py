"""`corpus`."""

from pathlib import Path
from typing import Any

import click

from lexicode.cli import options
from lexicode.cli.running import emit
from lexicode.corpus.job import SHARD_BYTES, encode_corpus


@click.command()
@options.reading_options(documents="file")
@click.option("--output", "-o", required=True, metavar="FOLDER", help="A new folder, or an fsspec URL.")
@click.option("--prefix", metavar="CONTROL", help="Start each document with this control token, such as BOS.")
@options.skip_bad_option
@click.option("--shard-bytes", type=int, default=SHARD_BYTES, show_default=True, help="About this much text a shard.")
@click.option("--threads", type=int, help="[default: one a core, at most 4]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@options.table_option
@options.language_option
@options.json_option
def corpus(files: tuple[str, ...], output: str, source: Path | None, as_json: bool, **settings: Any) -> None:
    """Encode FILES into shards for training.

    FILES are text, JSON Lines, CSV, .xlsx or Parquet, compressed or not, or folders or fsspec URLs of them.
    After an interruption, the same command resumes.
    """
    manifest = encode_corpus(options.open_tokenizer(source), files, output, **settings)
    if as_json:
        emit(manifest)
    else:
        counts = (f"{manifest[name]:,} {name}" for name in ("documents", "tokens", "skipped"))
        click.echo(f"{output}: {', '.join(counts)}, {len(manifest['shards']):,} shards")
