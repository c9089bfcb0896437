"""Reading units, languages and schemas."""

from typing import Annotated

from fastapi import APIRouter, Header, Path, Query
from pydantic import BaseModel, Field

from lexicode.words.problems import Problem
from lexicode_registry.api.parameters import Cursor, LanguageTag, Limit, ReleaseName
from lexicode_registry.browse import languages, units
from lexicode_registry.browse.coverage import coverage
from lexicode_registry.browse.languages import held_tags, optional_tag
from lexicode_registry.browse.lookup import MAX_TEXT, MAX_TEXTS, Preferences, look_up, preferences
from lexicode_registry.browse.search import MAX_QUERY, Filters, Match, search
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import (
    Coverage,
    Equivalent,
    Found,
    ReadingView,
    SchemaView,
    Status,
    UnitDetail,
    UnitKind,
)
from lexicode_registry.proposals.changes import NO_NUL, NewForm, Strict, Text
from lexicode_registry.proposals.scope import Scope
from lexicode_registry.service import Shared
from lexicode_registry.support.paging import DEFAULT_LIMIT, MAX_LIMIT, Page, page_of
from lexicode_registry.support.refusals import RefusalError

router = APIRouter(prefix="/v1", tags=["catalogue"])

UnitId = Annotated[str, Path(alias="id", description="Decimal, or as L+20A3F1", examples=["L+208D53"])]
AcceptLanguage = Annotated[str, Header(description="Words of these languages come earlier")]


class LookupRequest(Strict):
    texts: list[Annotated[str, Field(max_length=MAX_TEXT)]] = Field(max_length=MAX_TEXTS, examples=[["bus", "Busses"]])
    language: Text | None = None
    release: Text | None = None


class Readings(BaseModel):
    text: str
    readings: list[ReadingView]


def _preferred(snapshot: Snapshot, accept_language: str) -> Preferences:
    return preferences(accept_language, "", held_tags(snapshot)) if accept_language else {}


@router.get("/lookup", summary="The readings of a surface string, best first")
async def lookup(
    service: Shared,
    text: Annotated[str, Query(max_length=MAX_TEXT, examples=[" Busses"])],
    language: LanguageTag = None,
    release: ReleaseName = None,
    accept_language: AcceptLanguage = "",
) -> Page[ReadingView]:
    def read(snapshot: Snapshot) -> list[list[ReadingView]]:
        return look_up(snapshot, [text], optional_tag(snapshot, language), _preferred(snapshot, accept_language))

    (readings,) = await service.lookups.read(lambda connection: read(Snapshot.of(connection, release)))
    return Page[ReadingView](items=readings)


@router.post("/lookup", summary="The readings of many strings, in their order")
def lookup_many(service: Shared, body: LookupRequest, accept_language: AcceptLanguage = "") -> Page[Readings]:
    with service.snapshot(body.release) as snapshot:
        found = look_up(
            snapshot, body.texts, optional_tag(snapshot, body.language), _preferred(snapshot, accept_language)
        )
    return Page(items=[Readings(text=text, readings=read) for text, read in zip(body.texts, found, strict=True)])


@router.get("/units", summary="Search, with or without accents, or in Latin letters")
def search_units(
    service: Shared,
    q: Annotated[str, Query(max_length=MAX_QUERY, examples=["schoolbus"])] = "",
    match: Annotated[Match | None, Query(description="By default prefix, and near if the query may be a slip")] = None,
    kind: UnitKind | None = None,
    language: LanguageTag = None,
    status: Status | None = None,
    release: ReleaseName = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
    accept_language: AcceptLanguage = "",
) -> Page[Found]:
    with service.snapshot(release) as snapshot:
        filters = Filters(kind, optional_tag(snapshot, language), status)
        return search(snapshot, q, match, filters, cursor, limit, _preferred(snapshot, accept_language))


@router.get("/units/{id}", summary="One unit, with its forms, links, sources and history")
def unit(service: Shared, unit_id: UnitId, release: ReleaseName = None) -> UnitDetail:
    with service.snapshot(release) as snapshot:
        return units.describe(snapshot, units.find_unit(snapshot, unit_id))


@router.get("/units/{id}/equivalents", summary="The units that share a concept with this one")
def equivalents(
    service: Shared,
    unit_id: UnitId,
    language: LanguageTag = None,
    release: ReleaseName = None,
    cursor: Cursor = None,
    limit: Limit = MAX_LIMIT,
) -> Page[Equivalent]:
    with service.snapshot(release) as snapshot:
        found = units.equivalents(snapshot, units.find_unit(snapshot, unit_id), optional_tag(snapshot, language))
    return page_of(found, cursor, limit)


@router.get("/languages", name="coverage", summary="The languages, and how much of each the catalogue holds")
def list_languages(
    service: Shared, release: ReleaseName = None, cursor: Cursor = None, limit: Limit = MAX_LIMIT
) -> Page[Coverage]:
    with service.snapshot(release) as snapshot:
        return page_of(coverage(service.figures, snapshot), cursor, limit)


@router.get("/schemas", summary="Each language's modifier values, attachments and paradigms")
def schemas(
    service: Shared,
    language: LanguageTag = None,
    release: ReleaseName = None,
    cursor: Cursor = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Page[SchemaView]:
    with service.snapshot(release) as snapshot:
        try:
            tag = optional_tag(snapshot, language)
        except Problem as problem:
            raise RefusalError(404, problem.code, problem.message) from None
        return page_of(languages.schemas(snapshot, tag), cursor, limit)


@router.get("/paradigms/preview", summary="The forms that a paradigm would give a word")
def preview(
    service: Shared,
    language: Annotated[str, Query(examples=["si"])],
    paradigm: Annotated[str, Query(max_length=200, pattern=NO_NUL, examples=["clitics"])],
    text: Annotated[str, Query(max_length=200, pattern=NO_NUL, examples=["පොත"])],
    release: ReleaseName = None,
) -> Page[NewForm]:
    with service.snapshot(release) as snapshot:
        scope = Scope(snapshot)
        return Page(items=scope.inflect(scope.language(language).tag, paradigm, text))
