"""A person's draft: the edits that they have made on the site and not yet sent. Only they can read it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.catalogue.spelling import exact
from lexicode_registry.people.accounts import Account
from lexicode_registry.people.models import DraftEdit
from lexicode_registry.proposals.changes import MAX_CHANGES, Change, Changes, renumbered
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.refusals import RefusalError, summary

# Anyone may start a draft, so those of visitors who have not signed in are small, and do not stay.
MAX_VISITOR_BYTES = 100_000
VISITOR_LIFETIME = timedelta(days=30)

_MAX_SLOT = 600
_VISITOR = "visitor:"
_DRAFT_LOCKS = 0x4C584304


class Edit(NamedTuple):
    """Changes that are made and undone together. Their `#0` is the first of them.

    `slot` names what is edited, such as one cell of one word, so a later edit of it takes the earlier one's place.
    """

    slot: str
    changes: list[dict[str, Any]]
    id: int = 0


def owner(account: Account | None, secret: str) -> str:
    return f"account:{account.name}" if account else _VISITOR + hashlib.sha256(secret.encode()).hexdigest()


def edits(connection: Connection, whose: str) -> list[Edit]:
    held = select(DraftEdit.slot, DraftEdit.changes, DraftEdit.id).filter_by(owner=whose).order_by(DraftEdit.id)
    return [Edit(*row) for row in connection.execute(held)]


def size(connection: Connection, whose: str) -> int:
    return connection.execute(select(func.count()).select_from(DraftEdit).filter_by(owner=whose)).scalar_one()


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
    connection.execute(
        delete(DraftEdit).where(stale | (DraftEdit.owner == whose) & (DraftEdit.slot == exact(edit.slot, _MAX_SLOT)))
    )
    if edit.changes:
        _check(Snapshot(connection), whose, edits(connection, whose), edit)
        connection.execute(insert(DraftEdit).values(owner=whose, slot=edit.slot, changes=edit.changes))


def remove(connection: Connection, whose: str, numbers: Sequence[int]) -> None:
    connection.execute(delete(DraftEdit).where(DraftEdit.owner == whose, DraftEdit.id.in_(numbers)))


def hand_over(connection: Connection, visitor: str, account: str) -> None:
    """On signing in. Where both have edited one thing, the visitor's edit is the later one."""
    wait_for_turn(connection, account)
    slots = [edit.slot for edit in edits(connection, visitor)]
    connection.execute(delete(DraftEdit).where(DraftEdit.owner == account, DraftEdit.slot.in_(slots)))
    connection.execute(update(DraftEdit).filter_by(owner=visitor).values(owner=account))


def wait_for_turn(connection: Connection, whose: str) -> None:
    """A form that is sent twice is then handled once after the other."""
    connection.execute(select(func.pg_advisory_xact_lock(_DRAFT_LOCKS, func.hashtext(whose))))


def _check(snapshot: Snapshot, whose: str, earlier: list[Edit], edit: Edit) -> None:
    """Only the new edit's faults refuse it. They are numbered from its first change."""
    first = sum(len(other.changes) for other in earlier)
    if first + len(edit.changes) > MAX_CHANGES:
        raise RefusalError(422, "too-many", f"a draft holds {MAX_CHANGES:,} changes at most; send it, then go on")
    if whose.startswith(_VISITOR) and len(json.dumps([*earlier, edit])) > MAX_VISITOR_BYTES:
        raise RefusalError(422, "too-many", "your draft is as large as it can be before you sign in; sign in to go on")
    faults = [
        finding.moved(-first)
        for finding in validate(snapshot, flattened([*earlier, edit])).findings
        if finding.severity == "error" and (finding.change or 0) >= first
    ]
    if faults:
        raise RefusalError(422, "invalid", summary(faults), faults)
