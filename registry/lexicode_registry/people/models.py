"""The tables about people and what they do: tokens, drafts, proposals and the audit log. No release holds them."""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Computed,
    ForeignKey,
    Identity,
    Index,
    Integer,
    Text,
    UniqueConstraint,
    func,
)
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import Mapped, mapped_column

from lexicode_registry.store.models import Model

Serial = Annotated[int, mapped_column(BigInteger, Identity(), primary_key=True)]
Now = Annotated[datetime, mapped_column(server_default=func.now())]


class AccountToken(Model):
    """An account is the name that its tokens share."""

    __tablename__ = "tokens"
    __table_args__ = (CheckConstraint("role IN ('contributor', 'reviewer', 'admin')", "role"),)
    id: Mapped[Serial]
    account: Mapped[str]
    role: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created: Mapped[Now]
    revoked: Mapped[datetime | None]


class BrowserSession(Model):
    __tablename__ = "browser_sessions"
    digest: Mapped[str] = mapped_column(primary_key=True)
    token: Mapped[int] = mapped_column(BigInteger, ForeignKey("tokens.id"))
    expires: Mapped[datetime]


class Proposal(Model):
    __tablename__ = "proposals"
    __table_args__ = (
        CheckConstraint("status IN ('open', 'accepted', 'rejected', 'withdrawn')", "status"),
        CheckConstraint("(status = 'open') = (decided IS NULL)", "decided"),
        Index("proposals_open_content", "author", "fingerprint", unique=True, postgresql_where=sql("status = 'open'")),
        Index("proposals_queue", "status", "id"),
        Index("proposals_touched", "touched", postgresql_using="gin"),
        Index("proposals_claims", "claims", postgresql_using="gin", postgresql_with={"fastupdate": "off"}),
        Index("proposals_news", "author", postgresql_where=sql("news")),
    )
    id: Mapped[Serial]
    author: Mapped[str]
    title: Mapped[str]
    description: Mapped[str]
    source: Mapped[Any] = mapped_column(JSONB, nullable=True)
    changes: Mapped[list[Any]] = mapped_column(JSONB)
    warnings: Mapped[list[Any]] = mapped_column(JSONB)
    fingerprint: Mapped[str]
    revision: Mapped[int] = mapped_column(server_default="1")
    status: Mapped[str] = mapped_column(server_default="open")
    created: Mapped[Now]
    decided: Mapped[datetime | None]
    decided_by: Mapped[str | None]
    reason: Mapped[str] = mapped_column(server_default="")
    # Once accepted: the unit that each change added or changed, if any.
    units: Mapped[list[int | None]] = mapped_column(ARRAY(Integer), server_default="{}")
    # Once accepted: for each change, the notes and the frequency that it overwrote.
    replaced: Mapped[list[dict[str, str]]] = mapped_column(JSONB, server_default="[]")
    # The same as `replaced`, as it stood when the author sent this revision.
    seen: Mapped[list[dict[str, str]]] = mapped_column(JSONB, server_default="[]")
    # Once accepted: the changes that were left out, the rows that the others changed, and the units of those rows.
    left_out: Mapped[list[int]] = mapped_column(ARRAY(Integer), server_default="{}")
    effect: Mapped[list[dict[str, Any]] | None] = mapped_column(JSONB)
    touched: Mapped[list[int]] = mapped_column(ARRAY(Integer), server_default="{}")
    size: Mapped[int] = mapped_column(Computed("jsonb_array_length(changes)", persisted=True))
    revised: Mapped[Now]
    # The title was made from the changes, and is made again when they are amended on the site.
    automatic_title: Mapped[bool] = mapped_column(server_default="false")
    # Someone else has decided or commented since the author last looked.
    news: Mapped[bool] = mapped_column(server_default="false")
    # The parts of words that it changes, by which conflicts are found.
    claims: Mapped[list[str] | None] = mapped_column(ARRAY(Text))


class DraftEdit(Model):
    """An edit that someone has made on the site and not yet sent."""

    __tablename__ = "draft_edits"
    __table_args__ = (Index("draft_edits_owner", "owner"),)
    id: Mapped[Serial]
    owner: Mapped[str]
    slot: Mapped[str]
    changes: Mapped[list[dict[str, Any]]] = mapped_column(JSONB)
    created: Mapped[Now]


class Amendment(Model):
    """The proposal that a draft was reopened from."""

    __tablename__ = "amendments"
    owner: Mapped[str] = mapped_column(primary_key=True)
    proposal: Mapped[int] = mapped_column(BigInteger, ForeignKey("proposals.id"))
    revision: Mapped[int]


class LastCut(Model):
    """The last cut that was started on the site."""

    __tablename__ = "cuts"
    version: Mapped[str] = mapped_column(primary_key=True)
    actor: Mapped[str]
    step: Mapped[str]
    failure: Mapped[str] = mapped_column(server_default="")
    started: Mapped[Now]


class RequestKey(Model):
    """Ties an Idempotency-Key to what its first request made."""

    __tablename__ = "request_keys"
    account: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    proposal: Mapped[int] = mapped_column(BigInteger, ForeignKey("proposals.id"))


class Comment(Model):
    __tablename__ = "comments"
    __table_args__ = (UniqueConstraint("proposal", "author", "key"),)
    id: Mapped[Serial]
    proposal: Mapped[int] = mapped_column(BigInteger, ForeignKey("proposals.id"))
    author: Mapped[str]
    text: Mapped[str]
    key: Mapped[str | None]
    created: Mapped[Now]


class AuditEntry(Model):
    __tablename__ = "audit_log"
    __table_args__ = (Index("audit_log_subject", "subject", "id"),)
    id: Mapped[Serial]
    time: Mapped[Now]
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]
    detail: Mapped[dict[str, Any]] = mapped_column(JSONB)
