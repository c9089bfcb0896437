"""`explain` and `why`: tokens for people to read."""

from pathlib import Path

import click

from lexicode import Token, Tokenizer
from lexicode.cli import options
from lexicode.cli.display import readable, show_columns
from lexicode.cli.running import emit
from lexicode.formats.ids import format_id

_HEADINGS = ("text", "unit", "row", "kind", "label", "language", "modifiers")


@click.command()
@click.argument("text", nargs=-1, type=options.text)
@options.table_option
@options.language_option
@options.encoding_option
@options.json_option
def explain(text: tuple[str, ...], source: Path | None, language: str | None, encoding: str, as_json: bool) -> None:
    """Show the tokens of TEXT or standard input, with their units and modifiers."""
    if text:
        options.refuse_options("unless the text comes from standard input", "encoding")
    tokenizer = options.open_tokenizer(source)
    tokens = tokenizer.explain(" ".join(text) if text else options.standard_input(encoding), language)
    if as_json:
        emit([token._asdict() for token in tokens])
    else:
        _show(tokens, tokenizer)


@click.command()
@click.argument("words", nargs=-1, required=True, type=options.text)
@options.table_option
@options.language_option
@options.json_option
def why(words: tuple[str, ...], source: Path | None, language: str | None, as_json: bool) -> None:
    """Say why each of WORDS has no token of its own, and what would give it one."""
    from lexicode import reasons

    tokenizer, release = options.open_tokenizer(source), options.pinned_release(source)
    found = [reasons.why(tokenizer, word, language, release) for word in words]
    if as_json:
        emit([{"word": word, **reason._asdict()} for word, reason in zip(words, found, strict=True)])
        return
    for word, reason in zip(words, found, strict=True):
        click.echo(f"{readable(word)}: {reason}")


def _show(tokens: list[Token], tokenizer: Tokenizer) -> None:
    unmarked = {(dimension.name, dimension.values[0]) for dimension in tokenizer.dimensions}
    show_columns([_HEADINGS, *(_cells(token, unmarked) for token in tokens)])


def _cells(token: Token, unmarked: set[tuple[str, str]]) -> tuple[str, ...]:
    marked = (pair for pair in token.modifiers.items() if pair not in unmarked)
    modifiers = " ".join(f"{name}={readable(value)}" for name, value in marked)
    text = readable(token.text).replace(" ", "␣")
    label = readable(token.label) if token.label.strip(" ") == token.label else readable(token.label).replace(" ", "␣")
    return text or label, format_id(token.unit_id), str(token.row), token.kind, label, token.language or "", modifiers
