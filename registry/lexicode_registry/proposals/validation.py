"""Checking a proposal's changes in order, each against what the earlier ones would leave."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from lexicode.words.problems import Problem
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.proposals import links, reverting, schema, words
from lexicode_registry.proposals.changes import AddUnit, Change
from lexicode_registry.proposals.plan import MAX_FACTS, Step, WritePlan
from lexicode_registry.proposals.scope import Scope

_OPERATIONS: dict[str, Callable[[WritePlan, Any], None]] = {
    "add_unit": words.add_unit,
    "add_form": words.add_form,
    "add_gloss": words.add_gloss,
    "set_frequency": words.set_frequency,
    "apply_paradigm": words.apply_paradigm,
    "withdraw_form": words.withdraw_form,
    "add_link": links.add_link,
    "withdraw_link": links.withdraw_link,
    "deprecate": links.deprecate,
    "merge": links.merge,
    "split": links.split,
    "reinstate": links.reinstate,
    "revert": reverting.revert,
    "add_language": schema.add_language,
    "add_paradigm": schema.add_paradigm,
    "add_value": schema.add_value,
}


def validate(
    snapshot: Snapshot, changes: Sequence[Change], *, rechecking: bool = False, without: Collection[int] = ()
) -> WritePlan:
    """The changes numbered in `without` are passed over."""
    plan = WritePlan(Scope(snapshot), rechecking)
    plan.scope.expect(change.text for change in changes if isinstance(change, AddUnit))
    for number, change in enumerate(changes):
        plan.steps.append(Step())
        with plan.checking():
            if change.op == "revert" and len(changes) > 1:
                raise Problem("schema", "a revert is a proposal's only change; send the others separately")
            if number not in without:
                _OPERATIONS[change.op](plan, change)
        if plan.size > MAX_FACTS:
            with plan.checking():
                raise Problem("too-many", f"a proposal may add {MAX_FACTS:,} facts; send the rest in another")
            break
    return plan
