"""Each language's coverage, its thin spots, and the words to go through to mend them."""

from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode_registry.browse.coverage import COMMON_WORDS, Task, coverage, in_need
from lexicode_registry.browse.units import find_unit
from lexicode_registry.browse.views import Coverage
from lexicode_registry.proposals import drafts, edits
from lexicode_registry.store.keys import search_key
from lexicode_registry.support.paging import DEFAULT_LIMIT, sliced
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web.forms import Asked, Form, Posted
from lexicode_registry.web.visits import PageNumber, Visit, Visiting, see

router = APIRouter()

TASKS: dict[Task, str] = {"provisional": "To confirm", "formless": "No forms", "untranslated": "No translation"}

_LANGUAGES_A_PAGE = 250
_FEW_WORDS = 10_000
_FEW = 0.02
_MOST = 0.5


class Covered(NamedTuple):
    language: Coverage
    words: int
    vouched: int  # of `language.total`
    thin: list[str]


@router.get("/languages")
def languages_page(
    visit: Visiting, form: Asked, order: Literal["name", "most", "fewest", "vouched"] = "name", page: PageNumber = 1
) -> Response:
    key = search_key(form["q"].strip())
    with visit.snapshot() as snapshot:
        every = [_covered(each) for each in coverage(visit.service.figures, snapshot) if each.tag != NO_LANGUAGE]
    wanted = [each for each in every if key in search_key(each.language.name) or key == search_key(each.language.tag)]

    def place(each: Covered) -> float:
        vouched = each.vouched / (each.language.total or 1)
        return {"name": 0, "most": -each.words, "fewest": each.words, "vouched": vouched}[order]

    return visit.render("languages.html", form, found=sliced(sorted(wanted, key=place), page, _LANGUAGES_A_PAGE))


@router.get("/languages/{tag}")
def language_page(visit: Visiting, tag: str, task: Task = "provisional", page: PageNumber = 1) -> Response:
    return _page(visit, Form(), tag, task, page)


@router.post("/languages/{tag}")
def judge(visit: Visiting, form: Posted, tag: str, page: PageNumber = 1) -> Response:
    """One press on the list of provisional words, which then comes back at that word."""
    verdict, _, code = form["action"].partition(" ")
    with form.checking():
        owner = visit.drafter(form)
        with visit.service.snapshot() as snapshot:
            unit = find_unit(snapshot, code)
        with visit.service.transaction() as connection:
            drafts.put(connection, owner, edits.verdict(unit, verdict))
        return see(f"{visit.again()}#{unit.code}")
    return _page(visit, form, tag, "provisional", page)


def _page(visit: Visit, form: Form, tag: str, task: Task, page: int) -> Response:
    with visit.snapshot() as snapshot:
        language = next((each for each in coverage(visit.service.figures, snapshot) if each.tag == tag), None)
        if language is None:
            raise RefusalError(404, "unknown-language", "there is no such language here; choose one of the languages")
        found = sliced(in_need(snapshot, tag, task), page, DEFAULT_LIMIT)
        draft = drafts.edits(snapshot.connection, visit.owner)
    verdicts = {unit.id: edits.verdict_in(unit, draft) for unit in found.items}
    edited = {unit.id for unit in found.items if edits.of_unit(unit, draft)}
    shown = {"task": task, "tasks": TASKS, "common": COMMON_WORDS, "verdicts": verdicts, "edited": edited}
    return visit.render("language.html", form, covered=_covered(language), found=found, **shown)


def _covered(language: Coverage) -> Covered:
    words = language.units.get("lemma", 0) + language.units.get("phrase", 0)
    vouched = language.total - language.provisional
    thin = {
        "few words": words < _FEW_WORDS,
        "mostly provisional": vouched < _MOST * language.total,
        "few frequencies": language.with_frequency < _MOST * words,
        "few inflections" if language.with_forms else "no inflections": language.with_forms < _FEW * words,
        "few translations" if language.with_concept else "no translations": language.with_concept < _FEW * words,
    }
    return Covered(language, words, vouched, [] if language.tag == CODE else [name for name in thin if thin[name]])
