"""Changes to the links between units, deprecation included."""

from collections.abc import Sequence
from contextlib import suppress

from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.rows import DEPRECABLE, SPELLED, WRITTEN
from lexicode_registry.proposals import changes
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.proposals.scope import Node
from lexicode_registry.store.models import OPEN

Reference = int | str | changes.Identity

# The kinds that a relation may join.
_ENDS = {"component": (SPELLED, WRITTEN), "concept": (WRITTEN, ("concept",)), "class": (("class",), WRITTEN)}


def usable(plan: WritePlan, node: Node, kinds: Sequence[str] = ()) -> Node:
    if node.status == "deprecated":
        successors = " or ".join(str(plan.scope.node(other)) for other in plan.scope.links(node, "successor"))
        raise Problem(
            "deprecated", f"{node} is deprecated; " + (f"use {successors}" if successors else "reinstate it first")
        )
    if kinds and node.key.kind not in kinds:
        raise Problem("bad-kind", f"{node} is a {node.key.kind}; name a {' or '.join(kinds)}")
    return node


def subject(plan: WritePlan, reference: Reference, kinds: Sequence[str] = (), *, withdrawing: bool = False) -> Node:
    """The unit that a change is about. Facts can be withdrawn even from a deprecated one."""
    with plan.at("unit"):
        plan.steps[-1].unit = node = plan.scope.resolve(reference)
        return node if withdrawing else usable(plan, node, kinds)


def link(plan: WritePlan, node: Node, relation: str, target: Node, rank: int | None = None) -> None:
    usable(plan, node, _ENDS[relation][0])
    usable(plan, target, _ENDS[relation][1])
    held = plan.scope.links(node, relation)
    if relation == "component":
        if plan.scope.reaches(target, relation, node):
            raise Problem("cycle", f"{node} would be a component of itself, through {target}; name another part")
        if len(held) >= changes.MAX_PARTS:
            raise Problem("too-many", f"{node} has {changes.MAX_PARTS} components, the limit; join some of them")
        if target.id in held and held.count(target.id) >= node.key.text.lower().count(
            target.key.text.lower().strip("-")
        ):
            raise Problem("duplicate-link", f"{target} is already a component of {node}; leave it out")
        for part in held:
            usable(plan, plan.scope.node(part))
        plan.rebuilt[node.id] = node
    elif target.id in held:
        raise Problem("duplicate-link", f"{node} is already linked to {target}; leave the link out")
    elif relation == "concept":
        plan.state(facts.StatedSense(node.reference, target.reference, rank))
    else:
        plan.state(facts.Member(node.reference, target.reference))
    held.append(target.id)


def add_link(plan: WritePlan, change: changes.AddLink) -> None:
    node = subject(plan, change.unit, _ENDS[change.relation][0])
    with plan.at("target"):
        link(plan, node, change.relation, plan.scope.resolve(change.target), change.rank)


def withdraw_link(plan: WritePlan, change: changes.WithdrawLink) -> None:
    node = subject(plan, change.unit, withdrawing=True)
    with plan.at("target"):
        target, held = plan.scope.resolve(change.target), plan.scope.links(node, change.relation)
        if target.id not in held or target.id not in plan.scope.filed_links(node, change.relation):
            raise Problem(
                "unknown-link", f"the registry has no {change.relation} link from {node} to {target}; check both"
            )
    held[:] = [other for other in held if other != target.id]
    plan.withdrawn_links.append((node.id, change.relation, target.id))
    if change.relation == "component" and all(plan.scope.node(other).status != "deprecated" for other in held):
        plan.rebuilt[node.id] = node


def deprecate(plan: WritePlan, change: changes.Deprecate) -> None:
    if _is_retired(plan, change.unit, change.successors):
        plan.agree(subject(plan, change.unit, withdrawing=True), "deprecated")
    else:
        _retire_for(plan, change.unit, "successors", change.successors)


def reinstate(plan: WritePlan, change: changes.Reinstate) -> None:
    node = subject(plan, change.unit, withdrawing=True)
    if node.status != "deprecated":
        raise Problem("duplicate-unit", f"{node} is not deprecated; leave the change out")
    # A deprecation earlier in this proposal is taken back.
    for step in plan.steps:
        step.stated = [fact for fact in step.stated if not (isinstance(fact, facts.Deprecation) and step.unit is node)]
    bring_back(plan, node, change.status)


