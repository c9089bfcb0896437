"""The pages that only read: search, units, languages, releases and the API's reference."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from lexicode_registry import releases
from lexicode_registry.browse import differences, units
from lexicode_registry.browse.coverage import coverage
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.search import MAX_QUERY, Filters, Match, search
from lexicode_registry.browse.snapshot import DRAFT, Snapshot
from lexicode_registry.browse.views import Status, UnitKind
from lexicode_registry.store.database import is_root
from lexicode_registry.support.paging import DEFAULT_LIMIT
from lexicode_registry.web.paradigm_table import grids
from lexicode_registry.web.visits import Visiting

router = APIRouter()

# The columns of a release's tables that hold a unit's id.
_ID_COLUMNS = ("id", "unit", "target", "left", "right", "result")


@router.get("/")
def home(visit: Visiting) -> Response:
    with visit.service.reading() as connection:
        newest = next(iter(releases.published(connection)), None)
        covered = coverage(visit.service.figures, Snapshot(connection, newest.epoch)) if newest else []
        return visit.render("home.html", newest=newest, covered=covered, root=is_root(connection))


@router.get("/search")
def search_page(
    visit: Visiting,
    q: Annotated[str, Query(max_length=MAX_QUERY)] = "",
    match: Literal[Match, ""] = "",
    kind: Literal[UnitKind, ""] = "",
    language: str = "",
    status: Literal[Status, ""] = "",
    release: str = "",
    cursor: str = "",
) -> Response:
    asked = {"q": q, "match": match, "kind": kind, "language": language, "status": status, "release": release}
    filters = Filters(kind or None, optional_tag(language), status or None)
    with visit.service.snapshot(release) as snapshot:
        found = search(snapshot, q, match or None, filters, cursor, DEFAULT_LIMIT) if any(asked.values()) else None
        return visit.render("search.html", asked=asked, found=found, releases=releases.published(snapshot.connection))


@router.get("/units/{unit_id}")
def unit_page(visit: Visiting, unit_id: str, release: str = "") -> Response:
    with visit.service.snapshot(release) as snapshot:
        unit = units.describe(snapshot, units.find_unit(snapshot, unit_id))
        characters = snapshot.units(unit.characters)
    return visit.render("unit.html", unit=unit, grids=grids(unit.forms), characters=characters, release=release)


@router.get("/languages")
def languages_page(visit: Visiting, release: str = "") -> Response:
    with visit.service.snapshot(release) as snapshot:
        return visit.render("languages.html", covered=coverage(visit.service.figures, snapshot), release=release)


@router.get("/releases")
def releases_page(visit: Visiting) -> Response:
    with visit.service.reading() as connection:
        origin = str(visit.request.base_url).rstrip("/")
        return visit.render("releases.html", releases=releases.published(connection), origin=origin)


@router.get("/compare")
def compare_page(visit: Visiting, old: str = "latest", new: str = DRAFT, cursor: str = "") -> Response:
    with visit.service.snapshot(old) as before:
        after = Snapshot.of(before.connection, new)
        found = differences.differences(before, after, cursor, DEFAULT_LIMIT)
        records = [record for item in found.items for record in (item.old, item.new) if record]
        named = (int(record[column]) for record in records for column in _ID_COLUMNS if column in record)
        shown = {"found": found, "units": Snapshot(before.connection).units(named), "id_columns": _ID_COLUMNS}
        tally = {} if cursor else {(t, c): n for t, c, n in differences.tally(visit.service.figures, before, after)}
    return visit.render("compare.html", old=old, new=new, tally=tally, **shown)


@router.get("/docs")
def api_page(visit: Visiting) -> Response:
    return visit.render("api.html", api=visit.request.app.openapi())
