"""What a proposal's changes do to units that others may care about: what they claim, and what they replace."""

from collections.abc import Collection, Iterator, Sequence

from lexicode.words.problems import quoted
from lexicode_registry.browse.snapshot import holds
from lexicode_registry.catalogue import facts
from lexicode_registry.proposals.changes import AddLanguage, AddUnit, Change, Deprecate, MergeUnits
from lexicode_registry.proposals.plan import Step, WritePlan
from lexicode_registry.proposals.reverting import units_of
from lexicode_registry.proposals.scope import Node
from lexicode_registry.support.refusals import Finding

# What a change replaces: the text of a note by its field, and the frequency as `zipf`.
Replaced = dict[str, str]

# The parts of a word that each kind of change claims. Any other changes its status, and so claims all of them.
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
_VERDICT = "verdict="


def claims(plan: WritePlan, changes: Sequence[Change]) -> list[str]:
    """Such as `forms en 1:bus`. Two proposals that share a claim change the same part of the same word."""
    claimed = {f"language:{change.tag}" for change in changes if isinstance(change, AddLanguage)}
    claimed.update(f"{part} {_named(plan.scope.node(unit))}" for unit in units_of(plan.restored) for part in _WHOLE)
    for step, change in zip(plan.steps, changes, strict=False):
        if step.unit is None or (step.unit.key.kind == "concept" and step.unit.id < 0):
            continue
        word, heirs = _named(step.unit), step.unit.links.get("successor", [])
        claimed.update(f"{part} {word}" for part in _CLAIMED.get(change.op, _WHOLE))
        if isinstance(change, MergeUnits | Deprecate) or (isinstance(change, AddUnit) and change.is_bare):
            claimed.add(f"{_VERDICT}{change.op}{''.join(f',{heir}' for heir in heirs)} {word}")
        # Opposite merges retire different words, and meet only in this claim, which is filed under the lower id.
        for heir in heirs if isinstance(change, MergeUnits) else ():
            first, second = sorted((step.unit.id, heir))
            claimed.add(f"merge={second} {_named(plan.scope.node(first))}" if heir == first else f"merge={heir} {word}")
    return sorted(claimed)


def word_claims(language: str, homograph: int, text: str) -> list[str]:
    """Those of which a proposal has one if it changes this word."""
    return [f"{part} {language} {homograph}:{text}" for part in sorted(_WHOLE)]


def disagree(one: Collection[str], other: Collection[str]) -> bool:
    """Whether two proposals' claims conflict. To give the same verdict on a word is to agree."""
    shared = [claim.partition(" ") for claim in set(one) & set(other)]
    agreed = {word for part, _, word in shared if part.startswith(_VERDICT)}
    is_same_merge = any(part.startswith(f"{_VERDICT}merge") for part, _, _ in shared)
    return any(word not in agreed and not (is_same_merge and part.startswith("merge=")) for part, _, word in shared)


def _named(node: Node) -> str:
    # Concepts share labels, and only their ids tell them apart.
    return f"{node.key.language} {node.id if node.key.kind == 'concept' else node.key.homograph}:{node.key.text}"


def replaced(plan: WritePlan) -> list[Replaced]:
    """For each change, the notes and the frequency of the catalogue's that it would overwrite."""
    query = f"""SELECT unit, field, text FROM notes n WHERE unit = ANY(%(ids)s::integer[]) AND {holds("n")}
        UNION ALL SELECT id, 'zipf', round(zipf / 10.0, 1)::text FROM units u
        WHERE id = ANY(%(ids)s::integer[]) AND zipf > 0 AND {holds("u")}"""
    known = [step.unit.id for step in plan.steps if step.unit and step.unit.id >= 0]
    held = {(unit, field): text for unit, field, text in plan.scope.snapshot.rows(query, ids=known)}
    return [
        {field: held[step.unit.id, field] for field in _written(step) if step.unit and (step.unit.id, field) in held}
        for step in plan.steps
    ]


def overtaken(plan: WritePlan, seen: Sequence[Replaced]) -> Iterator[Finding]:
    """The changes that would overwrite something other than their author saw, which was `seen`."""
    for number, (step, then, now) in enumerate(zip(plan.steps, seen, replaced(plan), strict=False)):
        for field, wanted in _written(step).items():
            if (held := now.get(field, "")) not in (then.get(field, ""), wanted):
                name = {"gloss": "meaning", "zipf": "frequency"}.get(field, field)
                message = (
                    f"another proposal has since made the {name} of {step.unit} {quoted(held) if held else 'empty'}; "
                    "amend this one to overwrite that, or leave the line out"
                )
                yield Finding(code="overtaken", pointer=f"/changes/{number}", change=number, message=message)


def _written(step: Step) -> Replaced:
    notes = {fact.field: fact.text for fact in step.stated if isinstance(fact, facts.StatedNote)}
    bands = [fact.zipf for fact in step.stated if isinstance(fact, facts.StatedUnit) and fact.zipf is not None]
    return notes | ({"zipf": f"{bands[-1] / 10:.1f}"} if bands else {})