def bring_back(plan: WritePlan, node: Node, status: str | None) -> None:
    earlier = (row.status for row in plan.scope.versions(node) if row.status != "deprecated")
    plan.statuses[node.id] = node.status = status or next(earlier, "active")
    plan.withdrawn_links += [(node.id, "successor", heir) for heir in plan.scope.filed_links(node, "successor")]
    node.links["successor"] = []


def _is_retired(plan: WritePlan, reference: Reference, successors: Sequence[Reference]) -> bool:
    """Whether someone else has done just this since the change was written."""
    with suppress(Problem):
        node = plan.scope.resolve(reference)
        if plan.rechecking and node.status == "deprecated" and node.id not in plan.retired:
            return plan.scope.links(node, "successor") == [plan.scope.resolve(heir).id for heir in successors]
    return False


def split(plan: WritePlan, change: changes.Split) -> None:
    _retire_for(plan, change.unit, "into", change.into)


def merge(plan: WritePlan, change: changes.MergeUnits) -> None:
    if _is_retired(plan, change.unit, [change.into]):
        node = subject(plan, change.unit, withdrawing=True)
        if change.features:
            _move_spellings(plan, node, usable(plan, plan.scope.resolve(change.into)), change.features)
        if not plan.steps[-1].stated:
            plan.agree(node, "merged")
        return
    node, scope = subject(plan, change.unit, DEPRECABLE), plan.scope
    with plan.at("into"):
        heir = _successor(plan, node, change.into)

    def inherit(member: Node, relation: str, target: Node) -> None:
        if "deprecated" not in (member.status, target.status) and target.id not in scope.links(member, relation):
            link(plan, member, relation, target)

    for relation in ("concept", "class"):
        for target in scope.links(node, relation):
            inherit(heir, relation, scope.node(target))
    for member in scope.members(node):
        inherit(member, "concept", heir)
    if node.key.kind in SPELLED and heir.key.kind in SPELLED and node.key.language == heir.key.language:
        _move_spellings(plan, node, heir, change.features or "")
    elif change.features:
        with plan.at("features"):
            raise Problem(
                "bad-kind", f"{node} can be a form only of a word in its own language; leave the features out"
            )
    _retire(plan, node, [heir])


def _move_spellings(plan: WritePlan, node: Node, heir: Node, features: str) -> None:
    """Each keeps its frequency and rank, and a form its source. The headword goes into the cell `features`."""
    scope, held = plan.scope, plan.scope.forms(heir)
    with plan.at("features"):
        cell = scope.inventory.inflection(features)
    rows = {(row.text, row.inflection): row for row in scope.every_form(node) if row.until == OPEN}
    moving = [
        facts.StatedForm(heir.reference, cell, node.key.text, row.zipf, row.rank) for row in scope.versions(node)[:1]
    ]
    for text, inflection in scope.forms(node):
        # Once the headword is said to be a form, what it was as a headword no longer holds.
        if not (cell and text == node.key.text):
            details = (row.zipf, row.rank, row.source) if (row := rows.get((text, inflection))) else ()
            moving.append(facts.StatedForm(heir.reference, inflection, text, *details))
    unrated = {(row.text, row.inflection) for row in scope.every_form(heir) if row.until == OPEN and not row.zipf}
    for form in moving:
        spelled = form.text, form.inflection
        if spelled != (heir.key.text, "") and (spelled not in held or (spelled in unrated and form.zipf)):
            held += [spelled] * (spelled not in held)
            plan.state(form)


def _retire_for(plan: WritePlan, reference: Reference, member: str, successors: Sequence[Reference]) -> None:
    node = subject(plan, reference, DEPRECABLE)
    heirs: list[Node] = []
    for place, successor in enumerate(successors):
        with plan.at(member, place):
            if (heir := _successor(plan, node, successor)) in heirs:
                raise Problem("duplicate-link", f"{heir} is named twice; name each successor once")
            heirs.append(heir)
    _retire(plan, node, heirs)


def _successor(plan: WritePlan, node: Node, reference: Reference) -> Node:
    heir = plan.scope.resolve(reference)
    if plan.scope.reaches(heir, "successor", node):
        raise Problem("cycle", f"{node} would be its own successor; name another unit")
    return usable(plan, heir, (node.key.kind,) if node.key.kind in ("concept", "class") else WRITTEN)


def _retire(plan: WritePlan, node: Node, heirs: Sequence[Node]) -> None:
    if node.id < 0:
        raise Problem("bad-kind", f"{node} is added by this proposal; leave it out instead")
    plan.retired.add(node.id)
    node.status, node.links["successor"] = "deprecated", [heir.id for heir in heirs]
    plan.state(facts.Deprecation(node.reference, [heir.reference for heir in heirs]))
