"""Reading proposals, their comments and the audit log, all of which are public."""

from datetime import datetime
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from lexicode_registry.browse.views import Difference
from lexicode_registry.people.models import AuditEntry, Comment, Proposal
from lexicode_registry.proposals.changes import NewSource
from lexicode_registry.support.paging import Page, page, place
from lexicode_registry.support.refusals import Finding, RefusalError

State = Literal["open", "accepted", "rejected", "withdrawn"]
View = TypeVar("View", bound=BaseModel)

_BEFORE_ALL = (1 << 31) - 1


class CommentView(BaseModel):
    id: int
    author: str
    text: str
    created: datetime


class ProposalSummary(BaseModel):
    id: int = Field(examples=[1])
    title: str = Field(examples=["Add frobnicate"])
    author: str
    status: State
    revision: int = Field(description="1, plus the number of amendments")
    created: datetime
    decided: datetime | None
    decided_by: str | None


class ProposalView(ProposalSummary):
    description: str
    source: str | NewSource | None
    changes: list[dict[str, Any]] = Field(description="As they were sent")
    warnings: list[Finding]
    reason: str
    units: list[int | None] = Field(description="Once accepted, the id of each change's unit")
    left_out: list[int] = Field(description="Once accepted, the changes that the reviewer left out")
    comments: list[CommentView]
    automatic_title: bool = Field(description="Whether the site made the title from the changes")
    replaced: list[dict[str, str]] = Field(
        description="Once accepted, the notes and frequency that each change overwrote"
    )


class LogEntry(BaseModel):
    id: int
    time: datetime
    actor: str
    action: str = Field(examples=["proposal.accept"])
    subject: str = Field(examples=["proposal/1"])
    detail: dict[str, Any] = Field(examples=[{"revision": 1, "own_proposal": False}])


def proposal(connection: Connection, number: int, *, lock: bool = False) -> ProposalView:
    columns = (getattr(Proposal, name) for name in ProposalView.model_fields if name != "comments")
    query = select(*columns).where(Proposal.id == number)
    # NO KEY: a comment, which only refers to the row, need not wait.
    found = connection.execute(query.with_for_update(key_share=True) if lock else query).first()
    if found is None:
        raise RefusalError(404, "unknown-proposal", f"there is no proposal {number}; check its number in the queue")
    comments = connection.execute(select(Comment).where(Comment.proposal == number).order_by(Comment.id))
    return ProposalView(**found._asdict(), comments=[CommentView(**row._asdict()) for row in comments])


def effect(connection: Connection, number: int) -> list[Difference]:
    """The rows that an accepted proposal changed, if they are recorded."""
    return [Difference(**item) for item in connection.scalar(select(Proposal.effect).filter_by(id=number)) or ()]


def earlier_changes(connection: Connection, number: int) -> list[dict[str, Any]] | None:
    """The changes of a proposal's revision before its present one."""
    amendments = select(AuditEntry.detail).filter_by(subject=f"proposal/{number}", action="proposal.amend")
    last = connection.scalar(amendments.order_by(AuditEntry.id.desc()).limit(1))
    return last and list(last["replaced"])


def proposals(
    connection: Connection, status: State | None, author: str | None, cursor: str | None, limit: int
) -> Page[ProposalSummary]:
    return _newest_first(connection, Proposal, ProposalSummary, cursor, limit, status=status, author=author)


def audit_log(
    connection: Connection, subject: str | None, actor: str | None, cursor: str | None, limit: int
) -> Page[LogEntry]:
    return _newest_first(connection, AuditEntry, LogEntry, cursor, limit, subject=subject, actor=actor)


def _newest_first(
    connection: Connection,
    table: type[Proposal | AuditEntry],
    view: type[View],
    cursor: str | None,
    limit: int,
    **filters: str | None,
) -> Page[View]:
    (before,) = place(cursor, _BEFORE_ALL)
    query = select(*(getattr(table, name) for name in view.model_fields)).where(table.id < before)
    query = query.filter_by(**{name: value for name, value in filters.items() if value})
    rows = connection.execute(query.order_by(table.id.desc()).limit(limit + 1))
    return page([((row.id,), view(**row._asdict())) for row in rows], limit)
