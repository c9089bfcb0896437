"""The queue as reviewers and authors work through it: searched, ordered, and with each proposal's conflicts."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, StringConstraints
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Text, func, literal_column, or_, select, update
from sqlalchemy.orm import aliased

from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import UnitSummary
from lexicode_registry.people.models import AuditEntry, Comment, Proposal
from lexicode_registry.proposals.changes import NO_NUL, Changes
from lexicode_registry.proposals.effects import claims, disagree, word_claims
from lexicode_registry.proposals.queue import State
from lexicode_registry.proposals.validation import validate
from lexicode_registry.support.paging import Page, Paged, page, place, selected

Order = Literal["newest", "oldest", "largest", "smallest"]
Phrase = Annotated[str, StringConstraints(max_length=200, pattern=NO_NUL, strip_whitespace=True)]

_FEW = 20
_ORDERS: dict[Order, tuple[Any, ...]] = {
    "newest": (Proposal.id.desc(),),
    "oldest": (Proposal.id,),
    "largest": (Proposal.size.desc(), Proposal.id),
    "smallest": (Proposal.size, Proposal.id),
}
_SPELLINGS = func.jsonb_path_query_array(Proposal.changes, literal_column("'strict $.**.text'")).cast(Text)


class QueueFilter(BaseModel):
    status: State | Literal["all"] = "open"
    author: Phrase = ""
    q: Phrase = ""
    order: Order = "newest"


class LogSelection(BaseModel):
    actor: Phrase = ""
    action: Phrase = ""
    subject: Phrase = ""


class Conflict(NamedTuple):
    """Another proposal that changes the same thing of the same word, and is open or was accepted meanwhile."""

    id: int
    status: str


def listing(connection: Connection, selection: QueueFilter, number: int, size: int) -> Paged[Any]:
    """Rows of proposals. In an author's own list, those with news for them come first."""
    last = select(Comment).where(Comment.proposal == Proposal.id).order_by(Comment.id.desc()).limit(1)
    columns = (
        *(Proposal.id, Proposal.title, Proposal.author, Proposal.status, Proposal.created, Proposal.size),
        *(Proposal.decided_by, Proposal.reason, Proposal.news),
        last.with_only_columns(Comment.author).scalar_subquery().label("commenter"),
        last.with_only_columns(Comment.text).scalar_subquery().label("comment"),
    )
    query = _matching(select(*columns), selection).where(_has_status(selection))
    first = [Proposal.news.desc()] if selection.author else []
    return selected(connection, query.order_by(*first, *_ORDERS[selection.order]), number, size)


def following(connection: Connection, selection: QueueFilter, number: int) -> Any:
    """The open proposal after this one, going round at the end; None if there is no other."""
    query = _matching(select(Proposal.id, Proposal.title), selection)
    query = query.where((Proposal.status == "open") | (Proposal.id == number)).order_by(*_ORDERS[selection.order])
    rows = connection.execute(query).all()
    own = next((place for place, row in enumerate(rows) if row.id == number), -1)
    return next((row for row in (*rows[own + 1 :], *rows) if row.id != number), None)


def conflicts(connection: Connection, numbers: Sequence[int]) -> dict[int, list[Conflict]]:
    """For those of these proposals that are open."""
    _claim_older(connection)
    other = aliased(Proposal)
    rival = (other.status == "open") | (other.status == "accepted") & (other.decided > Proposal.revised)
    query = (
        select(Proposal.id, other.id, other.status, Proposal.claims, other.claims)
        .join(other, other.claims.overlap(Proposal.claims) & (other.id != Proposal.id) & rival)
        .where(Proposal.id.in_(numbers), Proposal.status == "open")
        .order_by(other.status, other.id)
    )
    found: dict[int, list[Conflict]] = {}
    for number, rival_number, status, own, theirs in connection.execute(query):
        if disagree(own or (), theirs or ()):
            found.setdefault(number, []).append(Conflict(rival_number, status))
    return found


def waiting(connection: Connection, words: Sequence[UnitSummary]) -> dict[int, list[int]]:
    """For each of these units that an open proposal changes, the numbers of those proposals."""
    units = {claim: word.id for word in words for claim in word_claims(word.language, word.homograph, word.text)}
    query = select(Proposal.id, Proposal.claims).where(Proposal.status == "open", Proposal.claims.overlap(list(units)))
    found: dict[int, list[int]] = {}
    for number, claimed in connection.execute(query.order_by(Proposal.id)) if units else ():
        for unit in {units[claim] for claim in claimed or () if claim in units}:
            found.setdefault(unit, []).append(number)
    return found


