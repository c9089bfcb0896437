"""A person's draft: the edits that they have made on the site and not yet sent. Only they can read it.

To amend a proposal is to reopen it as a draft. Its author's own draft is set aside meanwhile.
"""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from datetime import timedelta
from itertools import accumulate
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.catalogue.spelling import exact
from lexicode_registry.people.accounts import Account
from lexicode_registry.people.models import Amendment, DraftEdit
from lexicode_registry.proposals.changes import MAX_CHANGES, Change, Changes, referred_changes, renumbered
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import RefusalError, summary

# Anyone may start a draft, so those of visitors who have not signed in are small, and do not stay.
MAX_VISITOR_BYTES = 100_000
VISITOR_LIFETIME = timedelta(days=30)

_MAX_SLOT = 600
_VISITOR = "visitor:"
_DRAFT_LOCKS = 0x4C584304


class Edit(NamedTuple):
    """Changes that were made together. Their `#0` is the first of them.

    `slot` names what is edited, such as one cell of one word, so a later edit of it takes the earlier one's place.
    """

    slot: str
    changes: list[dict[str, Any]]
    id: int = 0


class Amending(NamedTuple):
    proposal: int
    revision: int  # that was reopened


def owner(account: Account | None, secret: str, *, amending: bool = False) -> str:
    if account is None:
        return _VISITOR + hashlib.sha256(secret.encode()).hexdigest()
    return f"{'amending' if amending else 'account'}:{account.name}"


def edits(connection: Connection, whose: str) -> list[Edit]:
    held = select(DraftEdit.slot, DraftEdit.changes, DraftEdit.id).filter_by(owner=whose).order_by(DraftEdit.id)
    return [Edit(*row) for row in connection.execute(held)]


def fingerprint(held: Sequence[Edit]) -> str:
    """By which a form says which state of the draft it was made from."""
    return hashlib.sha256(json.dumps(held).encode()).hexdigest()


def flattened(held: Iterable[Edit]) -> list[Change]:
    """The changes of several edits as those of one proposal."""
    changes: list[dict[str, Any]] = []
    for edit in held:
        places = {number: len(changes) + number for number in range(len(edit.changes))}
        changes += [renumbered(change, places) for change in edit.changes]
    return Changes.model_validate({"changes": changes}).changes if changes else []


def put(connection: Connection, whose: str, edit: Edit) -> None:
    """Add an edit if nothing stands in its way. One with no changes only empties its slot."""
    if edit.changes:
        Changes.model_validate({"changes": edit.changes})
    wait_for_turn(connection, whose)
    stale = DraftEdit.owner.startswith(_VISITOR) & (DraftEdit.created < func.now() - VISITOR_LIFETIME)
    connection.execute(delete(DraftEdit).where(stale))
    held = edits(connection, whose)
    same = [other.id for other in held if other.slot == exact(edit.slot, _MAX_SLOT)]
    connection.execute(delete(DraftEdit).where(DraftEdit.id.in_(same)))
    if edit.changes:
        others = [other for other in held if other.id not in same]
        _check_size(whose, [*others, edit])
        _check(Snapshot(connection), [other for other in others if not same or other.id < same[0]], edit)
        # It keeps its place, since later edits may name a word that it adds.
        place = {"id": same[0]} if same else {}
        connection.execute(insert(DraftEdit).values(owner=whose, slot=edit.slot, changes=edit.changes, **place))


def dependents(held: Sequence[Edit], numbers: Collection[int]) -> set[int]:
    """These changes of the flattened draft, and those that name a unit by one of them."""
    going = set(numbers)
    for first, edit in zip(_firsts(held), held, strict=False):
        for number, change in enumerate(edit.changes, first):
            if any(first + referred in going for referred in referred_changes(change)):
                going.add(number)
    return going


def remove(connection: Connection, held: Sequence[Edit], numbers: Collection[int]) -> None:
    """Take changes out of a draft, by their places in it."""
    going = dependents(held, numbers)
    for first, edit in zip(_firsts(held), held, strict=False):
        kept = [number for number in range(len(edit.changes)) if first + number not in going]
        if not kept:
            connection.execute(delete(DraftEdit).filter_by(id=edit.id))
        elif len(kept) < len(edit.changes):
            places = {number: place for place, number in enumerate(kept)}
            changes = [renumbered(edit.changes[number], places) for number in kept]
            connection.execute(update(DraftEdit).filter_by(id=edit.id).values(changes=changes))


def clear(connection: Connection, whose: str) -> None:
    connection.execute(delete(DraftEdit).filter_by(owner=whose))
    connection.execute(delete(Amendment).filter_by(owner=whose))


def amending(connection: Connection, account: Account) -> Amending | None:
    query = select(Amendment.proposal, Amendment.revision).filter_by(owner=owner(account, "", amending=True))
    return next(map(Amending._make, connection.execute(query)), None)


def reopen(connection: Connection, account: Account, proposal: Amending, held: Sequence[Edit]) -> None:
    """An amendment of the same proposal that is under way goes on."""
    wait_for_turn(connection, whose := owner(account, "", amending=True))
    if begun := amending(connection, account):
        if begun.proposal != proposal.proposal:
            message = f"you are amending proposal {begun.proposal}; send or cancel that in your draft first"
            raise RefusalError(409, "amending", message)
        return
    connection.execute(insert(Amendment).values(owner=whose, **proposal._asdict()))
    for edit in held:
        connection.execute(insert(DraftEdit).values(owner=whose, slot=edit.slot, changes=edit.changes))


def hand_over(connection: Connection, visitor: str, account: str) -> None:
    """On signing in. Where both have edited one thing, the visitor's edit is the later one."""
    wait_for_turn(connection, account)
    slots = [edit.slot for edit in edits(connection, visitor)]
    connection.execute(delete(DraftEdit).where(DraftEdit.owner == account, DraftEdit.slot.in_(slots)))
    connection.execute(update(DraftEdit).filter_by(owner=visitor).values(owner=account))


def wait_for_turn(connection: Connection, whose: str) -> None:
    """A form that is sent twice is then handled once after the other."""
    connection.execute(select(func.pg_advisory_xact_lock(_DRAFT_LOCKS, func.hashtext(whose))))


def _firsts(held: Sequence[Edit]) -> Iterable[int]:
    return accumulate((len(edit.changes) for edit in held), initial=0)


def _check_size(whose: str, held: Sequence[Edit]) -> None:
    if sum(len(edit.changes) for edit in held) > MAX_CHANGES:
        raise RefusalError(422, "too-many", f"a draft holds {MAX_CHANGES:,} changes at most; send it, then go on")
    if whose.startswith(_VISITOR) and len(json.dumps(held)) > MAX_VISITOR_BYTES:
        raise RefusalError(422, "too-many", "your draft is as large as it can be before you sign in; sign in to go on")


def _check(snapshot: Snapshot, earlier: list[Edit], edit: Edit) -> None:
    """Only the new edit's faults refuse it. They are numbered from its first change."""
    first = sum(len(other.changes) for other in earlier)
    faults = [
        finding.moved(-first)
        for finding in validate(snapshot, flattened([*earlier, edit])).findings
        if finding.severity == "error" and (finding.change or 0) >= first
    ]
    if faults:
        raise RefusalError(422, "invalid", summary(faults), faults)
