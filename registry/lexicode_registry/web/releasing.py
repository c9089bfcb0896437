"""The releases: what differs between two of them, and cutting the next."""

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from lexicode.formats import licenses
from lexicode.formats.release import notice
from lexicode_registry import releases
from lexicode_registry.browse import differences
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.snapshot import DRAFT, Snapshot
from lexicode_registry.catalogue.spelling import exact
from lexicode_registry.proposals import triage
from lexicode_registry.releases.versions import next_version
from lexicode_registry.service import QUEUED, cuts
from lexicode_registry.store.models import sources
from lexicode_registry.support.paging import DEFAULT_LIMIT, sliced
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Asked, Posted, PostedForm, about
from lexicode_registry.web.rendering import address
from lexicode_registry.web.visits import PageNumber, Visit, Visiting, see

router = APIRouter()

_RELEASES_A_PAGE = 20


@router.get("/releases")
def releases_page(visit: Visiting, page: PageNumber = 1) -> Response:
    with visit.service.reading() as connection:
        every = releases.published(connection)
        found = sliced(every, page, _RELEASES_A_PAGE)
        progress = cuts.progress(connection)
    versions = [release.version for release in every]
    return visit.render("releases.html", found=found, versions=versions, progress=progress)


@router.get("/licenses")
def licenses_page(visit: Visiting) -> Response:
    """The credits and the licences of a release's sources, which go with any copy of its facts."""
    with visit.snapshot() as snapshot:
        credited = sources(snapshot.connection, snapshot.epoch)
    return PlainTextResponse(f"{notice(credited)}\n\n{licenses.texts(credited)}")


@router.get("/releases/cut")
def cut_page(visit: Visiting, asked: Asked) -> Response:
    if visit.account is None:
        return visit.to_sign_in()
    visit.account.require("admin")
    with visit.service.reading() as connection:
        if cuts.is_published(connection, asked["version"]):
            return see(address("/releases", published=asked["version"]))
    return _page(visit, PostedForm({"version": asked["version"]}))


@router.post("/releases", dependencies=QUEUED)
def cut(visit: Visiting, form: Posted) -> Response:
    """The form names its version, so sending it again finds that release made, and makes no other."""
    visit.path, version = "/releases/cut", form["version"].strip()
    with form.checking("version"):
        account = visit.writer(form, "admin")
        _refuse_earlier(visit, version, form)
        if version and form["confirmed"]:
            cuts.start(visit.service.registry, account.name, version, allow_empty=bool(form["empty"]))
            return see(address(visit.path, version=version))
    return _page(visit, form)


def _refuse_earlier(visit: Visit, version: str, form: PostedForm) -> None:
    """Only a release that came after the form's page can be what the form itself made."""
    with visit.service.reading() as connection:
        every = releases.published(connection)
    for release in (release for release in every if release.version == version):
        if not form["epoch"] or release.epoch <= form.number("epoch"):
            raise RefusalError(422, "bad-version", "that version exists; a release never changes, so name a new one")


def _page(visit: Visit, form: PostedForm) -> Response:
    with visit.service.reading() as connection:
        progress = cuts.progress(connection)
        if progress and progress.running:
            return visit.render("cutting.html", form, progress=progress)
        newest = next(iter(releases.published(connection)), None)
        form.typed["version"] = form["version"].strip() or next_version(connection, None, None)
        tally = cuts.unreleased(visit.service.figures, connection)
        accepted = triage.accepted_after(connection, newest.created if newest else None)
    return visit.render("cut.html", form, newest=newest, tally=tally, accepted=accepted, failed=progress)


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
