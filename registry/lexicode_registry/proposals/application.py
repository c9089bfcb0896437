"""Writing an accepted proposal into the catalogue, in the caller's transaction and under the catalogue's lock."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import delete, exists, tuple_, update

from lexicode.formats import records
from lexicode.words.problems import Problem, quoted
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.browse.views import Difference
from lexicode_registry.catalogue import facts, writer
from lexicode_registry.catalogue.spelling import prose
from lexicode_registry.proposals import reverting
from lexicode_registry.proposals.changes import NewSource
from lexicode_registry.proposals.plan import WritePlan
from lexicode_registry.store.models import FORMS, LINKS, NOTES, UNITS, in_epoch, sources

_CONTRIBUTION_LICENCE = "CC0-1.0"
_CONTRIBUTOR = "contributor:"


def credited(snapshot: Snapshot, author: str, named: str | NewSource | None) -> records.Source:
    """The source of a proposal's facts. One that the registry has is never changed."""
    wanted = None
    if isinstance(named, NewSource):
        if named.name.startswith(_CONTRIBUTOR):
            raise Problem("bad-source", f"a name that starts with {_CONTRIBUTOR!r} is an author's own; choose another")
        wanted = records.Source(prose(named.name), prose(named.license), named.method, named.credit, named.url)
    elif named is None:
        wanted = records.Source(prose(_CONTRIBUTOR + author), _CONTRIBUTION_LICENCE, "contributor", author, "")
    name = wanted.name if wanted else str(named)
    held = next(iter(sources(snapshot.connection, name=name)), None)
    if held and wanted and held.license != wanted.license:
        raise Problem("bad-source", f"{quoted(name)} has the licence {held.license}; give that, or another name")
    if found := held or wanted:
        return found
    raise Problem("unknown-source", f"there is no source {quoted(name)}; give its name, license and credit")


class Outcome(NamedTuple):
    units: list[int | None]  # of each change
    effect: list[Difference]  # the rows that came, went or changed


def apply(plan: WritePlan, source: records.Source, number: int) -> Outcome:
    shadowed = list(_ranked_first(plan))
    before = reverting.watched_rows(plan)
    units = _write(plan, source, number, shadowed)
    return Outcome(units, reverting.differences(before, reverting.watched_rows(plan)))


def _write(plan: WritePlan, source: records.Source, number: int, shadowed: list[facts.Fact]) -> list[int | None]:
    connection = plan.scope.snapshot.connection
    stated = _overruled([fact for step in plan.steps for fact in step.stated])
    cleared = [(fact.unit, fact.field) for fact in stated if isinstance(fact, facts.StatedNote) and not fact.text]
    stated = [fact for fact in stated if not isinstance(fact, facts.StatedNote) or fact.text]
    for table, key, wrong in (
        (FORMS, tuple_(FORMS.c.unit, FORMS.c.text, FORMS.c.inflection), plan.withdrawn_forms),
        (LINKS, tuple_(LINKS.c.unit, LINKS.c.relation, LINKS.c.target), plan.withdrawn_links),
        (NOTES, tuple_(NOTES.c.unit, NOTES.c.field), [note for note in cleared if isinstance(note[0], int)]),
    ):
        for row in wrong:
            connection.execute(delete(table).where(key == row, in_epoch(table)))
    for unit, status in plan.statuses.items():
        connection.execute(update(UNITS).where(UNITS.c.id == unit, in_epoch(UNITS)).values(status=status))
    reverting.restore(connection, plan.restored)
    _make_room(plan)

    def write(stated: Iterable[facts.Fact]) -> range:
        # The plan has vetted each spelling, and has taken off any [sic].
        return writer.write(connection, stated, source.name, replace=True, strict=True, keep_figures=True).minted

    # Deprecations come last, since nothing may be said of a deprecated unit.
    deprecations = [fact for fact in stated if isinstance(fact, facts.Deprecation)]
    components = [
        facts.Components(node.reference, [plan.scope.node(part).reference for part in node.links["component"]])
        for node in plan.rebuilt.values()
    ]
    others = [fact for fact in stated if not isinstance(fact, facts.Deprecation)]
    marks = () if source.method == "contributor" else _marked(plan, number)
    minted = write([source, *others, *components, *shadowed, *marks])
    if deprecations:
        write(deprecations)
    given = dict(zip((node.id for node in plan.scope.added), minted, strict=True))
    for unit in minted:
        plan.scope.node(unit)
    return [given.get(step.unit.id, step.unit.id) if step.unit else None for step in plan.steps]


def _marked(plan: WritePlan, number: int) -> Iterator[facts.StatedIdentifier]:
    """A compiler gives accepted words their tokens, but knows them only by their source or by this mark."""
    for place, step in enumerate(plan.steps):
        spelled = any(isinstance(fact, facts.StatedForm) for fact in step.stated)
        if step.unit and step.unit.key.kind != "concept" and (spelled or place in plan.scope.by_change):
            yield facts.StatedIdentifier(step.unit.reference, records.PROPOSAL, str(number))


def _overruled(stated: list[facts.Fact]) -> list[facts.Fact]:
    """In a proposal the last word on a frequency or a note counts, where the writer would take the first."""
    bands = {fact.unit: fact.zipf for fact in stated if isinstance(fact, facts.StatedUnit) and fact.zipf is not None}
    notes = {(fact.unit, fact.field): fact for fact in stated if isinstance(fact, facts.StatedNote)}

    def last(fact: facts.Fact) -> facts.Fact:
        if isinstance(fact, facts.StatedUnit):
            return fact._replace(zipf=bands.get(fact.unit))
        return notes[fact.unit, fact.field] if isinstance(fact, facts.StatedNote) else fact

    return list(map(last, stated))


def _make_room(plan: WritePlan) -> None:
    """Those at or after the rank of a concept's new member move down, within its language."""
    for step in plan.steps:
        for fact in step.stated:
            if step.unit and isinstance(fact, facts.StatedSense) and fact.rank and isinstance(fact.concept, int):
                alike = exists().where(UNITS.c.id == LINKS.c.unit, UNITS.c.language == step.unit.key.language)
                later = (
                    LINKS.c.target == fact.concept,
                    LINKS.c.relation == "concept",
                    LINKS.c.position >= fact.rank,
                    alike,
                )
                moved = update(LINKS).where(in_epoch(LINKS), *later).values(position=LINKS.c.position + 1)
                plan.scope.snapshot.connection.execute(moved)


def _ranked_first(plan: WritePlan) -> Iterator[facts.Fact]:
    """A frequency list may have made a new form's spelling a provisional word, which an encoder would take instead.

    The form gets that word's frequency, and goes before it.
    """
    forms = [
        (step.unit, fact)
        for step in plan.steps
        for fact in step.stated
        if step.unit and isinstance(fact, facts.StatedForm)
    ]
    for (node, form), readings in zip(
        forms, look_up(plan.scope.snapshot, [form.text for _, form in forms]), strict=True
    ):
        for other in readings:
            shadows = (other.language, other.text) == (node.key.language, form.text) and other.id != node.id
            if shadows and plan.scope.node(other.id).status == "provisional":
                yield facts.StatedUnit(other.id, "provisional", rank=1)
                yield form._replace(zipf=round(10 * other.zipf))
