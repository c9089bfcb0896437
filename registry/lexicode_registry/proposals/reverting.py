"""Undoing an accepted proposal. Accepting one records the rows that it changed, and a revert puts those rows back.

An id is never taken back, so a unit that the proposal added is deprecated. Languages, sources and modifier values stay.
"""

import json
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, Table, delete, insert, select, update

from lexicode.formats.ids import format_id
from lexicode.words.problems import Problem
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.browse.views import Difference
from lexicode_registry.catalogue import facts
from lexicode_registry.people.models import Proposal
from lexicode_registry.proposals import changes
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.proposals.queue import ProposalView
from lexicode_registry.proposals.scope import Scope
from lexicode_registry.store.models import OPEN, Model

Row = dict[str, int | str]
# By a table's name and a row's key.
Rows = dict[tuple[str, str], Row]

_UNITS = "ANY(%(units)s::integer[])"
_WATCHED = {
    "units": f"id = {_UNITS}",
    **dict.fromkeys(("forms", "notes", "identifiers"), f"unit = {_UNITS}"),
    "links": f"(unit = {_UNITS} OR target = ANY(%(concepts)s::integer[]) AND relation = 'concept')",
    "paradigm_rules": "paradigm = ANY(%(paradigms)s::text[])",
}


def watched_rows(plan: WritePlan) -> Rows:
    """All that accepting a plan may change, as it is now."""
    stated = [fact for step in plan.steps for fact in step.stated]
    paradigms = {fact.paradigm for fact in stated if isinstance(fact, facts.Rule)}
    paradigms |= {str(row["paradigm"]) for item in plan.restored for row in _sides(item) if "paradigm" in row}
    concepts = [f.concept for f in stated if isinstance(f, facts.StatedSense) and f.rank and isinstance(f.concept, int)]
    return _rows(plan.scope.snapshot, plan.scope.unit_ids(), concepts, list(paradigms))


def differences(before: Rows, after: Rows) -> list[Difference]:
    changed = (key for key in sorted(before | after) if before.get(key) != after.get(key))
    return [Difference.of(key[0], before.get(key), after.get(key)) for key in changed]


def units_of(effect: list[Difference]) -> list[int]:
    return sorted({int(row[name]) for item in effect for row in _sides(item) for name in ("id", "unit") if name in row})


def revert(plan: WritePlan, change: changes.Revert) -> None:
    snapshot = plan.scope.snapshot
    with plan.at("proposal"):
        accepted = select(Proposal.effect).filter_by(id=change.proposal, status="accepted")
        if (recorded := snapshot.connection.scalar(accepted)) is None:
            raise Problem("unknown-proposal", f"no effect of proposal {change.proposal} is recorded; check its number")
        effect = [Difference(**item) for item in recorded]
        paradigms = [str(row["paradigm"]) for item in effect for row in _sides(item) if "paradigm" in row]
        held = _rows(snapshot, units_of(effect), [], paradigms)
        for item in effect:
            row = _sides(item)[0]
            now = held.get(_key(item.table, row))
            if (wanted := _undone(plan, item, now)) != now:
                plan.restored.append(Difference.of(item.table, now, wanted))
        if not plan.restored:
            raise Problem("unknown-proposal", f"nothing that proposal {change.proposal} did is left to undo")
    for unit in units_of(plan.restored):
        plan.scope.node(unit)


def _undone(plan: WritePlan, item: Difference, now: Row | None) -> Row | None:
    """A row without what the proposal did to it. What others have done to its other columns stays."""
    old, new = item.old, item.new
    if item.table == "units" and not old and now:
        return now | {"status": "deprecated"}
    if now in (old, new):
        return old
    if old and new and now:
        altered = {name: value for name, value in old.items() if value != new[name]}
        if all(now[name] in (old[name], new[name]) for name in altered):
            return now | altered
    row = _sides(item)[0]
    what = row.get("paradigm") or plan.scope.node(int(row.get("unit") or row["id"]))
    raise Problem("overtaken", f"{what} has been changed in the same place since; revert the later proposal first")


def restore(connection: Connection, restored: list[Difference]) -> None:
    # What goes makes room for what comes back.
    for item in sorted(restored, key=lambda item: item.new is not None):
        table = _table(item.table)
        if item.old is None:
            connection.execute(insert(table).values(item.new or {}))
            continue
        key = [table.c.until == OPEN, *(table.c[name] == item.old[name] for name in _key_columns(item.table))]
        connection.execute((update(table).values(item.new) if item.new else delete(table)).where(*key))


