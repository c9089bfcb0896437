"""The start page and search."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import BaseModel, StringConstraints

from lexicode.words.tags import find_language
from lexicode_registry import releases
from lexicode_registry.browse.coverage import coverage
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.search import MAX_QUERY, Filters, Match, search
from lexicode_registry.browse.senses import first_senses, senses
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Status, UnitKind
from lexicode_registry.store.database import is_root
from lexicode_registry.web.forms import Asked, about
from lexicode_registry.web.visits import Visiting

router = APIRouter()

_RESULTS_A_PAGE = 20


class _Search(BaseModel):
    q: Annotated[str, StringConstraints(max_length=MAX_QUERY)] = ""
    match: Match | None = None
    kind: UnitKind | None = None
    status: Status | None = None


@router.get("/")
def home(visit: Visiting) -> Response:
    with visit.snapshot() as snapshot:
        newest = next(iter(releases.published(snapshot.connection)), None)
        covered = coverage(visit.service.figures, snapshot)
        return visit.render("home.html", newest=newest, covered=covered, root=is_root(snapshot.connection))


@router.get("/search")
def search_page(visit: Visiting, form: Asked) -> Response:
    shown = {}
    with visit.service.reading() as connection:
        versions = [release.version for release in releases.published(connection)]
        with form.checking():
            asked = form.read(_Search)
            with about("release"):
                snapshot = Snapshot.of(connection, form["release"])
            with about("language"):
                filters = Filters(asked.kind, optional_tag(snapshot, form["language"]), asked.status)
            if asked.q or any(filters):
                visit.choose(filters.language)
                found = search(snapshot, asked.q, asked.match, filters, form["after"], _RESULTS_A_PAGE, visit.preferred)
                meanings = first_senses(snapshot, found.items) | senses(snapshot, found.items)
                named = find_language(asked.q, visit.languages) if len(asked.q) > 3 else None
                shown = {"found": found, "senses": meanings, "named": named}
    form.typed["release"] = visit.release or form["release"]
    return visit.render("search.html", form, versions=versions, **shown)
