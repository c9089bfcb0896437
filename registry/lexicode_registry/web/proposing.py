"""Writing a proposal in the browser: a form of any number of changes, or an uploaded word list."""

from dataclasses import dataclass, field
from typing import Any

from fastapi import APIRouter, Response
from pydantic import ValidationError
from starlette.datastructures import FormData, UploadFile

from lexicode.errors import InputError
from lexicode_registry.api.parameters import Number
from lexicode_registry.browse.languages import paradigm_names
from lexicode_registry.proposals import queue, review, spreadsheet
from lexicode_registry.proposals.changes import MAX_CHANGES, Draft, NewSource
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import Finding, RefusalError, malformed
from lexicode_registry.web.change_forms import OPERATIONS, to_change, to_fields
from lexicode_registry.web.visits import Posted, Visit, Visiting, see, text

router = APIRouter()

_HEAD = ("title", "description", *(f"source.{name}" for name in NewSource.model_fields))


@dataclass
class Editor:
    """The form as it was typed."""

    changes: list[dict[str, str]]
    head: dict[str, str] = field(default_factory=dict)

    @classmethod
    def posted(cls, form: FormData) -> "Editor":
        changes: list[dict[str, str]] = []
        while (op := text(form, f"{len(changes)}.op")) in OPERATIONS and len(changes) < MAX_CHANGES:
            changes.append({"op": op} | {f.name: text(form, f"{len(changes)}.{f.name}") for f in OPERATIONS[op].fields})
        return cls(changes, {name: text(form, name) for name in _HEAD})

    def draft(self) -> Draft:
        first = self.changes[0] if self.changes else {"op": "add_unit"}
        title = f"{OPERATIONS[first['op']].label}: {first.get('text') or first.get('unit') or ''}"[:200].strip(": ")
        source = {name: typed for name in NewSource.model_fields if (typed := self.head[f"source.{name}"].strip())}
        return _draft(
            title=self.head["title"].strip() or title,
            description=self.head["description"],
            source=source["name"] if list(source) == ["name"] else source or None,
            changes=list(map(to_change, self.changes)),
        )


@router.get("/propose")
def blank_form(visit: Visiting, op: str = "add_unit") -> Response:
    """The query may fill fields in, as links from the playground and from a unit's page do."""
    if visit.account is None:
        return visit.to_sign_in()
    return _form(visit, Editor([{**visit.request.query_params, "op": _known(op)}]))


@router.get("/proposals/{number}/amend")
def filled_form(visit: Visiting, number: Number) -> Response:
    if visit.account is None:
        return visit.to_sign_in()
    with visit.service.reading() as connection:
        held = queue.proposal(connection, number)
    source = dict(held.source) if isinstance(held.source, NewSource) else {"name": held.source or ""}
    head = {"title": held.title, "description": held.description} | {f"source.{k}": v for k, v in source.items()}
    return _form(visit, Editor(list(map(to_fields, held.changes)), head))


@router.post("/propose")
def propose(visit: Visiting, form: Posted) -> Response:
    return _edit(visit, form, None)


@router.post("/proposals/{number}/amend")
def amend(visit: Visiting, form: Posted, number: Number) -> Response:
    return _edit(visit, form, number)


@router.get("/propose/table")
def upload_form(visit: Visiting) -> Response:
    return visit.render("upload.html", sheet=None, typed={}) if visit.account else visit.to_sign_in()


@router.post("/propose/table")
def upload(visit: Visiting, form: Posted) -> Response:
    account, sent = visit.writer(form, "contributor"), form.get("file")
    if not isinstance(sent, UploadFile) or not sent.filename:
        raise InputError("no file was sent; choose a CSV, TSV or .xlsx file")
    typed = {name: text(form, name) for name in ("title", "language", "skip")}
    with visit.service.snapshot() as snapshot:
        sheet = spreadsheet.read(snapshot, sent.filename, sent.file.read(), typed["language"])
    if not sheet.changes or ((sheet.refused or sheet.remarks) and not typed["skip"]):
        return visit.render("upload.html", 422, sheet=sheet, typed=typed)
    draft = _draft(title=typed["title"].strip() or f"Words from {sent.filename[:100]}", changes=sheet.changes)
    with visit.service.transaction() as connection:
        return see(f"/proposals/{review.file(connection, account, draft).id}")


def _edit(visit: Visit, form: FormData, number: int | None) -> Response:
    account, editor = visit.writer(form, "contributor"), Editor.posted(form)
    action = text(form, "action")
    if action == "add":
        editor.changes.append({"op": _known(text(form, "op"))})
        return _form(visit, editor)
    if action.startswith("remove "):
        editor.changes = [change for place, change in enumerate(editor.changes) if action != f"remove {place}"]
        return _form(visit, editor)
    try:
        draft = editor.draft()
        if action == "preview":
            with visit.service.snapshot() as snapshot:
                preview = validate(snapshot, draft.changes).preview()
            return _form(visit, editor, preview.problems, preview=preview)
        with visit.service.transaction() as connection:
            if number is None:
                return see(f"/proposals/{review.file(connection, account, draft).id}")
            return see(f"/proposals/{review.amend(connection, account, number, draft).id}")
    except RefusalError as refused:
        whole = Finding(code=refused.code, pointer="", message=str(refused))
        return _form(visit, editor, refused.problems or [whole], status=refused.status)


def _form(
    visit: Visit, editor: Editor, problems: list[Finding] | None = None, status: int = 200, **more: Any
) -> Response:
    with visit.service.snapshot() as snapshot:
        shown = {"operations": OPERATIONS, "paradigms": paradigm_names(snapshot), "preview": None} | more
    return visit.render("propose.html", status, editor=editor, problems=problems or [], **shown)


def _known(op: str) -> str:
    if op not in OPERATIONS:
        raise InputError("there is no such kind of change; choose one in the form")
    return op


def _draft(**fields: object) -> Draft:
    try:
        return Draft.model_validate(fields)
    except ValidationError as error:
        raise malformed(error.errors()) from None
