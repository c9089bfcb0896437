"""Listing, comparing, fetching and cutting releases."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Header, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field

from lexicode_registry import releases
from lexicode_registry.api.parameters import Admin, Cursor, LanguageTag, Limit, Word
from lexicode_registry.browse.differences import Among, differences
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Difference, ReleaseView
from lexicode_registry.proposals.changes import Name, Strict
from lexicode_registry.releases import Published
from lexicode_registry.releases.archives import best_base, write_partial
from lexicode_registry.service import QUEUED, Service, Shared
from lexicode_registry.support.paging import DEFAULT_LIMIT, MAX_LIMIT, Page, page_of

router = APIRouter(prefix="/v1", tags=["releases"])

Version = Annotated[str, Path(description="A version, or `latest`", examples=["latest"])]
Held = Annotated[
    tuple[str, ...],
    Query(max_length=20, description="Digests of releases that the caller has. The archive may then be partial"),
]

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
async def archive(
    service: Shared, request: Request, version: Version, held: Held = (), if_none_match: Annotated[str, Header()] = ""
) -> Response:
    found, base = await run_in_threadpool(_with_base, service, version, held)
    headers = {
        "ETag": f'"{found.digest}-{base.digest}"' if base else f'"{found.digest}"',
        "Cache-Control": "public, max-age=31536000, immutable" if version == found.version else "no-cache",
    }
    if {headers["ETag"], "*"} & {tag.strip().removeprefix("W/") for tag in if_none_match.split(",")}:
        return Response(status_code=304, headers=headers)
    file = await run_in_threadpool(_partial, service, found, base) if base else service.cache.packed(found)
    if file is None:
        # Those who wait here hold no thread.
        async with service.packing:
            file = await run_in_threadpool(service.cache.pack, found)
    headers |= {
        "Content-Length": str(file.seek(0, os.SEEK_END)),
        "Content-Disposition": f'attachment; filename="lexicode-{found.version}{".partial" if base else ""}.zip"',
    }
    if request.method == "HEAD":
        file.close()
        return Response(headers=headers, media_type=_ZIP)
    return StreamingResponse(_blocks(file), headers=headers, media_type=_ZIP)


def _with_base(service: Service, version: str, held: Sequence[str]) -> tuple[Published, Published | None]:
    with service.reading() as connection:
        found = releases.find(connection, version)
        return found, best_base(connection, found, held) if held else None


def _partial(service: Service, found: Published, base: Published) -> IO[bytes]:
    with ExitStack() as stack, service.reading() as connection:
        write_partial(connection, found, base, file := stack.enter_context(TemporaryFile()))
        stack.pop_all()
    return file


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(1 << 20):
            yield block


@router.get("/releases/{version}/diff/{other}", summary="What changes from one release to another, or to `draft`")
def diff(
    service: Shared,
    version: Version,
    other: Annotated[str, Path(description="A version, `latest` or `draft`", examples=["draft"])],
    language: LanguageTag = None,
    word: Word = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[Difference]:
    with service.snapshot(version) as old:
        among = Among(language=optional_tag(Snapshot(old.connection), language) or "", word=word or "")
        return differences(old, Snapshot.of(old.connection, other), among, cursor, limit)