def reverts(connection: Connection, number: int) -> list[Any]:
    """The open and accepted proposals that revert this one."""
    undoing = Proposal.changes.contains([{"op": "revert", "proposal": number}]) & (Proposal.size == 1)
    query = select(Proposal.id, Proposal.status).where(Proposal.id > number, Proposal.status.in_(("open", "accepted")))
    return list(connection.execute(query.where(undoing).order_by(Proposal.id)))


def news(connection: Connection, author: str) -> int:
    """How many of an author's proposals have a decision or a comment that they have not seen."""
    return connection.execute(select(func.count()).where(Proposal.author == author, Proposal.news)).scalar_one()


def mark_seen(connection: Connection, author: str, number: int) -> None:
    # A proposal that is being accepted may stay locked for minutes, and reading it must not wait for that.
    own = select(Proposal.id).where(Proposal.id == number, Proposal.author == author, Proposal.news)
    free = own.with_for_update(key_share=True, skip_locked=True)
    connection.execute(update(Proposal).where(Proposal.id.in_(free)).values(news=False))


def accepted_after(connection: Connection, time: datetime | None) -> Paged[Any]:
    """The newest few, with their total."""
    query = select(Proposal.id, Proposal.title).where(Proposal.status == "accepted").order_by(Proposal.decided.desc())
    return selected(connection, query.where(Proposal.decided > time) if time else query, 1, _FEW)


def log(connection: Connection, selection: LogSelection, cursor: str | None, limit: int) -> Page[Any]:
    """Entries of the audit log, newest first, each with its proposal's title."""
    about = func.substring(AuditEntry.subject, "^proposal/([0-9]+)$").cast(BigInteger)
    title = select(Proposal.title).where(Proposal.id == about).scalar_subquery().label("title")
    (before,) = place(cursor, (1 << 31) - 1)
    query = select(AuditEntry, title).where(AuditEntry.id < before)
    if selection.actor:
        query = query.where(AuditEntry.actor.icontains(selection.actor, autoescape=True))
    if selection.action:
        query = query.where(AuditEntry.action == selection.action)
    if re.fullmatch(r"(#|proposal/)?[0-9]+", words := selection.subject):
        query = query.where(AuditEntry.subject == f"proposal/{re.sub('[^0-9]', '', words)}")
    elif words:
        proposals = _matching(select(Proposal.id), QueueFilter(q=words))
        named = (column.icontains(words, autoescape=True) for column in (AuditEntry.subject, AuditEntry.actor))
        query = query.where(or_(about.in_(proposals), *named))
    rows = connection.execute(query.order_by(AuditEntry.id.desc()).limit(limit + 1))
    return page([((row.id,), row) for row in rows], limit)


def _matching(query: Select[*tuple[Any, ...]], selection: QueueFilter) -> Select[*tuple[Any, ...]]:
    if selection.author:
        query = query.where(Proposal.author == selection.author)
    if words := selection.q:
        claimed = func.regexp_replace(func.array_to_string(Proposal.claims, "\n"), "^[^:]*:", "", "gn")
        texts = Proposal.title, Proposal.author, Proposal.description, claimed, _SPELLINGS
        numbered = Proposal.id.cast(Text) == words.removeprefix("#")
        query = query.where(or_(numbered, *(text.icontains(words, autoescape=True) for text in texts)))
    return query


def _has_status(selection: QueueFilter) -> ColumnElement[bool]:
    return Proposal.id.is_not(None) if selection.status == "all" else Proposal.status == selection.status


def _claim_older(connection: Connection) -> None:
    """Open proposals from before claims were kept get theirs, once."""
    unclaimed = select(Proposal.id, Proposal.changes).where(Proposal.status == "open", Proposal.claims.is_(None))
    for number, changes in connection.execute(unclaimed).all():
        parsed = Changes.model_validate({"changes": changes}).changes if changes else []
        claimed = claims(validate(Snapshot(connection), parsed), parsed)
        connection.execute(update(Proposal).filter_by(id=number, claims=None).values(claims=claimed))
