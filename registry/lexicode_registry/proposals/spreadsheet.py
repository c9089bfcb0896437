"""A contributor's word list as changes: whatever in it the catalogue lacks."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from lexicode.errors import InputError
from lexicode.formats.ids import format_id
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.catalogue.facts import Refusal
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.catalogue.spelling import composed, without_joiners
from lexicode_registry.importers import table
from lexicode_registry.importers.resource import Resource
from lexicode_registry.importers.sheets import UNREADABLE, WORKBOOKS
from lexicode_registry.proposals.changes import MAX_CHANGES, Change, Changes, Identity
from lexicode_registry.proposals.plan import MAX_FACTS
from lexicode_registry.proposals.scope import Scope, identity_key
from lexicode_registry.proposals.validation import validate

_NOTES = ("gloss", "usage", "citation")
# Python also has codecs that are not for files, and some of them are slow.
_ENCODINGS = re.compile(r"(ascii|utf|cp|iso|latin|mac|gb|big5|shift|euc|koi|tis|windows)[\w-]{0,12}", re.I | re.A)


class RefusedRow(BaseModel):
    line: int
    code: str
    message: str


class Sheet(BaseModel):
    changes: list[dict[str, Any]] = Field(description="Ready to be filed as a proposal")
    refused: list[RefusedRow]
    known: int = Field(description="How many words, forms and links the catalogue has already")
    remarks: list[str] = Field(description="What was left out without being refused, such as an unknown column")


def read(snapshot: Snapshot, name: str, content: bytes, language: str | None, encoding: str | None = None) -> Sheet:
    rows, remarks = _rows(name, content, language, encoding)
    refused = [RefusedRow(**row._asdict()) for row in rows if isinstance(row, Refusal)]
    words: dict[tuple[object, ...], list[table.Word]] = {}
    for word in (row for row in rows if isinstance(row, table.Word)):
        spelled = without_joiners(composed(" ".join(word.text.split())))
        words.setdefault((word.kind, word.language, spelled, word.homograph), []).append(word)
    scope, wanted, known = Scope(snapshot), list[tuple[int, Change]](), 0
    for same in words.values():
        try:
            made = list(_changes(scope, same))
        except Problem as problem:
            refused.append(RefusedRow(line=same[0].line, code=problem.code, message=problem.message))
        else:
            wanted += [(same[0].line, change) for change in made]
            known += not made
        if len(wanted) > MAX_CHANGES:
            raise Problem("too-many", f"{quoted(name)} makes more than {MAX_CHANGES:,} changes; send it in parts")
    errors = [found for found in validate(snapshot, [c for _, c in wanted]).findings if found.severity == "error"]
    for error in errors:
        if error.code.startswith("duplicate-"):
            known += 1
        else:
            refused.append(RefusedRow(line=wanted[error.change or 0][0], code=error.code, message=error.message))
    faulty = {error.change for error in errors}
    changes = [change.model_dump(exclude_defaults=True) for n, (_, change) in enumerate(wanted) if n not in faulty]
    return Sheet(changes=changes, refused=sorted(refused, key=lambda row: row.line), known=known, remarks=remarks)


def _rows(
    name: str, content: bytes, language: str | None, encoding: str | None
) -> tuple[list[table.Word | Refusal], list[str]]:
    if encoding and not _ENCODINGS.fullmatch(encoding):
        raise Problem("bad-table", f"{quoted(encoding)} is no encoding of a word list; try utf-16 or cp1252")
    # Only these endings reach the reader, so that an upload is never taken for a compressed file.
    if (suffix := PurePosixPath(name).suffix.lower()) not in (*WORKBOOKS, *UNREADABLE):
        suffix = ".csv"
    with TemporaryDirectory(prefix="lexicode-") as folder:
        path = Path(folder, f"upload{suffix}")
        path.write_bytes(content)
        resource = Resource(path, language or None, encoding or Resource.encoding, uploaded=True)
        try:
            rows = list(islice(table.rows(resource), MAX_FACTS + 1))
        except InputError as error:
            raise Problem("bad-table", str(error).replace(str(path), quoted(name))) from error
    if len(rows) > MAX_FACTS:
        raise Problem("too-many", f"{quoted(name)} has more than {MAX_FACTS:,} rows; send it in parts")
    return rows, list(resource.remarks)


def _changes(scope: Scope, rows: list[table.Word]) -> Iterator[Change]:
    """For the rows of one word, which a long table repeats for each form."""
    first = rows[0]
    forms = [{"text": text, "features": features} for row in rows for text, features in row.forms]
    concepts = list(dict.fromkeys(row.concept for row in rows if row.concept))
    noted = {field: text for row in reversed(rows) for field in _NOTES if (text := getattr(row, field))}
    zipf = next((row.zipf for row in rows if row.zipf is not None), None)
    identity = {"kind": first.kind, "language": first.language, "text": first.text, "homograph": first.homograph}
    added = _change(op="add_unit", **identity, zipf=zipf, forms=forms, concepts=concepts, **noted)
    node = scope.find(identity_key(Identity.model_validate(identity)))
    if node is None or node.status != "active":
        yield added
        return
    unit = format_id(node.id)
    yield from (
        _change(op="add_form", unit=unit, **form)
        for form in forms
        if (composed(form["text"]), scope.inventory.inflection(form["features"])) not in scope.forms(node)
    )
    yield from (_change(op="add_link", unit=unit, relation="concept", target=concept) for concept in concepts)
    held = {
        note.field
        for note in scope.snapshot.rows(f"SELECT field FROM notes n WHERE unit = %(id)s AND {holds('n')}", id=node.id)
    }
    yield from (_change(op="add_gloss", unit=unit, field=f, text=text) for f, text in noted.items() if f not in held)


def _change(**fields: object) -> Change:
    try:
        return Changes.model_validate({"changes": [fields]}).changes[0]
    except ValidationError as error:
        fault = error.errors()[0]
        raise Problem("schema", f"{fault['loc'][-1]}: {fault['msg']}; correct it") from None