def reversal(snapshot: Snapshot, held: ProposalView) -> list[dict[str, Any]]:
    """The changes that undo an accepted proposal."""
    if snapshot.connection.scalar(select(Proposal.effect).filter_by(id=held.id)) is not None:
        return [{"op": "revert", "proposal": held.id}]
    parsed = changes.Changes.model_validate({"changes": held.changes}).changes
    return [undoing for number in reversed(range(len(parsed))) for undoing in _opposite(snapshot, held, parsed, number)]


def _opposite(snapshot: Snapshot, held: ProposalView, parsed: list[changes.Change], number: int) -> Iterator[Any]:
    """Proposals that were accepted before schema 0006 have no recorded rows, so each change gets its opposite."""
    change, scope = parsed[number], Scope(snapshot)
    if (unit := held.units[number]) is None:
        return
    code, node = format_id(unit), scope.node(unit)
    scope.by_change = {place: scope.node(made) for place, made in enumerate(held.units) if made is not None}
    overwritten = held.replaced[number] if held.replaced else {}
    given: list[changes.NewForm] = []
    match change:
        case changes.AddUnit():
            yield {"op": "deprecate", "unit": code}
            if any((found.code, found.change) == ("provisional", number) for found in held.warnings):
                yield {"op": "reinstate", "unit": code, "status": "provisional"}
        case changes.AddForm():
            given = [change]
        case changes.ApplyParadigm():
            given = scope.inflect(node.key.language, change.paradigm, node.key.text)
        case changes.WithdrawForm():
            gone = {row.inflection for row in scope.every_form(node) if row.text == change.text and row.until != OPEN}
            for cell in sorted(gone) if change.features is None else [change.features]:
                yield {"op": "add_form", "unit": code, "text": change.text, "features": cell}
        case changes.AddGloss():
            yield {"op": "add_gloss", "unit": code, "field": change.field, "text": overwritten.get(change.field, "")}
        case changes.SetFrequency():
            yield {"op": "set_frequency", "unit": code, "zipf": float(overwritten.get("zipf", 0))}
        case changes.AddLink() | changes.WithdrawLink():
            op = "withdraw_link" if isinstance(change, changes.AddLink) else "add_link"
            yield {"op": op, "unit": code, "relation": change.relation, "target": scope.resolve(change.target).id}
        case changes.Deprecate() | changes.Split() | changes.MergeUnits():
            yield {"op": "reinstate", "unit": code}
            if isinstance(change, changes.MergeUnits):
                yield from _unmerged(scope, held, unit, scope.resolve(change.into).id)
    for form in given:
        yield {"op": "withdraw_form", "unit": code, "text": form.text, "features": form.features}


def _unmerged(scope: Scope, held: ProposalView, merged: int, heir: int) -> Iterator[dict[str, Any]]:
    """What the heir has from the merged word is what both have, under the proposal's source."""
    source = getattr(held.source, "name", held.source) or f"contributor:{held.author}"
    node = scope.node(merged)
    spellings, senses = [(node.key.text, ""), *scope.forms(node)], scope.links(node, "concept")
    for (table, _), row in _rows(scope.snapshot, [heir], [], []).items():
        if table == "forms" and row["source"] == source and (row["text"], row["inflection"]) in spellings:
            yield {"op": "withdraw_form", "unit": heir, "text": row["text"], "features": row["inflection"]}
        elif table == "links" and row["source"] == source and row["target"] in senses:
            yield {"op": "withdraw_link", "unit": heir, "relation": "concept", "target": row["target"]}


def _rows(snapshot: Snapshot, units: list[int], concepts: list[int], paradigms: list[str]) -> Rows:
    found = {}
    for table, condition in _WATCHED.items():
        query = f"SELECT to_jsonb(t) - 'since' - 'until' - 'key' AS r FROM {table} t WHERE {condition} AND {holds('t')}"
        for (row,) in snapshot.rows(query, prepare=False, units=units, concepts=concepts, paradigms=paradigms):
            found[_key(table, row)] = row
    return found


def _table(name: str) -> Table:
    return Model.metadata.tables[name]


def _key_columns(table: str) -> list[str]:
    return [column.name for column in _table(table).primary_key if column.name != "until"]


def _key(table: str, row: Row) -> tuple[str, str]:
    return table, json.dumps([row[name] for name in _key_columns(table)])


def _sides(item: Difference) -> list[Row]:
    return [row for row in (item.old, item.new) if row]
