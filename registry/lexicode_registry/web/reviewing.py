"""The queue, a proposal's page with its discussion and decision, cutting a release, and the audit log."""

from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import ValidationError

from lexicode_registry.api.parameters import Number, Word
from lexicode_registry.api.proposals import Decision, NewComment
from lexicode_registry.catalogue.problems import Problem
from lexicode_registry.proposals import queue, review
from lexicode_registry.proposals.changes import Change, Changes
from lexicode_registry.proposals.scope import Node, Scope
from lexicode_registry.proposals.validation import validate
from lexicode_registry.service import QUEUED
from lexicode_registry.support.paging import DEFAULT_LIMIT
from lexicode_registry.support.refusals import malformed
from lexicode_registry.web.change_forms import OPERATIONS, to_fields
from lexicode_registry.web.visits import Posted, Visiting, see, text

router = APIRouter()


@router.get("/proposals")
def queue_page(
    visit: Visiting, status: Literal[queue.State, "all"] = "open", author: Word = None, cursor: str = ""
) -> Response:
    with visit.service.reading() as connection:
        found = queue.proposals(connection, None if status == "all" else status, author, cursor, DEFAULT_LIMIT)
    return visit.render("proposals.html", found=found, status=status, author=author)


@router.get("/proposals/{number}")
def proposal_page(visit: Visiting, number: Number) -> Response:
    with visit.service.snapshot() as snapshot:
        held = queue.proposal(snapshot.connection, number)
        changes = Changes.model_validate({"changes": held.changes}).changes
        # An open proposal is shown with what would stand in its way now.
        plan = validate(snapshot, changes) if held.status == "open" else None
        named = [_named_units(plan.scope if plan else Scope(snapshot), change) for change in changes]
        minted = snapshot.units(unit for unit in held.units if unit is not None)
    return visit.render(
        "proposal.html",
        proposal=held,
        operations=OPERATIONS,
        typed=list(map(to_fields, held.changes)),
        parsed=changes,
        named=named,
        minted=minted,
        problems=plan.findings if plan else held.warnings,
        preview=plan and plan.preview(),
    )


@router.post("/proposals/{number}")
@router.post("/proposals/{number}/accept", dependencies=QUEUED)
def act(visit: Visiting, form: Posted, number: Number) -> Response:
    action, said = text(form, "action"), text(form, "text")
    account = visit.writer(form, "reviewer" if action in ("accept", "reject") else "contributor")
    try:
        with visit.service.transaction() as connection:
            if action in ("accept", "reject"):
                decision = Decision.model_validate({"reason": said, "revision": text(form, "revision")})
                (review.accept if action == "accept" else review.reject)(connection, account, number, **dict(decision))
            elif action == "withdraw":
                review.withdraw(connection, account, number)
            else:
                review.comment(connection, account, number, NewComment(text=said).text)
    except ValidationError as error:
        raise malformed(error.errors()) from None
    return see(f"/proposals/{number}")


@router.post("/releases", dependencies=QUEUED)
def cut(visit: Visiting, form: Posted) -> Response:
    visit.service.cut(visit.writer(form, "admin"), text(form, "version").strip() or None)
    return see("/releases")


@router.get("/audit")
def audit_page(visit: Visiting, subject: Word = None, cursor: str = "") -> Response:
    with visit.service.reading() as connection:
        found = queue.audit_log(connection, subject, None, cursor, DEFAULT_LIMIT)
    return visit.render("audit.html", found=found, subject=subject)


def _named_units(scope: Scope, change: Change) -> dict[str, list[Node]]:
    """The units behind a change's references, for the fields in which all can be found."""
    named = {}
    for field in OPERATIONS[change.op].fields:
        if field.widget.startswith("reference"):
            references: Any = getattr(change, field.name)
            with suppress(Problem):
                named[field.name] = list(
                    map(scope.resolve, references if isinstance(references, list) else [references])
                )
    return named
