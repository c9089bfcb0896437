"""What a reader does on a unit's page, as edits for their draft. An edit that would change nothing has no changes."""

from collections.abc import Mapping, Sequence
from typing import Any

from lexicode.errors import InputError
from lexicode.formats.ids import format_id, is_written_id, parse_id
from lexicode_registry.browse.views import UnitDetail, UnitSummary
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.spelling import composed
from lexicode_registry.proposals.changes import SetFrequency, referred_changes, renumbered
from lexicode_registry.proposals.drafts import Edit
from lexicode_registry.proposals.plan import Step, WritePlan

# How the slots of new words begin.
NEW_WORD = "word "

_NEW_CONCEPT = "#0"
_VERDICTS = {"add_unit": "confirmed", "deprecate": "not a word", "merge": "merged", "reinstate": "reinstated"}


def slot(unit: UnitSummary, *what: str) -> str:
    return " ".join([unit.code, *what])


def of_unit(unit: UnitSummary, draft: Sequence[Edit]) -> list[Edit]:
    return [edit for edit in draft if edit.slot.startswith(slot(unit, ""))]


def cells_in(draft: Sequence[Edit]) -> set[str]:
    return {change["features"] for edit in draft if " cell " in edit.slot for change in edit.changes}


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
        next(
            (edit.changes[-1]["text"] for edit in reversed(draft) if edit.slot == slot(unit, field)),
            getattr(unit, field),
        )
    )


def frequency(unit: UnitDetail, typed: str) -> Edit:
    change = SetFrequency.model_validate(
        {"op": "set_frequency", "unit": unit.code, "zipf": typed.replace(",", ".") or 0}
    )
    return Edit(slot(unit, "zipf"), [change.model_dump()] if change.zipf != unit.zipf else [])


def paradigm(unit: UnitSummary, name: str) -> Edit:
    return Edit(slot(unit, "paradigm"), [{"op": "apply_paradigm", "unit": unit.code, "paradigm": name}] if name else [])


def new_word(identity: Mapping[str, Any]) -> Edit:
    return Edit(f"{NEW_WORD}{identity['language']} {identity['text']}", [{"op": "add_unit", **identity}])


def is_new_word(edit: Edit) -> bool:
    """Whether the form for a new word can change it. Before schema 0006, such a slot started with `form`."""
    is_word = [change["op"] for change in edit.changes] == ["add_unit"] and "language" in edit.changes[0]
    return is_word and edit.slot.startswith((NEW_WORD, "form "))


def new_lemmas(draft: Sequence[Edit], language: str) -> list[str]:
    return [edit.changes[0]["text"] for edit in draft if is_new_word(edit) and edit.changes[0]["language"] == language]


def verdict(unit: UnitSummary, given: str) -> Edit:
    """`confirm`, `no-word` or `reinstate`, or `undo` to take one back."""
    identity = unit.model_dump(include={"kind", "language", "text", "homograph"})
    changes: dict[str, list[dict[str, Any]]] = {
        "confirm": [{"op": "add_unit", **identity}],
        "no-word": [{"op": "deprecate", "unit": unit.code}],
        "reinstate": [{"op": "reinstate", "unit": unit.code}],
        "undo": [],
    }
    if given not in changes:
        raise InputError("there is no such edit; use one of the page's buttons")
    return Edit(slot(unit, "verdict"), changes[given])


def verdict_in(unit: UnitSummary, draft: Sequence[Edit]) -> str:
    """In words; empty if the draft has none."""
    for change in (edit.changes[0] for edit in draft if edit.slot == slot(unit, "verdict")):
        return f"form of {change['into']['text']}" if is_filing(change, unit.language) else _VERDICTS[change["op"]]
    return ""


def merge(unit: UnitSummary, into: str | Mapping[str, Any], cell: str = "") -> Edit:
    """`into` is an id, or an identity, by which a word of the draft can be named too."""
    change = {"op": "merge", "unit": unit.code, "into": into}
    return Edit(slot(unit, "verdict"), [change | {"features": cell} if cell else change])


def is_filing(change: Mapping[str, Any], language: str) -> bool:
    """Whether a change files a word as a form of a lemma of this language, as `merge` writes that."""
    into = change.get("into")
    is_named = isinstance(into, dict) and into.get("language") == language and is_written_id(str(change["unit"]))
    return is_named and bool(change.get("features"))


def unit_id(change: Mapping[str, Any]) -> int:
    return parse_id(change["unit"])


def component(unit: UnitSummary, part: UnitSummary, *, belongs: bool) -> Edit:
    change = _link("add_link" if belongs else "withdraw_link", unit.code, part.code) | {"relation": "component"}
    return Edit(slot(unit, "part", part.code), [change])


def membership(unit: UnitSummary, concept: UnitSummary, member: UnitSummary, *, belongs: bool) -> Edit:
    """On the page of `unit`, a word joins or leaves a concept."""
    change = _link("add_link" if belongs else "withdraw_link", member.code, concept.code)
    return Edit(slot(unit, "sense", concept.code, member.code), [change])


def new_sense(unit: UnitSummary, other: UnitSummary) -> Edit:
    """Two words share a meaning that has no concept yet."""
    concept = {"op": "add_unit", "kind": "concept", "text": other.text if other.language == "en" else unit.text}
    links = (_link("add_link", member.code, _NEW_CONCEPT) for member in (unit, other))
    return Edit(slot(unit, "new sense", other.code), [concept, *links])


def reopened(plan: WritePlan, changes: Sequence[dict[str, Any]]) -> list[Edit]:
    """A proposal's changes, exactly and in order, as the edits that would have made them.

    A change that names another as `#N` stays in one edit with it, and so with all that lie between them.
    """
    firsts: list[int] = []
    for number, change in enumerate(changes):
        earliest = min([number, *referred_changes(change)])
        firsts = [first for first in firsts if first <= earliest] + [number] * (earliest == number)
    made = []
    for first, end in zip(firsts, [*firsts[1:], len(changes)], strict=True):
        places = {number: number - first for number in range(first, end)}
        own = _slot_of(plan, plan.steps[first], changes[first]) if end == first + 1 else ""
        made.append(Edit(own or f"changes {first}", [renumbered(change, places) for change in changes[first:end]]))
        if own == NEW_WORD:
            made[-1] = made[-1]._replace(slot=f"{NEW_WORD}{first}")
    return made


def _slot_of(plan: WritePlan, step: Step, change: Mapping[str, Any]) -> str:
    """Under which a unit's page would edit the same thing. Empty if there is none."""
    op, is_held = change["op"], step.unit is not None and step.unit.id >= 0
    if op == "add_unit" and not (is_held and len(step.stated) <= 1):
        return NEW_WORD
    if step.unit is None or not is_held:
        return ""
    code, cell = format_id(step.unit.id), change.get("features")
    cells = {fact.inflection for fact in step.stated if isinstance(fact, facts.StatedForm)}
    cells |= {inflection for unit, _, inflection in plan.withdrawn_forms if unit == step.unit.id}
    if op in ("add_form", "withdraw_form") and cell in cells:
        return f"{code} cell {cell}"
    own = {"add_gloss": change.get("field", "gloss"), "set_frequency": "zipf", "apply_paradigm": "paradigm"}
    return f"{code} {'verdict' if op in _VERDICTS else own.get(op, 'other')}"


def _link(op: str, member: str, concept: str) -> dict[str, Any]:
    return {"op": op, "unit": member, "relation": "concept", "target": concept}
