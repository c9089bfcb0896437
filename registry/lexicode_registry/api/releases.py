"""Listing, comparing, fetching and cutting releases."""

from typing import Annotated

from fastapi import APIRouter, Header, Path, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from lexicode_registry import releases
from lexicode_registry.api.parameters import Admin, Cursor, Limit
from lexicode_registry.browse.differences import differences
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Difference, ReleaseView
from lexicode_registry.proposals.changes import Name, Strict
from lexicode_registry.service import QUEUED, Shared
from lexicode_registry.support.paging import DEFAULT_LIMIT, MAX_LIMIT, Page, page_of

router = APIRouter(prefix="/v1", tags=["releases"])

Version = Annotated[str, Path(description="A version, or `latest`", examples=["1.0.0"])]

_ZIP = "application/zip"


class Cut(Strict):
    version: Name | None = Field(None, description="By default the next one", examples=["1.1.0"])


@router.get("/releases", summary="Every release, newest first")
def list_releases(service: Shared, cursor: Cursor = None, limit: Limit = MAX_LIMIT) -> Page[ReleaseView]:
    with service.reading() as connection:
        return page_of([ReleaseView(**found._asdict()) for found in releases.published(connection)], cursor, limit)


@router.post("/releases", status_code=201, summary="Cut a release (admin)", dependencies=QUEUED)
def cut(service: Shared, account: Admin, body: Cut | None = None) -> ReleaseView:
    return ReleaseView(**service.cut(account, body.version if body else None)._asdict())


@router.get("/releases/{version}", summary="One release")
def release(service: Shared, version: Version) -> ReleaseView:
    with service.reading() as connection:
        return ReleaseView(**releases.find(connection, version)._asdict())


@router.head("/releases/{version}/archive", include_in_schema=False)
@router.get(
    "/releases/{version}/archive",
    summary="A release as one file; its ETag is its digest",
    response_class=Response,
    responses={200: {"content": {_ZIP: {}}}, 304: {"description": "The caller has it already"}},
)
def archive(
    service: Shared, request: Request, version: Version, if_none_match: Annotated[str, Header()] = ""
) -> Response:
    with service.reading() as connection:
        found = releases.find(connection, version)
        size = releases.archive_size(connection, found.epoch)
    headers = {
        "ETag": f'"{found.digest}"',
        "Cache-Control": "public, max-age=31536000, immutable" if version == found.version else "no-cache",
    }
    if {headers["ETag"], "*"} & {tag.strip().removeprefix("W/") for tag in if_none_match.split(",")}:
        return Response(status_code=304, headers=headers)
    headers |= {
        "Content-Length": str(size),
        "Content-Disposition": f'attachment; filename="lexicode-{found.version}.zip"',
    }
    parts = releases.archive_parts(service.registry, found.epoch) if request.method == "GET" else ()
    return StreamingResponse(parts, headers=headers, media_type=_ZIP)


@router.get("/releases/{version}/diff/{other}", summary="What changes from one release to another, or to `draft`")
def diff(
    service: Shared, version: Version, other: Version, cursor: Cursor = None, limit: Limit = DEFAULT_LIMIT
) -> Page[Difference]:
    with service.snapshot(version) as old:
        return differences(old, Snapshot.of(old.connection, other), cursor, limit)
