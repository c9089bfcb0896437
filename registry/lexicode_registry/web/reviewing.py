"""The queue, and a proposal's page with its discussion and decision."""

from collections import Counter
from typing import Any

from fastapi import APIRouter, Response

from lexicode_registry.api.parameters import Number
from lexicode_registry.api.proposals import Decision, NewComment
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import queue, review, triage
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.triage import Selection
from lexicode_registry.service import QUEUED
from lexicode_registry.support.paging import DEFAULT_LIMIT, sliced
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Asked, Form, Posted
from lexicode_registry.web.visits import PageNumber, Visit, Visiting, see

router = APIRouter()

_LINES_A_PAGE = 100
_OUTCOMES = {"accept": "accepted", "reject": "rejected", "withdraw": "withdrawn"}


@router.get("/proposals")
def queue_page(visit: Visiting, form: Asked, page: PageNumber = 1) -> Response:
    shown = {}
    with form.checking(), visit.service.reading() as connection:
        found = triage.listing(connection, form.read(Selection), page, DEFAULT_LIMIT)
        shown = {"found": found, "conflicts": triage.conflicts(connection, [row.id for row in found.items])}
    return visit.render("proposals.html", form, selection=_selection(visit), **shown)


@router.get("/proposals/{number}")
def show(visit: Visiting, number: Number, page: PageNumber = 1) -> Response:
    return proposal_page(visit, Form(), number, page)


@router.post("/proposals/{number}")
@router.post("/proposals/{number}/accept", dependencies=QUEUED)
def act(visit: Visiting, form: Posted, number: Number) -> Response:
    action, visit.path = form["action"], f"/proposals/{number}"
    with form.checking("text"):
        account = visit.writer(form, "reviewer" if action in ("accept", "reject") else "contributor")
        if action == "cancel" or (action == "reject" and not form["confirmed"]):
            return proposal_page(visit, form, number, rejecting=action == "reject")
        if action in _OUTCOMES:
            _decide(visit, account, form, number)
        else:
            said = NewComment(text=form["text"]).text
            with visit.service.transaction() as connection:
                review.comment(connection, account, number, said, form.request_key(said))
        return see(visit.again(page=None) + ("" if action in _OUTCOMES else "#discussion"))
    return proposal_page(visit, form, number)


def _decide(visit: Visit, account: Account, form: Form, number: int) -> None:
    action = form["action"]
    decision = Decision(reason=form["text"], revision=form.number("revision"))
    try:
        with visit.service.transaction() as connection:
            if action == "withdraw":
                review.withdraw(connection, account, number, decision.reason)
            else:
                (review.accept if action == "accept" else review.reject)(connection, account, number, **dict(decision))
    except RefusalError as refused:
        with visit.service.reading() as connection:
            held = queue.proposal(connection, number)
        sent_twice = (held.status, held.decided_by, held.reason) == (_OUTCOMES[action], account.name, decision.reason)
        if refused.problems:
            raise RefusalError(
                409, refused.code, "this cannot be accepted as it is; its faults are listed below"
            ) from None
        if not sent_twice:
            raise


def proposal_page(visit: Visit, form: Form, number: int, page: int = 1, *, rejecting: bool = False) -> Response:
    visit.path = f"/proposals/{number}"
    with visit.service.snapshot() as snapshot:
        connection = snapshot.connection
        held = queue.proposal(connection, number)
        if visit.account and visit.news:
            triage.mark_seen(connection, visit.account.name, number)
            visit.news = triage.news(connection, visit.account.name)
        selection = _selection(visit)
        shown = _changes(visit, snapshot, held, page) | {
            "conflicts": triage.conflicts(connection, [number]).get(number, []),
            "following": triage.following(connection, Selection.model_validate(selection), number),
        }
    return visit.render("proposal.html", form, proposal=held, selection=selection, rejecting=rejecting, **shown)


def _changes(visit: Visit, snapshot: Snapshot, held: ProposalView, page: int) -> dict[str, Any]:
    """An open proposal is shown with what would stand in its way now."""
    draft, source = review.as_sent(held), None
    if held.status == "open":
        plan, source = review.examine(snapshot, held.author, draft)
        remarks = visit.service.cautions(plan, source)
        findings, every = [*plan.findings, *remarks], lines.of_plan(plan, draft.changes, remarks)
    else:
        findings, every = held.warnings, lines.of_decided(snapshot, held, draft.changes)
    findings = [finding for finding in findings if finding.code != "provisional"]
    flagged = [line for line in every if line.findings]
    return {
        "source": source,
        "actions": Counter(line.action for line in every),
        "severities": Counter(finding.severity for finding in findings),
        "general": [finding for finding in findings if finding.change is None],
        "flagged": _rarest_first(flagged),
        "found": sliced(every, page, _LINES_A_PAGE),
    }


def _rarest_first(flagged: list[lines.Line]) -> list[list[lines.Line]]:
    """Lines in groups by their gravest finding, so that five hundred of one warning do not bury a single fault."""
    groups: dict[tuple[str, str], list[lines.Line]] = {}
    for line in flagged:
        groups.setdefault(min((finding.severity, finding.code) for finding in line.findings), []).append(line)
    return [groups[kind] for kind in sorted(groups, key=lambda kind: (kind[0], len(groups[kind])))]


def _selection(visit: Visit) -> dict[str, str]:
    """How the queue was searched and ordered. It goes along from page to page, so that "next" follows it."""
    asked = Form(visit.query)
    with asked.checking():
        return asked.read(Selection).model_dump(exclude_defaults=True)
    return {}
