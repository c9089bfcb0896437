"""A unit's page. Its address says which control is open, so every edit can be made without JavaScript."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from lexicode.words.features import INVENTORY
from lexicode_registry.browse import units
from lexicode_registry.browse.cells import PARTS_OF_SPEECH, part_of_speech, usual_cells
from lexicode_registry.browse.coverage import in_need
from lexicode_registry.browse.languages import optional_tag
from lexicode_registry.browse.search import MAX_QUERY, Filters, search
from lexicode_registry.browse.senses import Sense, senses, senses_of
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Equivalent, Found, UnitDetail, UnitSummary
from lexicode_registry.proposals import drafts, edits
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.validation import validate
from lexicode_registry.web import lines
from lexicode_registry.web.forms import Form, about
from lexicode_registry.web.labels import FEATURES
from lexicode_registry.web.languages import TASKS
from lexicode_registry.web.paradigm_table import grids
from lexicode_registry.web.visits import Visit, Visiting

router = APIRouter()

_WORDS = ("lemma", "phrase", "sentence", "morpheme")
_CANDIDATES = 12
# Senses are shown with their translations until there are this many. The rest open one at a time.
_SHOWN_TRANSLATIONS = 150
# What someone may say of a form that no cell of the grid is for.
CATEGORIES = (
    *("part of speech", "number", "case", "gender", "definiteness", "comparison"),
    *("tense", "person", "mood", "aspect", "voice", "verb form", "polarity", "politeness"),
)
_CHOICES = {
    category: {f.tag: FEATURES[f.tag] for f in INVENTORY if f.category == category and f.tag in FEATURES}
    for category in CATEGORIES
}


class Meaning(NamedTuple):
    sense: Sense
    members: list[Equivalent]  # by the names of their languages
    opened: bool


@router.get("/units/{unit_id}")
def show(visit: Visiting, unit_id: str) -> Response:
    return unit_page(visit, Form(visit.query), unit_id)


def spelling_fields(form: Form) -> list[str]:
    return [name for name in form.typed if name.startswith("spelling.")]


def unit_page(visit: Visit, form: Form, unit_id: str) -> Response:
    with visit.snapshot() as snapshot:
        unit = units.describe(snapshot, units.find_unit(snapshot, unit_id))
        editable = not visit.release and unit.status != "deprecated" and unit.kind in (*_WORDS, "concept")
        draft = edits.of_unit(unit, drafts.edits(snapshot.connection, visit.owner)) if editable else []
        changes = drafts.flattened(draft)
        shown = {
            "unit": unit,
            "editable": editable,
            "characters": snapshot.units(unit.characters),
            "meanings": _meanings(visit, snapshot, unit, form["sense"]),
            "pending": lines.of_plan(validate(snapshot, changes), changes) if changes else [],
            "verdict": edits.verdict_in(unit, draft),
            "following": _following(snapshot, unit, form["task"]),
            **_paradigm(visit, snapshot, unit, form, draft, editable=editable and unit.kind in _WORDS),
            **_candidates(snapshot, unit, form),
        }
    form.typed.setdefault("text", edits.noted(unit, "gloss", draft))
    return visit.render("unit.html", form, **shown)


def _paradigm(
    visit: Visit, snapshot: Snapshot, unit: UnitDetail, form: Form, draft: Sequence[Edit], *, editable: bool
) -> dict[str, Any]:
    """The unit's cells, and for someone who can edit, the empty ones that words like it have."""
    cells = {held.features for held in unit.forms} | edits.cells_in(draft)
    usual = usual_cells(visit.service.figures, snapshot, unit.language) if editable else {}
    parts = {form["pos"], *map(part_of_speech, cells)}
    cells.update(cell for part in parts for cell in usual.get(part, ()))
    if editable and form["edit"] == "cell":
        cells.add(form["cell"])
        if not spelling_fields(form):
            spellings = [*edits.spellings(unit, form["cell"], draft), ""]
            form.typed |= {f"spelling.{number}": text for number, text in enumerate(spellings)}
    return {
        "inflects": editable,
        "grids": grids(cells, unit.language),
        "spellings": {cell: edits.spellings(unit, cell, draft) for cell in cells},
        "changed": edits.cells_in(draft),
        "other_parts": [part for part in PARTS_OF_SPEECH if part in usual and part not in parts],
        "spelling_fields": spelling_fields(form),
        "choices": _CHOICES,
    }


def _meanings(visit: Visit, snapshot: Snapshot, unit: UnitDetail, chosen: str) -> list[Meaning]:
    usable = [concept for concept in unit.concepts if concept.status != "deprecated"]
    concepts: Sequence[UnitSummary] = [unit] if unit.kind == "concept" else usable
    described, meanings, shown = senses(snapshot, concepts, unit.language), [], 0
    places = {tag: place for place, tag in enumerate(visit.languages)}
    ordered = sorted(unit.equivalents, key=lambda member: places.get(member.language, -1))
    for concept in concepts:
        members = [member for member in ordered if member.concept == concept.id]
        meanings.append(Meaning(described[concept.id], members, concept.code == chosen or shown < _SHOWN_TRANSLATIONS))
        shown += len(members)
    return meanings


def _candidates(snapshot: Snapshot, unit: UnitDetail, form: Form) -> dict[str, Any]:
    """The words to choose from, for a translation or a merge. A word's duplicates are looked for unasked."""
    merging = form["edit"] == "merge"
    query = form.typed.setdefault("q", unit.text if merging else "")[:MAX_QUERY]
    found: list[Found] = []
    if query.strip() and form["edit"] in ("merge", "sense"):
        with form.checking(), about("language"):
            language = unit.language if merging else optional_tag(snapshot, form["language"])
            kinds = ("concept",) if merging and unit.kind == "concept" else _WORDS
            matches = search(
                snapshot,
                query,
                "near" if merging and query == unit.text else None,
                Filters(language=language),
                None,
                4 * _CANDIDATES,
            ).items
            usable = (other for other in matches if other.kind in kinds and other.status != "deprecated")
            found = [other for other in usable if other.id != unit.id][:_CANDIDATES]
    of_words = senses_of(snapshot, found, unit.language) if found else {}
    own = {number: [sense] for number, sense in senses(snapshot, found).items()}
    return {"candidates": found, "their_senses": of_words | own}


def _following(snapshot: Snapshot, unit: UnitSummary, asked: str) -> UnitSummary | None:
    """The next word of the language's list that this one was reached from."""
    task = next((task for task in TASKS if task == asked), None)
    waiting = in_need(snapshot, unit.language, task) if task else []
    return next((other for other in waiting if (-other.zipf, other.id) > (-unit.zipf, unit.id)), None)
