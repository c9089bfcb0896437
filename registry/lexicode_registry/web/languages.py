"""Each language's coverage, its thin spots, and the words to go through to mend them."""

from contextlib import suppress
from math import inf
from typing import Literal, NamedTuple

from fastapi import APIRouter, Response

from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.words.problems import Problem
from lexicode.words.tags import find_language, names
from lexicode_registry.browse.coverage import COMMON_WORDS, Task, coverage, in_need
from lexicode_registry.browse.units import find_unit
from lexicode_registry.browse.views import Coverage
from lexicode_registry.proposals import drafts, edits, triage
from lexicode_registry.store.keys import search_key, search_keys
from lexicode_registry.support.paging import DEFAULT_LIMIT, sliced
from lexicode_registry.support.refusals import RefusalError
from lexicode_registry.web import filing
from lexicode_registry.web.forms import Asked, Posted, PostedForm
from lexicode_registry.web.rendering import address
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
    meant = find_language(form["q"], visit.languages)
    wanted = [
        each for each in every if each.language.tag == meant or any(key in name for name in _names(each.language))
    ]

    def place(each: Covered) -> float:
        vouched = each.vouched / (each.language.total or 1)
        return (
            -inf
            if each.language.tag == meant
            else {"name": 0, "most": -each.words, "fewest": each.words, "vouched": vouched}[order]
        )

    return visit.render("languages.html", form, found=sliced(sorted(wanted, key=place), page, _LANGUAGES_A_PAGE))


def _names(language: Coverage) -> list[str]:
    with suppress(Problem):
        return search_keys([language.name, *names(language.tag)])
    return [search_key(language.name)]


@router.get("/languages/{tag}")
def language_page(visit: Visiting, form: Asked, tag: str, task: Task = "provisional", page: PageNumber = 1) -> Response:
    return _page(visit, form, tag, task, page)


@router.post("/languages/{tag}")
def judge(visit: Visiting, form: Posted, tag: str, page: PageNumber = 1) -> Response:
    """One press on the list of provisional words, which then comes back at that word."""
    action, code, offer = [*form["action"].split(" ", 2), "", ""][:3]
    with form.checking(lambda found: "cell" if found.pointer == "/cell" else "lemma" * (action == "file")):
        owner = visit.drafter(form)
        with visit.service.snapshot() as snapshot:
            unit = find_unit(snapshot, code)
        if action == "cells":
            return see(f"{visit.again(file=code, lemma=form['lemma'])}#{unit.code}")
        with visit.service.transaction() as connection:
            if action == "offer":
                cell, _, lemma = offer.partition("|")
                filing.file_under(connection, owner, unit, lemma, cell, may_add=False)
            elif action == "file":
                cell = filing.chosen_cell(form)
                filing.file_under(connection, owner, unit, form["lemma"], cell, may_add=bool(form["new"]))
            else:
                drafts.put(connection, owner, edits.verdict(unit, action))
        return see(f"{visit.again(file=None, lemma=None)}#{unit.code}")
    form.typed = visit.query | form.typed
    return _page(visit, form, tag, "provisional", page)


def _page(visit: Visit, form: PostedForm, written: str, task: Task, page: int) -> Response:
    tag = find_language(written, visit.languages)
    with visit.snapshot() as snapshot:
        language = next((each for each in coverage(visit.service.figures, snapshot) if each.tag == tag), None)
        if tag and language is None and not visit.release:
            # It is only in the visitor's draft so far.
            return see(address("/propose", language=tag))
        if language is None:
            raise RefusalError(404, "unknown-language", "there is no such language here; choose one of the languages")
        found = sliced(in_need(snapshot, language.tag, task), page, DEFAULT_LIMIT)
        shown: dict[str, object] = {"waiting": triage.waiting(snapshot.connection, found.items)}
        if task == "provisional" and not visit.release and found.items:
            known = filing.Filing(visit, snapshot, language.tag)
            shown["offers"] = offers = known.offers(found.items)
            for unit in (unit for unit in found.items if unit.code == form["file"]):
                form.typed.setdefault("lemma", next((offer.lemma for offer in offers[unit.id]), ""))
                shown["cells"] = known.cells(unit.text, form["lemma"].strip())
    visit.choose(tag)
    shown["verdicts"] = {unit.id: edits.verdict_in(unit, visit.draft) for unit in found.items}
    shown["edited"] = {unit.id for unit in found.items if edits.of_unit(unit, visit.draft)}
    shown |= {"task": task, "tasks": TASKS, "common": COMMON_WORDS}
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
