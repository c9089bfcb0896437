"""A contributor's word list as changes: whatever in it the catalogue lacks."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, Field, ValidationError

from lexicode.errors import InputError
from lexicode.formats.ids import format_id
from lexicode.inputs import workbooks
from lexicode.words.features import rewrite
from lexicode.words.problems import Problem, quoted
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.catalogue.directory import alike
from lexicode_registry.catalogue.facts import Key, Omission, Refusal
from lexicode_registry.catalogue.scripts import refiling
from lexicode_registry.catalogue.vetting import as_written, vet
from lexicode_registry.importers import table
from lexicode_registry.importers.resource import MAX_REMARKS, Resource
from lexicode_registry.proposals.changes import (
    MAX_CHANGES,
    AddForm,
    AddGloss,
    AddLink,
    AddUnit,
    Change,
    Identity,
    SetFrequency,
)
from lexicode_registry.proposals.plan import MAX_FACTS
from lexicode_registry.proposals.scope import Node, Scope
from lexicode_registry.proposals.validation import validate
from lexicode_registry.proposals.words import is_known

_NOTES = ("gloss", "usage", "citation")
# Python also has codecs that are not for files, and some of them are slow.
_ENCODINGS = re.compile(r"(ascii|utf|cp|iso|latin|mac|gb|big5|shift|euc|koi|tis|windows)[\w-]{0,12}", re.I | re.A)

_Model = TypeVar("_Model", bound=BaseModel)


class RefusedRow(BaseModel):
    line: int
    code: str
    message: str


class Upload(BaseModel):
    changes: list[dict[str, Any]] = Field(description="Ready to be filed as a proposal")
    refused: list[RefusedRow]
    known: int = Field(description="How many words, forms and links the catalogue has already")
    remarks: list[str] = Field(
        description="What was cleaned or left out without being refused, such as an unknown column"
    )


class _Wanted(NamedTuple):
    change: Change
    rows: list[table.TableWord]  # that it comes from
    form_rows: Sequence[table.TableWord] = ()  # for each of its forms


class _Attempt(NamedTuple):
    changes: list[Change]
    known: int
    faults: list[tuple[table.TableWord, Refusal]]
    remarks: list[str]


def read(snapshot: Snapshot, name: str, content: bytes, language: str | None, encoding: str | None = None) -> Upload:
    rows, remarks = _rows(name, content, language, encoding)
    remarks += [f"line {row.line} is left out as {row.rule}" for row in rows if isinstance(row, Omission)]
    refusals = [row for row in rows if isinstance(row, Refusal)]
    scope, words = Scope(snapshot), list[table.TableWord]()
    listed = [row for row in rows if isinstance(row, table.TableWord)]
    _refuse_too_many(scope, name, listed)
    for row in listed:
        try:
            words.append(_vetted(scope, row, remarks))
        except Problem as problem:
            refusals.append(Refusal(row.line, problem.code, problem.message))
    attempt = _attempt(snapshot, name, words, blame_forms=True)
    if attempt.faults:
        # A word's rows make one change, so the good rows of a faulty change are tried again without the bad.
        refusals += [refusal for _, refusal in attempt.faults]
        faulty = {id(word) for word, _ in attempt.faults}
        attempt = _attempt(snapshot, name, [word for word in words if id(word) not in faulty], blame_forms=False)
        refusals += [refusal for _, refusal in attempt.faults]
    return Upload(
        changes=[change.model_dump(exclude_defaults=True) for change in attempt.changes],
        refused=[RefusedRow(**refusal._asdict()) for refusal in sorted(refusals)],
        known=attempt.known,
        remarks=_abridged(list(dict.fromkeys(remarks + attempt.remarks))),
    )


def _refuse_too_many(scope: Scope, name: str, words: list[table.TableWord]) -> None:
    """A word that the catalogue lacks makes a change, so a list with too many is known from its first few thousand."""
    new = set()
    for start in range(0, len(words), MAX_CHANGES):
        scope.expect(word.text for word in words[start : start + MAX_CHANGES])
        for word in words[start : start + MAX_CHANGES]:
            with suppress(Problem):
                key, _ = scope.key_to_add(_checked(Identity, **_identity(word)))
                if (node := scope.find(key)) is None or node.status == "provisional":
                    new.add(alike(key))
            if len(new) > MAX_CHANGES:
                raise _too_many(name)


def _too_many(name: str) -> Problem:
    return Problem("too-many", f"{quoted(name)} makes more than {MAX_CHANGES:,} changes; send it in parts")


def _abridged(remarks: list[str]) -> list[str]:
    more = len(remarks) - MAX_REMARKS
    return remarks if more <= 0 else [*remarks[:MAX_REMARKS], f"{more:,} more rows are cleaned, suspect or left out"]


def _vetted(scope: Scope, word: table.TableWord, remarks: list[str]) -> table.TableWord:
    """With clean spellings, so that the rows of one word are pooled however each is marked up."""
    key, said = scope.key_to_add(_checked(Identity, **_identity(word)))
    notices, forms = list(said.notices(word.text)) if said else [], []
    for text, features in word.forms:
        vetted = vet(text, key.language, key.kind, keep_figures=text == key.text)
        notices += vetted.notices(text)
        is_rewrite = features == rewrite(word.text, text)
        forms.append((vetted.text, rewrite(key.text, vetted.text) if features and is_rewrite else features))
        scope.inventory.inflection(features)
    remarks += [f"line {word.line}: {message}" for _, message in notices]
    remarks += filter(None, [refiling(word.language, key.language)])
    return word._replace(kind=key.kind, language=key.language, text=key.text, homograph=key.homograph, forms=forms)


def _attempt(snapshot: Snapshot, name: str, words: list[table.TableWord], *, blame_forms: bool) -> _Attempt:
    """With `blame_forms`, a fault in one form is only its own row's. Otherwise it is that of all the word's rows."""
    pooled: dict[Key, list[table.TableWord]] = {}
    for word in words:
        pooled.setdefault(alike(Key(word.kind, word.language, word.text, word.homograph)), []).append(word)
    scope, wanted, known = Scope(snapshot), list[_Wanted](), 0
    remarks: list[str] = []
    scope.expect(word.text for word in words)
    faults: dict[int, tuple[table.TableWord, Refusal]] = {}

    def blame(rows: Sequence[table.TableWord], code: str, message: str) -> None:
        for row in rows:
            faults.setdefault(id(row), (row, Refusal(row.line, code, message)))

    for same in pooled.values():
        try:
            made = list(_changes(scope, same, remarks))
            known += not made
            wanted += made
        except Problem as problem:
            blame(same, problem.code, problem.message)
        if len(wanted) > MAX_CHANGES:
            raise _too_many(name)
    errors = [found for found in validate(snapshot, [w.change for w in wanted]).findings if found.severity == "error"]
    for error in errors:
        _, rows, form_rows = wanted[error.change or 0]
        if error.code.startswith("duplicate-"):
            known += 1
        elif blame_forms and (form := re.search(r"/forms/(\d+)", error.pointer)):
            blame([form_rows[int(form[1])]], error.code, error.message)
        else:
            blame(rows, error.code, error.message)
    faulty = {error.change for error in errors}
    changes = [w.change for place, w in enumerate(wanted) if place not in faulty]
    return _Attempt(changes, known, list(faults.values()), remarks)


def _rows(
    name: str, content: bytes, language: str | None, encoding: str | None
) -> tuple[list[table.TableWord | Refusal | Omission], list[str]]:
    if encoding and not _ENCODINGS.fullmatch(encoding):
        raise Problem("bad-table", f"{quoted(encoding)} is no encoding of a word list; try utf-16 or cp1252")
    # Only these endings reach the reader, so that an upload is never taken for a compressed file.
    if (suffix := PurePosixPath(name).suffix.lower()) not in (".tsv", *workbooks.SUFFIXES, *workbooks.UNREADABLE):
        suffix = ".csv"
    with TemporaryDirectory(prefix="lexicode-") as folder:
        path = Path(folder, f"upload{suffix}")
        path.write_bytes(content)
        # Excel's "Unicode Text" says what it is.
        encoding = encoding or ("utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None)
        resource = Resource(path, language or None, encoding or Resource.encoding, uploaded=True, skip_bad=True)
        try:
            rows = list(islice(table.rows(resource), MAX_FACTS + 1))
        except InputError as error:
            raise Problem("bad-table", _without_options(str(error).replace(str(path), quoted(name)))) from error
    for row in rows:
        # A line in another encoding means that others may have been misread.
        if isinstance(row, Refusal) and row.message.endswith("--encoding"):
            raise Problem("bad-table", f"{quoted(name)}, line {row.line}: {_without_options(row.message)}")
    if len(rows) > MAX_FACTS:
        raise Problem("too-many", f"{quoted(name)} has more than {MAX_FACTS:,} rows; send it in parts")
    return rows, list(resource.remarks)


def _without_options(message: str) -> str:
    """An upload may come from a browser."""
    message, _, option = message.partition(", or pass --")
    return f"{message}, or choose its encoding" if option.startswith("encoding") else message


def _identity(word: table.TableWord) -> dict[str, object]:
    return {"kind": word.kind, "language": word.language, "text": word.text, "homograph": word.homograph}


def _changes(scope: Scope, rows: list[table.TableWord], remarks: list[str]) -> Iterator[_Wanted]:
    """For the rows of one word, which a long table repeats for each form."""
    first = rows[0]
    marked = partial(as_written, language=first.language, kind=first.kind)
    forms = [(row, {"text": marked(text), "features": features}) for row in rows for text, features in row.forms]
    concepts = {row.concept: row for row in reversed(rows) if row.concept}
    node = scope.find(Key(first.kind, first.language, first.text, first.homograph))
    noted = _gaps(scope, node, rows, remarks)
    if node is None or node.status != "active":
        details = {field: getattr(row, field) for field, row in noted.items()}
        details["forms"], details["concepts"] = [form for _, form in forms], list(reversed(concepts))
        identity = _identity(first._replace(text=marked(first.text)))
        yield _Wanted(_checked(AddUnit, op="add_unit", **identity, **details), rows, [row for row, _ in forms])
        return
    unit = format_id(node.id)
    for row, form in forms:
        if not is_known(scope.forms(node), form["text"], scope.inventory.inflection(form["features"])):
            yield _Wanted(_checked(AddForm, op="add_form", unit=unit, **form), [row])
    for concept, row in reversed(concepts.items()):
        yield _Wanted(_checked(AddLink, op="add_link", unit=unit, relation="concept", target=concept), [row])
    for field, row in noted.items():
        if field == "zipf":
            yield _Wanted(_checked(SetFrequency, op="set_frequency", unit=unit, zipf=row.zipf), [row])
        else:
            yield _Wanted(_checked(AddGloss, op="add_gloss", unit=unit, field=field, text=getattr(row, field)), [row])


def _gaps(
    scope: Scope, node: Node | None, rows: list[table.TableWord], remarks: list[str]
) -> dict[str, table.TableWord]:
    """The row that gives each note or frequency that the word lacks. As in an import, what was said first stands."""
    said = [(field, row) for row in rows for field in (*_NOTES, "zipf") if getattr(row, field)]
    held: dict[str, object] = {}
    if node and said:
        query = f"SELECT field, text FROM notes n WHERE unit = %(id)s AND {holds('n')}"
        held = dict(scope.snapshot.rows(query, id=node.id))
        if band := scope.versions(node)[0].zipf:
            held["zipf"] = band / 10
    gaps = {}
    for field, row in said:
        value = round(row.zipf, 1) if row.zipf and field == "zipf" else getattr(row, field)
        if field not in held:
            held[field], gaps[field] = value, row
        elif held[field] != value:
            remarks.append(
                f"line {row.line}: the {field} {quoted(value)} is not taken, as {quoted(row.text)} has "
                f"{quoted(held[field])}; to replace that, edit the word on its page"
            )
    return gaps


def _checked(model: type[_Model], **fields: object) -> _Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Problem("schema", f"{fault['loc'][-1]}: {fault['msg']}; correct it") from None
