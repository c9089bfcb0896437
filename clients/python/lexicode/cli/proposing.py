"""`propose`: one word from the options, or many changes from a file."""

import json
from pathlib import Path
from typing import Any

import click

from lexicode.cli import options
from lexicode.cli.remote import connected, outcome, say, warn
from lexicode.cli.running import emit
from lexicode.errors import InputError
from lexicode.registry_client import Json, RegistryClient

_MEMBERS = {"title", "description", "source", "changes"}


@click.command()
@click.argument("word", required=False)
@click.option("--file", "-f", type=options.PATH, help="A CSV, TSV or .xlsx word list, or a proposal as .json.")
@click.option("--language", "-l", metavar="TAG", help="Of WORD, or of a word list that does not say.")
@click.option("--encoding", help="Of a word list.  [default: utf-8]")
@click.option("--form", "forms", metavar="TEXT=FEATURES", multiple=True, help="A form of WORD, such as 'buses=N;PL'.")
@click.option("--paradigm", help="Give WORD the forms of this paradigm.")
@click.option("--gloss", help="What WORD means.")
@click.option("--zipf", type=float, help="WORD's frequency: 1 is very rare, 7 is `the`. Frequent words get rows first.")
@click.option("--title")
@click.option("--description")
@click.option("--source", help="A source that the registry knows.  [default: you]")
@click.option("--amend", metavar="NUMBER", type=click.IntRange(1), help="Replace your open proposal.")
@click.option("--skip-refused", "--skip-bad", is_flag=True, help="File a word list without its faulty rows.")
@click.option("--dry-run", is_flag=True, help="Validate and show the forms; file nothing.")
@connected
def propose(
    client: RegistryClient,
    word: str | None,
    file: Path | None,
    language: str | None,
    encoding: str | None,
    amend: int | None,
    skip_refused: bool,
    dry_run: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Propose WORD, or what a file holds, to a registry. The token is read from LEXICODE_TOKEN."""
    head = {name: value for name in ("title", "description", "source") if (value := given.pop(name))}
    given["forms"] = [dict(zip(("text", "features"), form.split("=", 1), strict=False)) for form in given["forms"]]
    details = {name: value for name, value in given.items() if value or value == 0}
    if word and language and not file:
        options.refuse_options("without a word list", "encoding", "skip_refused")
        draft: Json = {
            "title": f"Add {word}",
            "changes": [{"op": "add_unit", "language": language, "text": word, **details}],
        }
    elif file and not word and not details:
        if file.suffix.lower() == ".json":
            options.refuse_options("on a proposal in JSON", "language", "encoding", "skip_refused")
            draft = _read_draft(file)
        else:
            if file.suffix.lower() == ".xlsx":
                options.refuse_options("on a workbook", "encoding")
            draft = _from_list(file, client.read_table(file, language=language, encoding=encoding), skip_refused)
    else:
        raise click.UsageError("give WORD with --language and its details, or --file")
    if dry_run:
        _preview(draft["changes"], client.check(draft["changes"]), as_json)
        return
    filed = client.amend(amend, **draft | head) if amend else client.propose(**draft | head)
    for warning in filed["warnings"]:
        warn(warning["message"])
    outcome(filed, as_json)


def _read_draft(file: Path) -> Json:
    try:
        draft = json.loads(file.read_bytes(), parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is not JSON ({error}); correct it") from error
    if not isinstance(draft, dict) or not isinstance(draft.get("changes"), list) or draft.keys() - _MEMBERS:
        raise InputError(
            f"{file} is no proposal; give a list of `changes`, and at most a title, description and source"
        )
    return {"title": f"Changes from {file.name}"} | draft


def _from_list(file: Path, sheet: Json, skip_refused: bool) -> Json:
    for remark in sheet["remarks"]:
        warn(remark)
    for row in sheet["refused"]:
        warn(f"line {row['line']}: {row['message']}")
    if sheet["refused"] and not skip_refused:
        raise InputError(f"{file} has rows that cannot be used; correct them, or pass --skip-refused")
    if sheet["refused"]:
        warn(f"skipped {len(sheet['refused']):,} bad rows")
    if not sheet["changes"]:
        raise InputError(f"{file} has nothing that the registry lacks, so nothing is filed")
    return {"title": f"Words from {file.name}", "changes": sheet["changes"]}


def _preview(changes: list[Json], preview: Json, as_json: bool) -> None:
    if as_json:
        emit({"changes": changes, **preview})
    else:
        for place, (change, forms) in enumerate(zip(changes, preview["forms"], strict=False)):
            say(f"#{place}", change["op"], change.get("text") or change.get("unit", ""))
            for form in forms:
                say("", form["text"], form["features"])
        for problem in preview["problems"]:
            say(problem["severity"], problem["code"], problem["pointer"], problem["message"])
    if not preview["valid"]:
        raise InputError("the registry would refuse this proposal; correct the errors above")
