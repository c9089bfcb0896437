"""What a reader does on a unit's page, as edits for their draft. An edit that would change nothing has no changes."""

from collections.abc import Sequence
from typing import Any

from lexicode.errors import InputError
from lexicode_registry.browse.views import UnitDetail, UnitSummary
from lexicode_registry.catalogue.spelling import composed
from lexicode_registry.proposals.drafts import Edit

_NEW_CONCEPT = "#0"
_VERDICTS = {"add_unit": "confirmed", "deprecate": "not a word", "merge": "merged"}


def slot(unit: UnitSummary, *what: str) -> str:
    return " ".join([unit.code, *what])


def of_unit(unit: UnitSummary, draft: Sequence[Edit]) -> list[Edit]:
    return [edit for edit in draft if edit.slot.startswith(slot(unit, ""))]


def cells_in(draft: Sequence[Edit]) -> set[str]:
    return {change["features"] for edit in draft for change in edit.changes if "features" in change}


def cell(unit: UnitDetail, features: str, spellings: Sequence[str]) -> Edit:
    """The cell is to hold just these spellings."""
    held = [form.text for form in unit.forms if form.features == features]
    wanted = list(dict.fromkeys(composed(text.strip()) for text in spellings if text.strip()))
    steps = [("add_form", text) for text in wanted if text not in held]
    steps += [("withdraw_form", text) for text in held if text not in wanted]
    changes = [{"op": op, "unit": unit.code, "text": text, "features": features} for op, text in steps]
    return Edit(slot(unit, "cell", features), changes)


def spellings(unit: UnitDetail, features: str, draft: Sequence[Edit]) -> list[str]:
    """What a cell holds once a draft is accepted."""
    own = [change for edit in draft if edit.slot == slot(unit, "cell", features) for change in edit.changes]
    withdrawn = {change["text"] for change in own if change["op"] == "withdraw_form"}
    kept = [form.text for form in unit.forms if form.features == features and form.text not in withdrawn]
    return kept + [change["text"] for change in own if change["op"] == "add_form"]


def note(unit: UnitDetail, field: str, text: str) -> Edit:
    change = {"op": "add_gloss", "unit": unit.code, "field": field, "text": text.strip()}
    return Edit(slot(unit, field), [change] if text.strip() != getattr(unit, field) else [])


def noted(unit: UnitDetail, field: str, draft: Sequence[Edit]) -> str:
    """A note once a draft is accepted."""
    return str(
        next((edit.changes[0]["text"] for edit in draft if edit.slot == slot(unit, field)), getattr(unit, field))
    )


def verdict(unit: UnitSummary, given: str) -> Edit:
    """On a provisional word: `confirm`, `no-word`, or `undo` to take one back."""
    identity = unit.model_dump(include={"kind", "language", "text", "homograph"})
    changes: dict[str, list[dict[str, Any]]] = {
        "confirm": [{"op": "add_unit", **identity}],
        "no-word": [{"op": "deprecate", "unit": unit.code}],
        "undo": [],
    }
    if given not in changes:
        raise InputError("there is no such edit; use one of the page's buttons")
    return Edit(slot(unit, "verdict"), changes[given])


def verdict_in(unit: UnitSummary, draft: Sequence[Edit]) -> str:
    """In words; empty if the draft has none."""
    return next((_VERDICTS[edit.changes[0]["op"]] for edit in draft if edit.slot == slot(unit, "verdict")), "")


def merge(unit: UnitSummary, into: UnitSummary) -> Edit:
    return Edit(slot(unit, "verdict"), [{"op": "merge", "unit": unit.code, "into": into.code}])


def membership(unit: UnitSummary, concept: UnitSummary, member: UnitSummary, *, belongs: bool) -> Edit:
    """On the page of `unit`, a word joins or leaves a concept."""
    change = _link("add_link" if belongs else "withdraw_link", member.code, concept.code)
    return Edit(slot(unit, "sense", concept.code, member.code), [change])


def new_sense(unit: UnitSummary, other: UnitSummary, draft: Sequence[Edit]) -> Edit:
    """Two words share a meaning that has no concept yet. Further translations join that same new concept."""
    own = slot(unit, "new sense")
    label = other.text if other.language == "en" else unit.text
    begun = [{"op": "add_unit", "kind": "concept", "text": label}, _link("add_link", unit.code, _NEW_CONCEPT)]
    changes = next((edit.changes for edit in draft if edit.slot == own), begun)
    joining = _link("add_link", other.code, _NEW_CONCEPT)
    return Edit(own, changes if joining in changes[2:] else [*changes, joining])


def _link(op: str, member: str, concept: str) -> dict[str, Any]:
    return {"op": op, "unit": member, "relation": "concept", "target": concept}
