"""What a proposal's changes do to units that others may care about: what they claim, and what they replace."""

from collections.abc import Sequence

from lexicode_registry.browse.snapshot import holds
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals.changes import AddLanguage, AddUnit, Change
from lexicode_registry.proposals.plan import Plan

# What a change replaces: the text of a note by its field, and the frequency as `zipf`.
Replaced = dict[str, str]

# A claim is a word and a sign for a part of it. The signs have no letters, since the queue's search reads claims.
_ITSELF, _FORMS, _NOTES, _FREQUENCY, _LINKS = _WHOLE = '=+"%>'
_CLAIMED = {
    "add_unit": _ITSELF,
    "add_form": _FORMS,
    "apply_paradigm": _FORMS,
    "withdraw_form": _FORMS,
    "add_gloss": _NOTES,
    "set_frequency": _FREQUENCY,
    "add_link": _LINKS,
    "withdraw_link": _LINKS,
}


def claims(plan: Plan, changes: Sequence[Change]) -> list[str]:
    """Two proposals that share a claim change the same part of the same word. Retiring a word claims all of it."""
    claimed = {f"{_ITSELF} {change.tag}" for change in changes if isinstance(change, AddLanguage)}
    for step, change in zip(plan.steps, changes, strict=False):
        if step.unit and step.unit.key.kind != "concept":
            key = step.unit.key
            word = f"{key.text} {key.language} {key.homograph}"
        elif step.unit and not isinstance(change, AddUnit):
            word = str(step.unit.id)
        else:
            continue
        claimed.update(f"{sign} {word}" for sign in _CLAIMED.get(change.op, _WHOLE))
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
