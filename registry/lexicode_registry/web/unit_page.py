"""A unit's page. Its address says which control is open, so every edit can be made without JavaScript."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from fastapi import APIRouter, Response

from lexicode.words.features import INVENTORY, cells, is_bundle
from lexicode.words.tags import speakers
from lexicode_registry.browse import units
from lexicode_registry.browse.cells import PARTS_OF_SPEECH, part_of_speech, usual_cells
from lexicode_registry.browse.coverage import in_need
from lexicode_registry.browse.languages import optional_tag, paradigm_names
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.search import MAX_QUERY, Filters, search
from lexicode_registry.browse.senses import UnitSense, senses, senses_of
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Equivalent, UnitDetail, UnitSummary
from lexicode_registry.proposals import drafts, edits, triage
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.validation import validate
from lexicode_registry.web import lines
from lexicode_registry.web.filing import Filing
from lexicode_registry.web.forms import PostedForm, about
from lexicode_registry.web.labels import FEATURES
from lexicode_registry.web.languages import TASKS
from lexicode_registry.web.paradigm_table import grids
from lexicode_registry.web.visits import Visit, Visiting

router = APIRouter()

_WORDS = ("lemma", "phrase", "sentence", "morpheme")
_CANDIDATES = 12
# Senses are shown with their translations until there are this many. The rest open one at a time.
_SHOWN_TRANSLATIONS = 400
# A sense leads with this many languages: the reader's own, and then the most widely spoken.
_LEADING_LANGUAGES = 6
# What is edited as one line of text.
DETAILS = {"gloss": "Meaning", "usage": "Usage", "citation": "Citation", "zipf": "Frequency", "paradigm": "Paradigm"}
# What someone may say of a form that no cell of the grid is for.
CATEGORIES = (
    *("part of speech", "number", "case", "gender", "definiteness", "comparison"),
    *("tense", "person", "mood", "aspect", "voice", "verb form", "polarity", "politeness"),
)
_CHOICES = {
    category: {f.tag: FEATURES[f.tag] for f in INVENTORY if f.category == category and f.tag in FEATURES}
    for category in CATEGORIES
}


class ShownMeaning(NamedTuple):
    sense: UnitSense
    members: list[Equivalent]  # by the names of their languages
    opened: bool
    leading: list[str]  # languages


@router.get("/units/{unit_id}")
def show(visit: Visiting, unit_id: str) -> Response:
    return unit_page(visit, PostedForm(visit.query), unit_id)


def spelling_fields(form: PostedForm) -> list[str]:
    return [name for name in form.typed if name.startswith("spelling.")]


def unit_page(visit: Visit, form: PostedForm, unit_id: str) -> Response:
    with visit.snapshot() as snapshot:
        unit = units.describe(snapshot, units.find_unit(snapshot, unit_id))
        editable = not visit.release and unit.status != "deprecated" and unit.kind in (*_WORDS, "concept")
        draft = [] if visit.release else edits.of_unit(unit, visit.draft)
        shown = {
            "unit": unit,
            "editable": editable,
            "characters": snapshot.units(unit.characters),
            "meanings": _meanings(visit, snapshot, unit, form["sense"]),
            "pending": _lines_of(snapshot, visit.draft, draft),
            "waiting": [] if visit.release else triage.waiting(snapshot.connection, [unit]).get(unit.id, []),
            "parts_of_speech": list(
                dict.fromkeys(filter(None, (part_of_speech(held.features) for held in unit.forms if not held.guessed)))
            ),
            "details": DETAILS,
            "paradigms": paradigm_names(snapshot, unit.language) if editable else [],
            **(_merging(visit, snapshot, unit, form) if editable and form["edit"] == "merge" and form["into"] else {}),
            "verdict": edits.verdict_in(unit, draft),
            "following": _following(snapshot, unit, form["task"]),
            **_paradigm(visit, snapshot, unit, form, draft, editable=editable and unit.kind in _WORDS),
            **_candidates(visit, snapshot, unit, form),
        }
    if form["edit"] in ("gloss", "usage", "citation"):
        form.typed.setdefault("text", edits.noted(unit, form["edit"], draft))
    elif form["edit"] == "zipf":
        form.typed.setdefault("text", str(unit.zipf or ""))
    return visit.render("unit.html", form, **shown)


def _lines_of(snapshot: Snapshot, draft: Sequence[Edit], own: Sequence[Edit]) -> list[lines.Line]:
    """Some edits of a draft. They may name its new words, so those are read before them."""
    if not own:
        return []
    words = [edit for edit in draft if edits.is_new_word(edit)]
    changes = drafts.flattened([*words, *own])
    every = lines.of_plan(validate(snapshot, changes, rechecking=True), changes)
    return [line for line in every if line.numbers[0] >= len(words)]


def can_be_form_of(unit: UnitSummary, other: UnitSummary) -> bool:
    return unit.language == other.language and unit.kind in _WORDS and other.kind in _WORDS


def _merging(visit: Visit, snapshot: Snapshot, unit: UnitDetail, form: PostedForm) -> dict[str, Any]:
    """Before a merge: what would move, and which form of the other word this one may be."""
    other = units.find_unit(snapshot, form["into"])
    choices = (
        Filing(visit, snapshot, unit.language).cells(unit.text, other.text) if can_be_form_of(unit, other) else None
    )
    return {"heir": other, "moving": _lines_of(snapshot, [], [edits.merge(unit, other.code)]), "cell_choices": choices}


def _paradigm(
    visit: Visit, snapshot: Snapshot, unit: UnitDetail, form: PostedForm, draft: Sequence[Edit], *, editable: bool
) -> dict[str, Any]:
    """The cells that the unit fills, and the empty ones that words like it have if a part of speech is asked for."""
    stored = {held.features for held in unit.forms} | edits.cells_in(draft)
    filled: dict[str, dict[str, list[str]]] = {}  # by cell, the spellings of each bundle that names it
    for bundle in sorted(stored):
        # A headword that is filed under a bare part of speech says only that, which the page's heading shows.
        texts = [
            text
            for text in edits.spellings(unit, bundle, draft)
            if (text, bundle) != (unit.text, part_of_speech(bundle))
        ]
        for cell in cells(bundle) if texts else ():
            filled.setdefault(cell, {})[bundle] = texts
    usual = usual_cells(visit.service.figures, snapshot, unit.language) if editable else {}
    empty = [cell for bundle in (*usual.get(form["pos"], ()), *edits.cells_in(draft)) for cell in cells(bundle)]
    if editable and form["edit"] == "cell":
        empty += cells(form["cell"])[:1]
        if not spelling_fields(form):
            spellings = [*edits.spellings(unit, form["cell"], draft), ""]
            form.typed |= {f"spelling.{number}": text for number, text in enumerate(spellings)}
    own = [
        cell
        for cell, bundles in filled.items()
        if is_bundle(cell) and any(unit.text in texts for texts in bundles.values())
    ]
    known = sorted(
        (held for held in unit.forms if not held.guessed), key=lambda held: (held.text != unit.text, -held.zipf)
    )
    return {
        "inflects": editable,
        "grids": grids(
            [*filled, *empty], unit.language, [form["pos"], *(part_of_speech(held.features) for held in known)]
        ),
        "filled": filled,
        "headword_apart": bool(filled) and not own,
        "edited_cell": cells(form["cell"])[0],
        "guessed": {(held.text, held.features) for held in unit.forms if held.guessed},
        "changed": edits.cells_in(draft),
        "other_parts": [part for part in PARTS_OF_SPEECH if part in usual and part != form["pos"]],
        "spelling_fields": spelling_fields(form),
        "choices": _CHOICES,
    }


def _meanings(visit: Visit, snapshot: Snapshot, unit: UnitDetail, chosen: str) -> list[ShownMeaning]:
    usable = [concept for concept in unit.concepts if concept.status != "deprecated"]
    concepts: Sequence[UnitSummary] = [unit] if unit.kind == "concept" else usable
    described, meanings, shown = senses(snapshot, concepts), [], 0
    preferred = visit.preferred
    places = {tag: place for place, tag in enumerate(visit.languages)}
    ordered = sorted(unit.equivalents, key=lambda member: places.get(member.language, -1))
    for concept in concepts:
        members = [member for member in ordered if member.concept == concept.id]
        tags = sorted(
            {member.language for member in members}, key=lambda tag: (-preferred.get(tag, 0), -speakers(tag), tag)
        )
        opened = concept.code == chosen or shown < _SHOWN_TRANSLATIONS
        meanings.append(ShownMeaning(described[concept.id], members, opened, tags[:_LEADING_LANGUAGES]))
        shown += len(members)
    return meanings


def _candidates(visit: Visit, snapshot: Snapshot, unit: UnitDetail, form: PostedForm) -> dict[str, Any]:
    """The words to choose from, for a translation or a merge. A word's duplicates are looked for unasked."""
    merging = form["edit"] == "merge"
    query = form.typed.setdefault("q", unit.text if merging else "")[:MAX_QUERY]
    found: Sequence[UnitSummary] = []
    if query.strip() and form["edit"] in ("merge", "sense", "part") and not form["into"]:
        with form.checking(), about("language"):
            language = unit.language if form["edit"] != "sense" else optional_tag(snapshot, form["language"])
            kinds = ("concept",) if merging and unit.kind == "concept" else _WORDS
            matches = search(
                snapshot,
                query,
                "near" if merging and query == unit.text else None,
                Filters(language=language),
                None,
                4 * _CANDIDATES,
                visit.preferred,
            ).items
            usable = (other for other in matches if other.kind in kinds and other.status != "deprecated")
            found = [other for other in usable if other.id != unit.id][:_CANDIDATES]
            if merging and query == unit.text and unit.kind in _WORDS:
                lemmas = [offer.lemma for offer in Filing(visit, snapshot, unit.language).offers([unit])[unit.id]]
                readings = (each for found in look_up(snapshot, lemmas, unit.language) for each in found)
                likely = {each.id: each for each in readings if each.text in lemmas and each.status != "deprecated"}
                found = [*likely.values(), *(other for other in found if other.id not in likely)][:_CANDIDATES]
    of_words = senses_of(snapshot, found, unit.language) if found else {}
    own = {number: [sense] for number, sense in senses(snapshot, found).items()}
    return {"candidates": found, "their_senses": of_words | own}


def _following(snapshot: Snapshot, unit: UnitSummary, asked: str) -> UnitSummary | None:
    """The next word of the language's list that this one was reached from."""
    task = next((task for task in TASKS if task == asked), None)
    waiting = in_need(snapshot, unit.language, task) if task else []
    return next((other for other in waiting if (-other.zipf, other.id) > (-unit.zipf, unit.id)), None)
