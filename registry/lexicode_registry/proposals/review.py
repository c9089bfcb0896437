"""A proposal's way from filing to its decision. Each function is one write, in the caller's transaction."""

import hashlib
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError

from lexicode.errors import InputError
from lexicode.formats.records import Source
from lexicode.words.problems import Problem
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.people import audit
from lexicode_registry.people.accounts import Account
from lexicode_registry.people.models import Comment, Proposal, RequestKey
from lexicode_registry.proposals import queue, reverting
from lexicode_registry.proposals.application import apply, credited
from lexicode_registry.proposals.changes import Draft
from lexicode_registry.proposals.effects import claims, overtaken, replaced
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.proposals.queue import CommentView, ProposalView
from lexicode_registry.proposals.validation import validate
from lexicode_registry.store.database import cause, lock_catalogue
from lexicode_registry.support.refusals import Finding, RefusalError, summary

_AUTHOR_LOCKS = 0x4C584303


def file(
    connection: Connection,
    account: Account,
    draft: Draft,
    key: str | None = None,
    *,
    automatic_title: bool = False,
    rechecking: bool = False,
) -> ProposalView:
    """A request that repeats an idempotency key, or an open proposal of the same author, gives that proposal."""
    fingerprint = _fingerprint(draft)
    _wait_for_own_requests(connection, account)
    earlier = connection.execute(select(RequestKey).filter_by(account=account.name, key=key)).first() if key else None
    if earlier and earlier.fingerprint != fingerprint:
        raise RefusalError(422, "key-reused", "the Idempotency-Key was used for another proposal; send a new key")
    number = earlier.proposal if earlier else _open_twin(connection, account, fingerprint)
    if number is None:
        content = _content(connection, account, draft, automatic_title, rechecking)
        number = connection.execute(
            insert(Proposal).returning(Proposal.id), {"author": account.name, **content}
        ).scalar_one()
        _log(connection, account, "file", number, changes=len(draft.changes))
    if key and not earlier:
        row = {"account": account.name, "key": key, "fingerprint": fingerprint, "proposal": number}
        connection.execute(insert(RequestKey), row)
    return queue.proposal(connection, number)


def filed_under(connection: Connection, account: Account, key: str) -> int | None:
    return connection.scalar(select(RequestKey.proposal).filter_by(account=account.name, key=key))


def check_amendable(account: Account, held: ProposalView) -> None:
    _own(account, _open(held))


def amend(
    connection: Connection,
    account: Account,
    number: int,
    draft: Draft,
    revision: int | None = None,
    *,
    automatic_title: bool = False,
) -> ProposalView:
    """`revision` is the one that the author started from."""
    _wait_for_own_requests(connection, account)
    held = _own(account, _undecided(connection, number))
    twin = _open_twin(connection, account, _fingerprint(draft))
    if twin == number or draft == as_sent(held):
        # To send the same again says that it should stand although others have written there since.
        if not any(found.code == "overtaken" for found in examine(Snapshot(connection), held)[0].findings):
            return held
    elif twin is not None:
        raise RefusalError(409, "duplicate-proposal", f"your open proposal {twin} says the same; withdraw one of them")
    _check_revision(held, revision)
    content = _content(connection, account, draft, automatic_title, True) | {"revised": func.now()}
    connection.execute(update(Proposal).filter_by(id=number).values(revision=held.revision + 1, **content))
    _log(connection, account, "amend", number, revision=held.revision + 1, replaced=held.changes)
    return queue.proposal(connection, number)


def withdraw(connection: Connection, account: Account, number: int, reason: str = "") -> ProposalView:
    _own(account, _undecided(connection, number))
    _log(connection, account, "withdraw", number)
    return _close(connection, account, number, "withdrawn", reason=reason)


def comment(connection: Connection, account: Account, number: int, text: str, key: str | None = None) -> CommentView:
    queue.proposal(connection, number)
    row = {"proposal": number, "author": account.name, "key": key or None}
    made = connection.execute(
        insert(Comment).values(text=text, **row).on_conflict_do_nothing().returning(Comment)
    ).first()
    if made is None:
        made = connection.execute(select(Comment).filter_by(**row)).one()
    else:
        _log(connection, account, "comment", number, comment=made.id)
        # A proposal that is locked is being decided or amended, so its author hears of it anyway.
        free = select(Proposal.id).where(Proposal.id == number, Proposal.author != account.name)
        free = free.with_for_update(key_share=True, skip_locked=True)
        connection.execute(update(Proposal).where(Proposal.id.in_(free)).values(news=True))
    return CommentView(**made._asdict())


def accept(
    connection: Connection,
    account: Account,
    number: int,
    reason: str = "",
    revision: int | None = None,
    without: Collection[int] = (),
) -> ProposalView:
    """The changes numbered in `without` are left out."""
    held = _undecided(connection, number, revision)
    if (own := held.author == account.name) and not account.may("admin"):
        raise RefusalError(403, "own-proposal", "a reviewer cannot accept their own proposal; ask another reviewer")
    if not set(without) < set(range(len(held.changes))):
        message = f"leave out only some of the changes 0 to {len(held.changes) - 1}; to take none, reject the proposal"
        raise RefusalError(422, "invalid", message)
    lock_catalogue(connection)
    plan, source = _usable(*examine(Snapshot(connection), held, without), 409)
    outcome = {
        "reason": reason,
        "warnings": _warnings(plan),
        "replaced": replaced(plan),
        "left_out": sorted({*without}),
    }
    try:
        units, effect = apply(plan, source, number)
    except (InputError, IntegrityError) as error:
        raise RefusalError(409, "conflict", cause(error)) from error
    touched = sorted({*reverting.units_of(effect), *(unit for unit in units if unit is not None)})
    outcome |= {"effect": [item.model_dump() for item in effect], "touched": touched}
    more = {"left_out": outcome["left_out"]} if without else {}
    _log(connection, account, "accept", number, revision=held.revision, own_proposal=own, units=units, **more)
    return _close(connection, account, number, "accepted", units=units, **outcome)


