"""Writing a proposal in a form: a new word, any other changes, or the amendment of an open one."""

from typing import Any

from fastapi import APIRouter, Response

from lexicode_registry.api.parameters import Number
from lexicode_registry.browse.cells import usual_cells
from lexicode_registry.browse.languages import paradigm_names
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.proposals import drafts, queue, review
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.validation import validate
from lexicode_registry.web import lines, sending
from lexicode_registry.web.change_forms import OPERATIONS
from lexicode_registry.web.editor import Editor
from lexicode_registry.web.forms import Asked, Form, Posted
from lexicode_registry.web.labels import in_words
from lexicode_registry.web.paradigm_table import Grid, grids
from lexicode_registry.web.reviewing import proposal_page
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()

# How the slots of the edits that this form makes begin. Those edits can be opened in it again.
FROM_FORM = "form "
_PARTS_OF_SPEECH = ("N", "V", "ADJ", "ADV", "PROPN", "PRO", "DET", "NUM", "ADP")


@router.get("/propose")
def blank_form(visit: Visiting, asked: Asked) -> Response:
    """The query may fill fields in, as links from the playground and from a unit's page do."""
    if edit := _drafted(visit, asked["edit"]):
        return _page(visit, Editor.of(edit.changes, edit=asked["edit"]))
    op = asked["op"] if asked["op"] in OPERATIONS else "add_unit"
    names = ("pos", *(field.name for field in OPERATIONS[op].fields))
    return _page(visit, Editor(Form({"0.op": op} | {f"0.{name}": asked[name] for name in names})))


@router.get("/proposals/{number}/amend")
def filled_form(visit: Visiting, number: Number) -> Response:
    if visit.account is None:
        return visit.to_sign_in()
    with visit.service.reading() as connection:
        held = queue.proposal(connection, number)
    refused = Form()
    with refused.checking():
        review.check_amendable(visit.account, held)
        return _page(
            visit, Editor.of(held.changes, revision=str(held.revision), **sending.heading_fields(held)), number
        )
    return proposal_page(visit, refused, number)


@router.post("/propose")
def propose(visit: Visiting, form: Posted) -> Response:
    return _act(visit, Editor(form), None)


@router.post("/proposals/{number}/amend")
def amend(visit: Visiting, form: Posted, number: Number) -> Response:
    return _act(visit, Editor(form), number)


def _act(visit: Visit, editor: Editor, number: int | None) -> Response:
    form = editor.form
    shown: dict[str, str] = {}
    action, _, key = form["action"].partition(" ")
    with form.checking(editor.field):
        if action == "send":
            return see(f"/proposals/{_send(visit, editor, number)}")
        owner = visit.drafter(form)
        if action == "draft":
            changes = [change.model_dump(exclude_defaults=True) for change in editor.changes()]
            earlier = _drafted(visit, form["edit"])
            with visit.service.transaction() as connection:
                slot = earlier.slot if earlier else FROM_FORM + form.request_key(changes)
                drafts.put(connection, owner, Edit(slot, changes))
            return see("/draft")
        if action == "add":
            shown["focus"] = f"{editor.add(form['op'])}.{OPERATIONS[form['op']].fields[0].name}"
        elif action == "remove":
            editor.remove(key)
        elif action == "cells":
            shown["focus"] = f"{key}.pos"
        else:
            return _preview(visit, editor, number)
    return _page(visit, editor, number, **shown)


def _send(visit: Visit, editor: Editor, number: int | None) -> int:
    form, account = editor.form, visit.writer(editor.form, "contributor")
    changes, earlier = editor.changes(), _drafted(visit, form["edit"])
    with visit.service.transaction() as connection:
        if number is not None:
            return sending.amend(connection, account, form, changes, number)
        if earlier:
            drafts.remove(connection, visit.owner, [earlier.id])
        content = {name: text for name, text in form.typed.items() if name != "csrf"}
        return sending.file(connection, account, form, changes, form.request_key(content))


def _preview(visit: Visit, editor: Editor, number: int | None) -> Response:
    changes = editor.changes()
    with visit.service.snapshot() as snapshot:
        if visit.account:
            plan, source = review.examine(
                snapshot, visit.account.name, sending.proposal(snapshot, editor.form, changes)
            )
        else:
            plan, source = validate(snapshot, changes), None
        editor.form.report(plan.findings, editor.field)
        remarks = visit.service.cautions(plan, source)
        preview = lines.of_plan(plan, changes, remarks) if plan.valid else []
    return _page(visit, editor, number, preview=preview, remarks=[found for found in remarks if found.change is None])


def _drafted(visit: Visit, number: str) -> Edit | None:
    if not number:
        return None
    with visit.service.reading() as connection:
        held = drafts.edits(connection, visit.owner)
    return next((edit for edit in held if str(edit.id) == number and edit.slot.startswith(FROM_FORM)), None)


def _page(visit: Visit, editor: Editor, number: int | None = None, **more: Any) -> Response:
    with visit.service.snapshot() as snapshot:
        shown = {
            "editor": editor,
            "operations": OPERATIONS,
            "kinds": {op: operation.label for op, operation in OPERATIONS.items()},
            "parts_of_speech": {part: in_words(part) for part in _PARTS_OF_SPEECH},
            "paradigms": paradigm_names(snapshot),
            "grids": {key: _grids(visit, snapshot, editor, key) for key in editor.typed},
            "held": None if number is None else queue.proposal(snapshot.connection, number),
        }
    return visit.render("propose.html", editor.form, **shown, **more)


def _grids(visit: Visit, snapshot: Snapshot, editor: Editor, key: int) -> list[Grid]:
    """A new word's empty paradigm. Cells that were filled stay, though the part of speech has changed."""
    language, part = (editor.typed[key].get(name, "") for name in ("language", "pos"))
    known = part and language in visit.languages
    usual = usual_cells(visit.service.figures, snapshot, language).get(part, [part]) if known else []
    return grids([*usual, *editor.cells(key)], language)
