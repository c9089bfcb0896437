"""Every error as an RFC 9457 problem, or as a page for those who asked for a page."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import psycopg
import sqlalchemy.exc
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from lexicode.errors import InputError, LexicodeError
from lexicode_registry.releases import UnknownReleaseError, VersionError
from lexicode_registry.support.refusals import Finding, RefusalError, malformed
from lexicode_registry.web.rendering import error_page
from lexicode_registry.web.uploading import UPLOAD_PAGE

MEDIA_TYPE = "application/problem+json"
OUTAGES = (psycopg.OperationalError, sqlalchemy.exc.OperationalError, sqlalchemy.exc.TimeoutError)
EXPECTED = (LexicodeError, HTTPException, RequestValidationError, *OUTAGES)

_PROGRAMS = ("/v1", "/healthz", "/readyz", "/metrics", "/openapi.json")
_CODES = {UnknownReleaseError: (404, "unknown-release"), VersionError: (409, "bad-version")}


class ProblemView(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    code: str = Field(examples=["unknown-release"])
    detail: str = Field(
        description="The cause, then the remedy", examples=["there is no release '9'; the newest are 1.0.0"]
    )
    problems: list[Finding] = []


def refusal(error: Exception) -> RefusalError:
    if isinstance(error, RefusalError):
        return error
    if isinstance(error, RequestValidationError):
        return malformed([_within_body(fault) for fault in error.errors()])
    if isinstance(error, HTTPException):
        code = HTTPStatus(error.status_code).phrase.lower().replace(" ", "-")
        return RefusalError(
            error.status_code,
            code,
            f"{error.detail}; check the address, or see /docs for the routes",
            headers=error.headers,
        )
    if isinstance(error, InputError):
        return RefusalError(*_CODES.get(type(error), (422, getattr(error, "code", "bad-input"))), str(error))
    if isinstance(getattr(error, "orig", error), psycopg.errors.QueryCanceled):
        return RefusalError(503, "too-slow", "this took too long to read; ask for less, as by naming a language")
    if isinstance(error, (LexicodeError, *OUTAGES)):
        message = "the registry's database or disk is unavailable; try again shortly"
        return RefusalError(503, "unavailable", message, headers={"Retry-After": "5"})
    return RefusalError(500, "internal-error", "the registry failed; tell its owner the X-Request-Id of this answer")


def answer(request: Request, error: Exception) -> Response:
    refused = refusal(error)
    if refused.status >= 500:
        request.scope["fault"] = error
    title = HTTPStatus(refused.status).phrase
    if (refused.code, request.scope["path"]) == ("too-large", UPLOAD_PAGE):
        return RedirectResponse(f"{UPLOAD_PAGE}?refused=too-large", 303)
    if not request.scope["path"].startswith(_PROGRAMS):
        return error_page(request, title, refused)
    problem = ProblemView(
        title=title, status=refused.status, code=refused.code, detail=str(refused), problems=refused.problems
    )
    return Response(problem.model_dump_json(), refused.status, refused.headers, MEDIA_TYPE)


def _within_body(fault: Mapping[str, Any]) -> Mapping[str, Any]:
    location: Sequence[object] = fault["loc"]
    return {**fault, "loc": location[1:] if location[0] == "body" else location}
