"""The queue, and a proposal's page with its discussion and decision."""

from collections import Counter
from typing import Any

from fastapi import APIRouter, Response

from lexicode_registry.api.parameters import Number
from lexicode_registry.api.proposals import Decision, NewComment
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people.accounts import Account
from lexicode_registry.proposals import drafts, edits, queue, review, triage
from lexicode_registry.proposals.changes import Changes
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.triage import QueueFilter
from lexicode_registry.proposals.validation import validate
from lexicode_registry.service import QUEUED
from lexicode_registry.support.paging import DEFAULT_LIMIT, sliced
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Asked, Posted, PostedForm
from lexicode_registry.web.visits import PageNumber, Visit, Visiting, see

router = APIRouter()

_LINES_A_PAGE = 100
_ASKED_FIRST = ("reject", "withdraw")
_OUTCOMES = {"accept": "accepted", "reject": "rejected", "withdraw": "withdrawn"}


@router.get("/proposals")
def queue_page(visit: Visiting, form: Asked, page: PageNumber = 1) -> Response:
    shown = {}
    with form.checking(), visit.service.reading() as connection:
        found = triage.listing(connection, form.read(QueueFilter), page, DEFAULT_LIMIT)
        shown = {"found": found, "conflicts": triage.conflicts(connection, [row.id for row in found.items])}
    return visit.render("proposals.html", form, selection=_selection(visit), **shown)


@router.get("/proposals/{number}")
def show(visit: Visiting, number: Number, page: PageNumber = 1) -> Response:
    return proposal_page(visit, PostedForm(), number, page)


@router.post("/proposals/{number}")
@router.post("/proposals/{number}/accept", dependencies=QUEUED)
def act(visit: Visiting, form: Posted, number: Number) -> Response:
    action, _, page = form["action"].partition(" ")
    visit.path = f"/proposals/{number}"
    with form.checking("text"):
        account = visit.writer(form, "reviewer" if action in ("accept", "reject") else "contributor")
        if action == "page":
            return proposal_page(visit, form, number, max(1, PostedForm({"page": page}).number("page")))
        if action == "cancel" or (action in _ASKED_FIRST and not form["confirmed"]):
            return proposal_page(visit, form, number)
        if action == "amend":
            _reopen(visit, account, number)
            return see("/draft")
        if action == "revert":
            with visit.service.transaction() as connection:
                return see(f"/proposals/{review.revert(connection, account, number, form['text']).id}")
        if action == "reject" and not form["text"].strip():
            raise RefusalError(422, "empty", "give its author a reason")
        if action in _OUTCOMES:
            _decide(visit, account, form, number)
        else:
            said = NewComment(text=form["text"]).text
            with visit.service.transaction() as connection:
                review.comment(connection, account, number, said, form.request_key(said))
        return see(visit.again(page=None) + ("" if action in _OUTCOMES else "#discussion"))
    return proposal_page(visit, form, number)


def _reopen(visit: Visit, account: Account, number: int) -> None:
    with visit.service.transaction() as connection:
        review.check_amendable(account, held := queue.proposal(connection, number))
        plan = validate(Snapshot(connection), review.as_sent(held).changes, rechecking=True)
        drafts.reopen(connection, account, drafts.Amending(number, held.revision), edits.reopened(plan, held.changes))


def _left_out(form: PostedForm) -> set[int]:
    """A box for each line is named after the line's changes."""
    boxes = (name.split(".")[1:] for name in form.typed if name.startswith("without."))
    return {int(number) for numbers in boxes for number in numbers if number.isdecimal() and len(number) < 9}


def _decide(visit: Visit, account: Account, form: PostedForm, number: int) -> None:
    action = form["action"]
    decision = Decision(reason=form["text"], revision=form.number("revision"))
    try:
        with visit.service.transaction() as connection:
            if action == "withdraw":
                review.withdraw(connection, account, number, decision.reason)
            elif action == "accept":
                review.accept(connection, account, number, **dict(decision), without=_left_out(form))
            else:
                review.reject(connection, account, number, **dict(decision))
    except RefusalError as refused:
        with visit.service.reading() as connection:
            held = queue.proposal(connection, number)
        sent_twice = (held.status, held.decided_by, held.reason) == (_OUTCOMES[action], account.name, decision.reason)
        if refused.problems:
            raise RefusalError(
                409,
                refused.code,
                f"this cannot be accepted as it is ({_first_fault(refused)}); leave out its faulty lines",
            ) from None
        if not sent_twice:
            raise


def _first_fault(refused: RefusalError) -> str:
    return next(found.message for found in refused.problems if found.severity == "error").partition(";")[0]


def proposal_page(visit: Visit, form: PostedForm, number: int, page: int = 1) -> Response:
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
            "reverts": triage.reverts(connection, number) if held.status == "accepted" else [],
            "following": triage.following(connection, QueueFilter.model_validate(selection), number),
        }
    asking = form["action"] if form["action"] in _ASKED_FIRST and held.status == "open" else ""
    return visit.render("proposal.html", form, proposal=held, selection=selection, asking=asking, **shown)


def _changes(visit: Visit, snapshot: Snapshot, held: ProposalView, page: int) -> dict[str, Any]:
    """An open proposal is shown with what would stand in its way now."""
    draft, source = review.as_sent(held), None
    if held.status == "open":
        plan, source = review.examine(snapshot, held)
        remarks = visit.service.cautions(plan, source)
        findings, every = [*plan.findings, *remarks], lines.of_plan(plan, draft.changes, remarks)
    else:
        findings, every = held.warnings, lines.of_decided(snapshot, held, draft.changes)
    findings = [finding for finding in findings if finding.code != "provisional"]
    flagged = [line for line in every if line.findings]
    earlier = queue.earlier_changes(snapshot.connection, held.id)
    before = Changes.model_validate({"changes": earlier}).changes if earlier else None
    return {
        "amendment": before and lines.of_amendment(snapshot, before, draft.changes),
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
    asked = PostedForm(visit.query)
    with asked.checking():
        return asked.read(QueueFilter).model_dump(exclude_defaults=True)
    return {}
