"""Options that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import click

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.formats import lockfile
from lexicode.inputs.delimited import QUOTES
from lexicode.pins.loading import load
from lexicode.support.files import replacing

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
FILE = click.Path(path_type=Path, dir_okay=False)

table_option = click.option(
    "--table", "-t", "source", type=PATH, help="A lock or a table.  [default: the nearest lexicode.lock]"
)
lock_option = click.option("--lock", type=FILE, default=lockfile.NAME, show_default=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
language_option = click.option("--language", "-l", metavar="TAG", help="Read homographs in this language.")
encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="The text's encoding.")
quotes_option = click.option(
    "--quotes", type=click.Choice(QUOTES), help="Whether a table's quotation marks enclose cells, or are text."
)
skip_bad_option = click.option("--skip-bad", is_flag=True, help="Report a bad record, count it and go on.")
output_option = click.option("--output", "-o", type=FILE, help="Write here, not to standard output.")


def reading_options(documents: str, required: bool = True) -> Callable[[Command], Command]:
    """FILES, and the fields of `documents.Reading`."""
    options = (
        click.argument("files", nargs=-1, required=required),
        click.option(
            "--documents",
            type=click.Choice(["file", "paragraph", "line"]),
            default=documents,
            show_default=True,
            help="What one document of a text file is.",
        ),
        click.option("--field", default="text", show_default=True, help="The text's key or column in other files."),
        click.option(
            "--format",
            type=click.Choice(["text", "jsonl", "csv", "parquet"]),
            help="The files' format.  [default: by their names]",
        ),
        encoding_option,
        quotes_option,
    )

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def text(argument: str) -> str:
    """Python passes on an argument's stray bytes as surrogates, which would be taken for text."""
    try:
        argument.encode()
    except UnicodeEncodeError as error:
        offset = len(argument[: error.start].encode())
        raise click.BadParameter(f"not utf-8 at byte offset {offset}; use standard input and --encoding") from error
    return argument


def open_tokenizer(source: Path | None) -> Tokenizer:
    return load(source or lockfile.find_lock(Path.cwd()))


@contextmanager
def writing(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        # Renaming over a device or a pipe would replace it.
        with path.open("wb") as file:
            yield file
    else:
        with replacing(path.resolve()) as scratch, scratch.open("wb") as file:
            yield file
