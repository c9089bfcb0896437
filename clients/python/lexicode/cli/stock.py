"""`adapt`, `export`, `vocabulary` and `gguf`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lexicode import stock
from lexicode.cli import options
from lexicode.cli.display import readable, show_columns
from lexicode.cli.options import Command
from lexicode.cli.running import emit
from lexicode.errors import InputError
from lexicode.formats.ids import format_id
from lexicode.inputs import storage
from lexicode.inputs.documents import BadRecords, InputOptions, read_texts

if TYPE_CHECKING:
    from lexicode.stock.output import Report

_SPLITS = ("auto", "base", "marks", "superbpe", "qwen35", "deepseek-v3", "k2-horizon")
_READING = ("field", "format", "encoding", "quotes")


def _vocabulary_options(command: Command) -> Command:
    shared: tuple[Callable[[Command], Command], ...] = (
        options.languages_option("As si,ta.  [default: the lock's]"),
        options.weights_option,
        click.option(
            "--release", metavar="RELEASE", help="A version, latest or a path.  [default: the lock's, else latest]"
        ),
        click.option("--lock", type=options.PATH, help="[default: the nearest lexicode.lock, if any]"),
        click.option("--text", multiple=True, metavar="FILE", help="Your own text, to refine the counts. Repeatable."),
        *options.RECORD_OPTIONS,
        options.skip_bad_option,
        click.option("--force", is_flag=True, help="Replace a folder that adapt or export wrote."),
        options.json_option,
    )
    for option in reversed(shared):
        command = option(command)
    return command


@click.command()
@click.argument("model")
@click.option("--output", "-o", type=options.PATH, metavar="DIR", help="The folder to write.")
@click.option("--add", type=int, help="How many tokens to add.  [default: as many as suit the base and the language]")
@_vocabulary_options
@click.option(
    "--split",
    type=click.Choice(_SPLITS, case_sensitive=False),
    default="auto",
    show_default=True,
    help="The rule that cuts text into words, for a byte-level BPE.",
)
@click.option("--tokenizer-only", is_flag=True, help="Write the tokenizer alone. Needs no weights.")
@click.option(
    "--run/--no-run", default=True, help="Whether to run the model, for better first vectors.  [default: run]"
)
@click.option("--dry-run", is_flag=True, help="Write nothing; with --text, print the savings. Needs no weights.")
def adapt(model: str, output: Path | None, as_json: bool, **given: Any) -> None:
    """Teach MODEL, a folder or a name on the Hugging Face hub, the words of some languages.

    MODEL is a causal language model, or an English encoder for embeddings. The output is an ordinary Hugging Face
    folder, which loads without Lexicode.
    """
    if given["tokenizer_only"]:
        options.refuse_options("with --tokenizer-only", "run")
    if output is None and given["dry_run"]:
        options.refuse_options("without a folder to write", "force")
    _show(stock.adapt(model, output, **_arguments(given, output)), as_json)


@click.command()
@click.option("--output", "-o", type=options.PATH, metavar="DIR", required=True, help="The folder to write.")
@click.option("--size", type=int, help="How many ids.  [default: the profile's size]")
@_vocabulary_options
def export(output: Path, as_json: bool, **given: Any) -> None:
    """Write the pinned profile as a stock BPE, for transformers and tiktoken, to train any model from nothing."""
    _show(stock.export(output, **_arguments(given, output)), as_json)


@click.command()
@click.argument("folder", type=options.PATH)
@click.option("--new", is_flag=True, help="Only the tokens that adapt added.")
@options.json_option
def vocabulary(folder: Path, new: bool, as_json: bool) -> None:
    """List the tokens of a FOLDER that adapt or export wrote, as readable text with their units."""
    listed = stock.read_vocabulary(folder)
    tokens = [entry for entry in listed.tokens if not new or entry.id >= listed.first_new]
    if as_json:
        emit([entry._asdict() for entry in tokens])
        return
    rows = [
        (
            str(entry.id),
            readable(entry.text).replace(" ", "␣"),
            "" if entry.unit_id is None else format_id(entry.unit_id),
            readable(entry.language or ""),
            readable(" ".join(f"{name}={value}" for name, value in entry.modifiers.items())),
        )
        for entry in tokens
    ]
    show_columns([("id", "token", "unit", "language", "modifiers"), *rows])


@click.command()
@click.argument("model", type=options.PATH)
@click.option("--output", "-o", type=options.FILE, required=True, help="The file to write.")
@options.force_option
def gguf(model: Path, output: Path, force: bool) -> None:
    """Convert the adapted MODEL for llama.cpp, whose own converter does not know its tokenizer."""
    stock.to_gguf(model, output, force=force)
    click.echo(f"Wrote {output}, {output.stat().st_size / 1e6:,.1f} MB")


def _arguments(given: dict[str, Any], output: Path | None) -> dict[str, Any]:
    """The options as the functions take them: the nearest lock, and the files as their documents."""
    reading, skip_bad = {name: given.pop(name) for name in _READING}, given.pop("skip_bad")
    files = storage.expand(given["text"])
    if files:
        options.refuse_unused_reading(files, reading)
    else:
        options.refuse_options("without --text", *_READING, "skip_bad")
    for file in files:
        if output and Path(file).resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output} holds the input {file}, which is never overwritten; name a new folder")

    def documents() -> Iterator[str]:
        bad = BadRecords(skip_bad)
        yield from read_texts(files, InputOptions(**reading), bad)
        bad.sum_up()

    return given | {"text": documents() if files else None}


def _show(report: "Report", as_json: bool) -> None:
    made = report.vocabulary
    size = made.tokens[-1].id + 1
    for note in report.notes:
        click.echo(f"note: {note}", err=True)
    if as_json:
        figures = [figure._asdict() for figure in report.figures]
        rest = {"tokens": size, "folder": report.folder and str(report.folder), "figures": figures}
        emit(made._asdict() | rest | {"notes": report.notes})
        return
    languages = ", ".join(made.languages) if len(made.languages) <= 12 else f"{len(made.languages)} languages"
    what = f"{made.base} with {size - made.first_new:,} new tokens" if made.base else f"{size:,} tokens"
    opening = f"Wrote {report.folder}:" if report.folder else "Would write"
    click.echo(f"{opening} {what} for {languages}, from release {made.release}; splitting rule {made.split}")
    rows: list[tuple[str, ...]] = [("text", "tokens before", "after", "ratio", "bits per byte before", "after")]
    for text, before, after, *bits in report.figures:
        shown = ("" if each is None else f"{each:.2f}" for each in bits)
        rows.append((text, f"{before:,}", f"{after:,}", f"{after / before:.2f}", *shown))
    if report.figures:
        show_columns([row if rows[1][-1] else row[:4] for row in rows], right_from=1)
