"""What a proposal's changes do to units that others may care about: what they claim, and what they replace."""

from collections.abc import Sequence

from lexicode_registry.browse.snapshot import holds
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals.changes import AddLanguage, Change
from lexicode_registry.proposals.plan import Plan

# What a change replaces: the text of a note by its field, and the frequency as `zipf`.
Replaced = dict[str, str]

# The parts of a word that each kind of change claims. Any other retires the word, and so claims all of them.
_CLAIMED = {
    "add_unit": ["identity"],
    "add_form": ["forms"],
    "apply_paradigm": ["forms"],
    "withdraw_form": ["forms"],
    "add_gloss": ["notes"],
    "set_frequency": ["frequency"],
    "add_link": ["links"],
    "withdraw_link": ["links"],
}
_WHOLE = {part for parts in _CLAIMED.values() for part in parts}


def claims(plan: Plan, changes: Sequence[Change]) -> list[str]:
    """Such as `forms en 1:bus`. Two proposals that share a claim change the same part of the same word."""
    claimed = {f"language:{change.tag}" for change in changes if isinstance(change, AddLanguage)}
    for step, change in zip(plan.steps, changes, strict=False):
        if step.unit is None or (step.unit.key.kind == "concept" and step.unit.id < 0):
            continue
        key = step.unit.key
        # Concepts share labels, and only their ids tell them apart.
        number = step.unit.id if key.kind == "concept" else key.homograph
        claimed.update(f"{part} {key.language} {number}:{key.text}" for part in _CLAIMED.get(change.op, _WHOLE))
    return sorted(claimed)


def replaced(plan: Plan) -> list[Replaced]:
    """For each change, the notes and the frequency of the catalogue's that it would overwrite."""
    query = f"""SELECT unit, field, text FROM notes n WHERE unit = ANY(%(ids)s::integer[]) AND {holds("n")}
        UNION ALL SELECT id, 'zipf', round(zipf / 10.0, 1)::text FROM units u
        WHERE id = ANY(%(ids)s::integer[]) AND zipf > 0 AND {holds("u")}"""
    known = [step.unit.id for step in plan.steps if step.unit and step.unit.id >= 0]
    held = {(unit, field): text for unit, field, text in plan.scope.snapshot.rows(query, ids=known)}
    found: list[Replaced] = []
    for step in plan.steps:
        fields = [fact.field for fact in step.stated if isinstance(fact, facts.Note)]
        fields += ["zipf" for fact in step.stated if isinstance(fact, facts.Unit) and fact.zipf is not None]
        found.append(
            {field: held[step.unit.id, field] for field in fields if step.unit and (step.unit.id, field) in held}
        )
    return found
