"""The forms for a new word and a new language. Each makes one edit in its sender's draft."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Response

from lexicode.words.features import rewrite
from lexicode.words.problems import Problem
from lexicode.words.tags import describe, find_language, known_scripts, tag_of
from lexicode_registry.browse.cells import usual_cells
from lexicode_registry.browse.languages import paradigm_names
from lexicode_registry.proposals import drafts, edits
from lexicode_registry.proposals.changes import AddUnit
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.store.keys import search_key
from lexicode_registry.support.refusals import Finding, RefusalError
from lexicode_registry.web.forms import Asked, Posted, PostedForm, about
from lexicode_registry.web.labels import in_words
from lexicode_registry.web.paradigm_table import grids
from lexicode_registry.web.rendering import address
from lexicode_registry.web.visits import Visit, Visiting, see

router = APIRouter()

_PARTS_OF_SPEECH = ("N", "V", "ADJ", "ADV", "PROPN", "PRO", "DET", "NUM", "ADP")
# The members of a new word that are one field each.
_MEMBERS = ("text", "language", "gloss", "zipf", "paradigm", "kind", "homograph", "usage", "citation")
# Before an inflection, in the name of a cell's field.
_CELL = "cell."
_BETWEEN_SPELLINGS = " / "


@router.get("/propose")
def word_form(visit: Visiting, form: Asked) -> Response:
    """The query may fill fields in, as links from the playground and from a unit's page do."""
    if edit := _drafted(visit, form["edit"]):
        form.typed = _fields(edit.changes[0]) | form.typed
    form.typed["language"] = find_language(form["language"], visit.languages) or form["language"] or visit.chosen
    return _word_page(visit, form)


@router.post("/propose")
def add_word(visit: Visiting, form: Posted) -> Response:
    with form.checking(lambda finding: _field(form, finding)):
        owner = visit.drafter(form)
        if form["action"] != "cells":
            earlier = _drafted(visit, form["edit"])
            change = _word(form, earlier.changes[0] if earlier else {"op": "add_unit"})
            with visit.service.transaction() as connection:
                slot = earlier.slot if earlier else f"{edits.NEW_WORD}{form.request_key(change)}"
                drafts.put(connection, owner, Edit(slot, [change]))
            visit.choose(form["language"])
            return visit.keep(see("/draft"))
    return _word_page(visit, form)


def _fields(change: Mapping[str, Any]) -> dict[str, str]:
    """A field holds one line."""
    fields = {name: " ".join(str(change.get(name) or "").split()) for name in _MEMBERS}
    for cell, forms in _by_cell(change).items():
        fields[_CELL + cell] = _BETWEEN_SPELLINGS.join(" ".join(form["text"].split()) for form in forms)
    return fields


def _by_cell(change: Mapping[str, Any]) -> dict[str, list[dict[str, Any]]]:
    cells: dict[str, list[dict[str, Any]]] = {}
    for form in change.get("forms", ()):
        cells.setdefault(form.get("features", ""), []).append(form)
    return cells


def _word(form: PostedForm, earlier: Mapping[str, Any]) -> dict[str, Any]:
    """The earlier change, with only those members replaced whose fields were changed."""
    shown, change = _fields(earlier), dict(earlier)
    touched = {name: text.strip() for name, text in form.typed.items() if text != shown.get(name, "")}
    for name in touched.keys() & _MEMBERS:
        change[name] = touched[name].replace(",", ".") if name == "zipf" else touched[name]
        if not touched[name]:
            del change[name]
    cells = _by_cell(earlier)
    for name, text in touched.items():
        if name.startswith(_CELL):
            cell, spellings = name.removeprefix(_CELL), filter(None, map(str.strip, text.split(_BETWEEN_SPELLINGS)))
            cells[cell] = [{"text": spelling, "features": cell} for spelling in spellings]
    for spelling in filter(None, map(str.strip, form["others"].splitlines())):
        cell = form["pos"] or rewrite(change.get("text", ""), spelling)
        cells.setdefault(cell, []).append({"text": spelling, "features": cell})
    if cells != _by_cell(earlier):
        change["forms"] = [each for forms in cells.values() for each in forms]
    if form["concepts"]:
        change["concepts"] = [form["concepts"]]
    return AddUnit.model_validate(change).model_dump(mode="json", exclude_unset=True)


def _field(form: PostedForm, finding: Finding) -> str:
    member = re.sub(r"^/(changes/\d+/)?|/.*", "", finding.pointer)
    if member == "forms":
        return form.quoting(finding, [name for name in form.typed if name.startswith(_CELL) or name == "others"])
    return member if member in _MEMBERS else "text"


def _drafted(visit: Visit, number: str) -> Edit | None:
    return next((edit for edit in visit.draft if str(edit.id) == number and edits.is_new_word(edit)), None)


def _word_page(visit: Visit, form: PostedForm) -> Response:
    """Cells that were filled stay, though the part of speech has changed."""
    language, part = form["language"], form["pos"]
    filled = [name.removeprefix(_CELL) for name, text in form.typed.items() if name.startswith(_CELL) and text]
    with visit.service.snapshot() as snapshot:
        known = language in visit.languages
        usual = usual_cells(visit.service.figures, snapshot, language).get(part, [part]) if known and part else []
        paradigms = paradigm_names(snapshot, language) if known else []
    parts = {part: in_words(part) for part in _PARTS_OF_SPEECH}
    tables = grids([*usual, *filled], language)
    return visit.render("propose.html", form, grids=tables, paradigms=paradigms, parts_of_speech=parts)


@router.get("/propose/language")
def language_form(visit: Visiting, form: Asked) -> Response:
    return _language_page(visit, form)


@router.post("/propose/language")
def add_language(visit: Visiting, form: Posted) -> Response:
    """The language is then offered in its sender's lists, so that its first words can go into the same draft."""
    with form.checking("name"):
        owner, change = visit.drafter(form), _language(form)
        with visit.service.transaction() as connection:
            drafts.put(connection, owner, Edit(f"language {change['tag']}", [change]))
        return see(address("/propose", language=change["tag"]))
    return _language_page(visit, form)


def _language(form: PostedForm) -> dict[str, Any]:
    if not (name := " ".join(form["name"].split())):
        raise RefusalError(422, "empty", "this is needed; fill it in")
    with about("tag"):
        tag = describe(tag_of(form["tag"])).tag if form["tag"].strip() else ""
    if not tag and form["uncoded"] and (own := re.sub("[^a-z0-9]", "", search_key(name))[:8]):
        tag = f"mis-x-{own}"
    with suppress(Problem):
        # Any three letters make a tag, so a short name counts only if it is a known one.
        if not tag and (known := describe(tag_of(name))).name != known.tag:
            tag = known.tag
    if not tag:
        with about("tag"):
            raise RefusalError(
                422, "bad-language", "this name is not known here; give its code, or say that it has none"
            )
    scripts = (
        {"scripts": [form["script"]], "direction": describe(f"mis-{form['script']}").direction}
        if form["script"]
        else {}
    )
    is_tag = name.lower() == tag.lower()
    return {"op": "add_language", "tag": tag, **({} if is_tag else {"name": name}), **scripts}


def _language_page(visit: Visit, form: PostedForm) -> Response:
    names = {script: describe(f"mis-{script}").name.partition("(")[2][:-1] for script in known_scripts()}
    scripts = {script: name for script, name in sorted(names.items(), key=lambda pair: pair[1]) if script[0] != "Z"}
    return visit.render("propose_language.html", form, scripts=scripts)
