"""The page on which someone looks over their draft and sends it, as a new proposal or as an amendment."""

from collections.abc import Sequence

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import drafts, edits, queue, review
from lexicode_registry.proposals.changes import Change, Draft, NewSource
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import Finding, RefusalError
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Posted, PostedForm, about
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()


@router.get("/draft")
def draft_page(visit: Visiting) -> Response:
    return _page(visit, PostedForm())


@router.post("/draft")
def act(visit: Visiting, form: Posted) -> Response:
    action, *numbers = form["action"].split(" ")
    with form.checking(heading_field):
        if action == "send":
            return see(f"/proposals/{_send(visit, form)}")
        owner = visit.drafter(form)
        with visit.service.transaction() as connection:
            drafts.wait_for_turn(connection, owner)
            if action == "cancel" and visit.amending:
                drafts.clear(connection, owner)
                return see(f"/proposals/{visit.amending.proposal}")
            if action == "remove":
                going = [int(number) for number in numbers if number.isdecimal() and len(number) < 9]
                drafts.remove(connection, _as_seen(connection, owner, form), going)
    return _page(visit, form)


def _as_seen(connection: Connection, owner: str, form: PostedForm) -> list[drafts.Edit]:
    held = drafts.edits(connection, owner)
    if not held or drafts.fingerprint(held) != form["edits"]:
        raise RefusalError(409, "changed", "your draft has changed since this page was made; look it over again")
    return held


def _send(visit: Visit, form: PostedForm) -> int:
    account, key = visit.writer(form, "contributor"), form.request_key(form["edits"])
    with visit.service.transaction() as connection:
        drafts.wait_for_turn(connection, visit.owner)
        amending = drafts.amending(connection, account)
        if filed := review.filed_under(connection, account, key) or (not amending and form.number("amending")):
            return filed
        changes = drafts.flattened(_as_seen(connection, visit.owner, form))
        drafts.clear(connection, visit.owner)
        if not amending:
            return file(connection, account, form, changes, key)
        held = queue.proposal(connection, amending.proposal)
        draft = _amended(Snapshot(connection), form, changes, held)
        # Only over the revision that was reopened, unless its author has chosen to replace a newer one.
        revision = form.number("replace") or amending.revision
        return review.amend(connection, account, held.id, draft, revision, automatic_title=not form["title"].strip()).id


def _amended(snapshot: Snapshot, form: PostedForm, changes: Sequence[Change], held: ProposalView) -> Draft:
    """What the author has not touched stays exactly as it was sent."""
    sent, draft, shown = review.as_sent(held), _proposal(snapshot, form, changes), _heading(held)
    same = {name for name, text in shown.items() if form[name].split() == text.split()}
    untouched = {"description"} & same
    untouched |= {"source"} if same >= {name for name in shown if name.startswith("source.")} else set()
    untouched |= {"title"} if "title" in same and (form["title"] or draft.changes == sent.changes) else set()
    return draft.model_copy(update={name: getattr(sent, name) for name in untouched})


def file(connection: Connection, account: Account, form: PostedForm, changes: Sequence[Change], key: str) -> int:
    """File changes with the title, the word to the reviewer and the source that a form gives."""
    draft, automatic = _proposal(Snapshot(connection), form, changes), not form["title"].strip()
    return review.file(connection, account, draft, key, automatic_title=automatic, rechecking=True).id


def heading_field(finding: Finding) -> str:
    if finding.pointer.startswith("/source"):
        return "source.license" if finding.code == "bad-source" and "licence" in finding.message else "source.name"
    return ""


def _heading(held: ProposalView) -> dict[str, str]:
    """An automatic title is left out, so that it is made again."""
    source = dict(held.source) if isinstance(held.source, NewSource) else {"name": held.source or ""}
    fields = {f"source.{name}": source.get(name, "") for name in NewSource.model_fields}
    return fields | {"title": "" if held.automatic_title else held.title, "description": held.description}


def _proposal(snapshot: Snapshot, form: PostedForm, changes: Sequence[Change]) -> Draft:
    title = form["title"].strip() or lines.title(lines.of_plan(validate(snapshot, changes), changes))
    return Draft(title=title, description=form["description"], source=_source(form), changes=list(changes))


def _source(form: PostedForm) -> str | NewSource | None:
    given = {name: typed for name in NewSource.model_fields if (typed := form[f"source.{name}"].strip())}
    if given.keys() <= {"name"}:
        return given.get("name")
    with about("source"):
        return NewSource.model_validate(given)


def _page(visit: Visit, form: PostedForm) -> Response:
    with visit.service.snapshot() as snapshot:
        visit.draft = held = drafts.edits(snapshot.connection, visit.owner)
        changes = drafts.flattened(held)
        plan = validate(snapshot, changes, rechecking=True)
        shown = lines.of_plan(plan, changes, visit.service.cautions(plan))
        amended = visit.amending and queue.proposal(snapshot.connection, visit.amending.proposal)
    form.typed = (_heading(amended) if amended else {}) | form.typed
    owning = [edit for edit in held for _ in edit.changes]
    more = {
        "new_words": {number: edit.id for number, edit in enumerate(owning) if edits.is_new_word(edit)},
        "needed": {n for line in shown for n in line.numbers if len(owning[n].changes) > 1 and _is_needed(held, line)},
        "fingerprint": drafts.fingerprint(held),
    }
    return visit.render("draft.html", form, lines=shown, valid=plan.valid, amended=amended, **more)


def _is_needed(held: Sequence[drafts.Edit], line: lines.Line) -> bool:
    return line.action.startswith("Add a") and len(drafts.dependents(held, line.numbers)) > len(line.numbers)
