"""The page on which someone looks over their draft and sends it."""

from itertools import accumulate

from fastapi import APIRouter, Response

from lexicode_registry.proposals import drafts, review
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import lines, sending
from lexicode_registry.web.forms import Form, Posted
from lexicode_registry.web.proposing import FROM_FORM
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()


@router.get("/draft")
def draft_page(visit: Visiting) -> Response:
    return _page(visit, Form())


@router.post("/draft")
def act(visit: Visiting, form: Posted) -> Response:
    action, _, number = form["action"].partition(" ")
    with form.checking(sending.heading_field):
        if action == "send":
            return see(f"/proposals/{_send(visit, form)}")
        owner = visit.drafter(form)
        with visit.service.transaction() as connection:
            drafts.remove(connection, owner, [e.id for e in drafts.edits(connection, owner) if str(e.id) == number])
    return _page(visit, form)


def _send(visit: Visit, form: Form) -> int:
    account, key = visit.writer(form, "contributor"), form.request_key(form["edits"])
    with visit.service.transaction() as connection:
        drafts.wait_for_turn(connection, visit.owner)
        if filed := review.filed_under(connection, account, key):
            return filed
        held = drafts.edits(connection, visit.owner)
        if not held or _numbers(held) != form["edits"]:
            raise RefusalError(409, "changed", "your draft has changed since this page was made; look it over again")
        drafts.remove(connection, visit.owner, [edit.id for edit in held])
        return sending.file(connection, account, form, drafts.flattened(held), key)


def _numbers(held: list[Edit]) -> str:
    return " ".join(str(edit.id) for edit in held)


def _page(visit: Visit, form: Form) -> Response:
    with visit.service.snapshot() as snapshot:
        held = drafts.edits(snapshot.connection, visit.owner)
        changes = drafts.flattened(held)
        plan = validate(snapshot, changes)
        shown = lines.of_plan(plan, changes, visit.service.cautions(plan))
    visit.edits = len(held)
    firsts = accumulate((len(edit.changes) for edit in held), initial=0)
    owning = {first + n: edit for first, edit in zip(firsts, held, strict=False) for n in range(len(edit.changes))}
    more = {"owning": owning, "numbers": _numbers(held), "from_form": FROM_FORM, "valid": plan.valid}
    return visit.render("draft.html", form, lines=shown, **more)
