"""What differs between two releases, or between one and the catalogue as it is now."""

from fastapi import APIRouter, Response

from lexicode_registry import releases
from lexicode_registry.browse import differences
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.snapshot import DRAFT, Snapshot
from lexicode_registry.catalogue.spelling import exact
from lexicode_registry.support.paging import DEFAULT_LIMIT
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Asked, about
from lexicode_registry.web.visits import Visit, Visiting

router = APIRouter()


@router.get("/compare")
def compare_page(visit: Visiting, form: Asked) -> Response:
    form.typed = {"old": "latest", "new": DRAFT} | form.typed
    shown = {}
    with visit.service.snapshot() as now:
        versions = [release.version for release in releases.published(now.connection)]
        with form.checking():
            old, new = (_state(now, side, form[side]) for side in ("old", "new"))
            with about("language"):
                language = optional_tag(now, form["language"]) or ""
            with about("word"):
                word = exact(form["word"].strip())
            table, _, change = form["only"].partition(" ")
            among = differences.Among(table, change, language, word)
            found = differences.differences(old, new, among, form["after"], DEFAULT_LIMIT)
            tally = [] if language or word else _tally(visit, old, new)
            shown = {"tally": tally, "found": found, "lines": lines.of_differences(now, found.items)}
    newest = {"latest": versions[0]} if versions else {}
    form.typed |= {side: newest.get(form[side], form[side].replace(" ", "+")) for side in ("old", "new")}
    return visit.render("compare.html", form, versions=versions, **shown)


def _state(now: Snapshot, field: str, version: str) -> Snapshot:
    with about(field):
        return Snapshot.of(now.connection, version)


def _tally(visit: Visit, old: Snapshot, new: Snapshot) -> list[differences.ChangeCount]:
    """While another pair is being counted, the page does without."""
    if not visit.service.tallying.acquire(timeout=0.2):
        return []
    try:
        return differences.tally(visit.service.figures, old, new)
    finally:
        visit.service.tallying.release()
