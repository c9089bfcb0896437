"""Proposing, discussing and deciding, and the log of it all."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import Field

from lexicode_registry.api.parameters import (
    Contributor,
    Cursor,
    LanguageTag,
    Limit,
    Number,
    RequestKey,
    Reviewer,
    Word,
)
from lexicode_registry.proposals import queue, review, spreadsheet
from lexicode_registry.proposals.changes import MAX_CHANGES, Changes, Draft, Prose, Strict
from lexicode_registry.proposals.plan import Preview
from lexicode_registry.proposals.queue import CommentView, LogEntry, ProposalSummary, ProposalView, State
from lexicode_registry.proposals.validation import validate
from lexicode_registry.service import QUEUED, Shared
from lexicode_registry.support.paging import DEFAULT_LIMIT, Page

router = APIRouter(prefix="/v1", tags=["proposals"])

_UPLOAD = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": {"type": "string"}, "example": "word,plural\nblorp,blorps\n"}
        },
    }
}


class Decision(Strict):
    reason: Prose = Field("", examples=["Attested in two dictionaries"])
    revision: int | None = Field(None, description="Refuse if the proposal has been amended since this revision")


class Acceptance(Decision):
    without: list[Annotated[int, Field(ge=0, lt=MAX_CHANGES)]] = Field(
        [], max_length=MAX_CHANGES, description="The changes to leave out, counted from 0"
    )


class NewComment(Strict):
    text: Prose = Field(min_length=1, examples=["Is the plural attested?"])


async def _body(request: Request) -> bytes:
    return await request.body()


@router.get("/proposals", summary="The queue and its past, newest first")
def list_proposals(
    service: Shared,
    status: State | None = None,
    author: Word = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[ProposalSummary]:
    with service.reading() as connection:
        return queue.proposals(connection, status, author, cursor, limit)


@router.post("/proposals", status_code=201, summary="File a proposal; a repeated request gives the same one")
def propose(
    service: Shared, account: Contributor, response: Response, draft: Draft, key: RequestKey = None
) -> ProposalView:
    with service.transaction() as connection:
        filed = review.file(connection, account, draft, key)
    response.headers["Location"] = f"/v1/proposals/{filed.id}"
    return filed


@router.post("/proposals/check", summary="Validate changes and preview their forms, filing nothing")
def check(service: Shared, _: Contributor, body: Changes) -> Preview:
    with service.snapshot() as snapshot:
        return validate(snapshot, body.changes).preview()


@router.post("/proposals/table", summary="Read a CSV, TSV or .xlsx word list as changes", openapi_extra=_UPLOAD)
def read_table(
    service: Shared,
    _: Contributor,
    content: Annotated[bytes, Depends(_body)],
    name: Annotated[str, Query(description="The file's name, for its ending", examples=["words.csv"])] = "words.csv",
    language: LanguageTag = None,
    encoding: Annotated[str | None, Query(description="By default UTF-8", examples=["cp1252"])] = None,
) -> spreadsheet.Upload:
    with service.snapshot() as snapshot:
        return spreadsheet.read(snapshot, name, content, language, encoding)


@router.get("/proposals/{number}", summary="One proposal, with its comments and decision")
def proposal(service: Shared, number: Number) -> ProposalView:
    with service.reading() as connection:
        return queue.proposal(connection, number)


@router.put("/proposals/{number}", summary="Amend one's own open proposal")
def amend(service: Shared, account: Contributor, number: Number, draft: Draft) -> ProposalView:
    with service.transaction() as connection:
        return review.amend(connection, account, number, draft)


@router.post("/proposals/{number}/withdraw", summary="Withdraw one's own open proposal")
def withdraw(service: Shared, account: Contributor, number: Number) -> ProposalView:
    with service.transaction() as connection:
        return review.withdraw(connection, account, number)


@router.post("/proposals/{number}/comments", status_code=201, summary="Comment on a proposal")
def comment(
    service: Shared, account: Contributor, number: Number, body: NewComment, key: RequestKey = None
) -> CommentView:
    with service.transaction() as connection:
        return review.comment(connection, account, number, body.text, key)


@router.post(
    "/proposals/{number}/accept",
    summary="Validate a proposal again, mint its ids and apply it (reviewer)",
    dependencies=QUEUED,
)
def accept(service: Shared, account: Reviewer, number: Number, body: Acceptance | None = None) -> ProposalView:
    with service.transaction() as connection:
        return review.accept(connection, account, number, **dict(body or {}))


@router.post("/proposals/{number}/reject", summary="Reject a proposal (reviewer)")
def reject(service: Shared, account: Reviewer, number: Number, body: Decision | None = None) -> ProposalView:
    with service.transaction() as connection:
        return review.reject(connection, account, number, **dict(body or {}))


@router.post("/proposals/{number}/revert", status_code=201, summary="Propose the reverse of an accepted proposal")
def revert(service: Shared, account: Contributor, number: Number, body: Decision | None = None) -> ProposalView:
    with service.transaction() as connection:
        return review.revert(connection, account, number, body.reason if body else "")


@router.get("/audit", summary="Every write, newest first")
def audit_log(
    service: Shared, subject: Word = None, actor: Word = None, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[LogEntry]:
    with service.reading() as connection:
        return queue.audit_log(connection, subject, actor, cursor, limit)