def revert(connection: Connection, account: Account, number: int, reason: str = "") -> ProposalView:
    """File the reverse of an accepted proposal. It is reviewed as any other."""
    held = queue.proposal(connection, number)
    if held.status != "accepted":
        raise RefusalError(409, "not-accepted", f"proposal {number} is {held.status}, so there is nothing to revert")
    if not (changes := reverting.reversal(Snapshot(connection), held)):
        raise RefusalError(409, "conflict", f"proposal {number} added only what stays for good, such as a language")
    sent = {"title": f"Revert #{number}: {held.title}"[:200], "description": reason, "changes": changes}
    return file(connection, account, Draft.model_validate(sent))


def reject(
    connection: Connection, account: Account, number: int, reason: str = "", revision: int | None = None
) -> ProposalView:
    held = _undecided(connection, number, revision)
    _log(connection, account, "reject", number, revision=held.revision)
    return _close(connection, account, number, "rejected", reason=reason)


def examine(snapshot: Snapshot, held: ProposalView, without: Collection[int] = ()) -> tuple[WritePlan, Source | None]:
    """What accepting a proposal now would do, and whom it would credit."""
    draft = as_sent(held)
    plan = validate(snapshot, draft.changes, rechecking=True, without=without)
    plan.findings += overtaken(plan, snapshot.connection.scalar(select(Proposal.seen).filter_by(id=held.id)) or [])
    return plan, _source(plan, held.author, draft)


def as_sent(held: ProposalView) -> Draft:
    return Draft.model_validate(held.model_dump(include=set(Draft.model_fields)))


def _source(plan: WritePlan, author: str, draft: Draft) -> Source | None:
    """A fault of the source joins the plan's findings."""
    try:
        return credited(plan.scope.snapshot, author, draft.source)
    except Problem as problem:
        plan.findings.append(Finding(code=problem.code, pointer="/source", message=problem.message))
        return None


def _usable(plan: WritePlan, source: Source | None, status: int) -> tuple[WritePlan, Source]:
    if source is None or not plan.valid:
        raise RefusalError(status, "invalid" if status == 422 else "conflict", summary(plan.findings), plan.findings)
    return plan, source


def _content(
    connection: Connection, account: Account, draft: Draft, automatic_title: bool, rechecking: bool
) -> dict[str, Any]:
    plan = validate(Snapshot(connection), draft.changes, rechecking=rechecking)
    _usable(plan, _source(plan, account.name, draft), 422)
    sent = {"description": "", "source": None} | draft.model_dump(mode="json", exclude_unset=True)
    found = {"warnings": _warnings(plan), "claims": claims(plan, draft.changes), "fingerprint": _fingerprint(draft)}
    return sent | found | {"automatic_title": automatic_title, "seen": replaced(plan)}


def _warnings(plan: WritePlan) -> list[dict[str, Any]]:
    return [finding.model_dump() for finding in plan.findings]


def _fingerprint(draft: Draft) -> str:
    return hashlib.sha256(draft.model_dump_json().encode()).hexdigest()


def _wait_for_own_requests(connection: Connection, account: Account) -> None:
    """A retry may overtake the request that it repeats."""
    connection.execute(select(func.pg_advisory_xact_lock(_AUTHOR_LOCKS, func.hashtext(account.name))))


def _open_twin(connection: Connection, account: Account, fingerprint: str) -> int | None:
    return connection.scalar(select(Proposal.id).filter_by(author=account.name, fingerprint=fingerprint, status="open"))


def _undecided(connection: Connection, number: int, revision: int | None = None) -> ProposalView:
    held = _open(queue.proposal(connection, number, lock=True))
    _check_revision(held, revision)
    return held


def _open(held: ProposalView) -> ProposalView:
    if held.status != "open":
        raise RefusalError(409, "closed", f"proposal {held.id} is already {held.status}; file a new one to change more")
    return held


def _check_revision(held: ProposalView, revision: int | None) -> None:
    if revision not in (None, held.revision):
        raise RefusalError(409, "amended", f"proposal {held.id} is now at revision {held.revision}; read it again")


def _own(account: Account, held: ProposalView) -> ProposalView:
    if held.author != account.name:
        raise RefusalError(403, "not-author", f"only its author can change proposal {held.id}; comment on it instead")
    return held


def _close(connection: Connection, account: Account, number: int, status: str, **outcome: object) -> ProposalView:
    decision = {
        "status": status,
        "decided": func.now(),
        "decided_by": account.name,
        "news": Proposal.author != account.name,
    }
    connection.execute(update(Proposal).filter_by(id=number).values(**decision, **outcome))
    return queue.proposal(connection, number)


def _log(connection: Connection, account: Account, action: str, number: int, **detail: object) -> None:
    audit.record(connection, account.name, f"proposal.{action}", f"proposal/{number}", **detail)
