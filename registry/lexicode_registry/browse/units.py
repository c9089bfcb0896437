"""Everything about one unit."""

from collections import Counter
from typing import Any

from lexicode.formats import ids
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, holds, summary
from lexicode_registry.browse.views import (
    Equivalent,
    Event,
    FormView,
    IdentifierView,
    Related,
    SourceView,
    UnitDetail,
    UnitSummary,
)
from lexicode_registry.support.refusals import RefusalError

_MAX_PART_OF = 100

_IS_GUESS = f"source IN (SELECT name FROM sources s WHERE method = 'guess' AND {holds('s')})"

_LINKS = f"""
SELECT true AS outward, relation, position, target AS other, source FROM links l WHERE unit = %(id)s AND {holds("l")}
UNION ALL SELECT false, relation, position, unit, source FROM links l
    WHERE target = %(id)s AND relation IN ('class', 'successor') AND {holds("l")}
UNION ALL (SELECT false, relation, position, unit, source FROM links l
    WHERE target = %(id)s AND relation = 'component' AND {holds("l")} ORDER BY unit LIMIT {_MAX_PART_OF})
ORDER BY position, other
"""

_EQUIVALENTS = f"""
SELECT {SUMMARY}, c.concept, m.position, m.{_IS_GUESS} AS guessed
FROM (SELECT target AS concept, position FROM links l WHERE unit = %(id)s AND relation = 'concept' AND {holds("l")}
      UNION SELECT %(id)s::integer, 0) c
JOIN links m ON m.target = c.concept AND m.relation = 'concept' AND m.unit <> %(id)s AND {holds("m")}
JOIN units u ON u.id = m.unit AND u.status <> 'deprecated' AND {holds("u")}
ORDER BY c.position, c.concept, u.language, m.position, u.id
"""

_VERSIONS = """
SELECT 'unit' AS what, '' AS key, status AS value, since, until FROM units WHERE id = %(id)s
UNION ALL SELECT 'form', inflection || ' ' || variant, text, since, until FROM forms WHERE unit = %(id)s
UNION ALL SELECT relation || ' link', target::text, position::text, since, until FROM links WHERE unit = %(id)s
UNION ALL SELECT field || ' note', '', text, since, until FROM notes WHERE unit = %(id)s
"""


def find_unit(snapshot: Snapshot, written: str) -> UnitSummary:
    unit_id = ids.parse_id(written)
    if found := snapshot.units([unit_id]).get(unit_id):
        return found
    message = f"there is no unit {ids.format_id(unit_id)} here; check the id, the release and the registry"
    raise RefusalError(404, "unknown-unit", message)


def equivalents(snapshot: Snapshot, unit: UnitSummary, language: str | None = None) -> list[Equivalent]:
    """The other members of a unit's concepts, or the members of a concept. Deprecated ones are left out."""
    rows = snapshot.rows(_EQUIVALENTS, id=unit.id)
    wanted = (row for row in rows if language in (None, row.language))
    return [Equivalent(**summary(row), concept=row.concept, rank=row.position, guessed=row.guessed) for row in wanted]


def _guessing(snapshot: Snapshot) -> set[str]:
    return {row.name for row in snapshot.rows(f"SELECT name FROM sources s WHERE method = 'guess' AND {holds('s')}")}


def describe(snapshot: Snapshot, unit: UnitSummary) -> UnitDetail:
    links = snapshot.rows(_LINKS, id=unit.id)
    others, guessing = snapshot.units(link.other for link in links), _guessing(snapshot)

    def related(relation: str, *, outward: bool) -> list[Related]:
        chosen = (link for link in links if (link.relation, link.outward) == (relation, outward))
        return [
            Related(
                **dict(others[link.other]), position=link.position, source=link.source, guessed=link.source in guessing
            )
            for link in chosen
        ]

    own = snapshot.rows(f"SELECT source FROM units u WHERE id = %(id)s AND {holds('u')}", id=unit.id)
    spelled = [
        FormView(**row._asdict() | {"zipf": row.zipf / 10}, features=row.inflection, guessed=row.source in guessing)
        for row in _facts(snapshot, "forms", unit.id, "inflection, variant")
    ]
    notes = _facts(snapshot, "notes", unit.id, "field")
    identifiers = _facts(snapshot, "identifiers", unit.id, "scheme, value")
    sources = snapshot.rows(
        f"SELECT * FROM sources s WHERE name = ANY(%(names)s::text[]) AND {holds('s')} ORDER BY name",
        names=list({fact.source for fact in (*own, *spelled, *notes, *identifiers, *links)}),
    )
    proposals = snapshot.rows(
        "SELECT id FROM proposals WHERE touched @> ARRAY[%(id)s::integer] ORDER BY id", id=unit.id
    )
    noted = {note.field: note.text for note in notes}
    return UnitDetail(
        **dict(unit),
        usage=noted.get("usage", ""),
        citation=noted.get("citation", ""),
        source=own[0].source if own else "",
        characters=[] if unit.kind in ("concept", "class", "control") else list(map(ord, unit.text)),
        forms=spelled,
        components=related("component", outward=True),
        part_of=related("component", outward=False),
        classes=related("class", outward=False),
        members=related("class", outward=True),
        concepts=related("concept", outward=True),
        equivalents=equivalents(snapshot, unit),
        successors=related("successor", outward=True),
        predecessors=related("successor", outward=False),
        identifiers=[IdentifierView(**row._asdict()) for row in identifiers],
        sources=[SourceView(**row._asdict()) for row in sources],
        history=_history(snapshot, unit.id),
        proposals=[row.id for row in proposals],
    )


def _facts(snapshot: Snapshot, table: str, unit_id: int, order: str) -> list[Any]:
    return snapshot.rows(f"SELECT * FROM {table} t WHERE unit = %(id)s AND {holds('t')} ORDER BY {order}", id=unit_id)


def _history(snapshot: Snapshot, unit_id: int) -> list[Event]:
    versions = snapshot.rows(_VERSIONS, id=unit_id)
    published = dict(snapshot.rows("SELECT epoch, version FROM releases WHERE epoch <= %(epoch)s ORDER BY epoch"))
    events = []
    before: dict[tuple[str, str], str] = {}
    for epoch, version in sorted(({snapshot.epoch: None} | published).items()):
        now = {(row.what, row.key): row.value for row in versions if row.since <= epoch < row.until}
        if changes := _changes(before, now):
            events.append(Event(release=version, changes=changes))
        before = now
    return events


def _changes(before: dict[tuple[str, str], str], now: dict[tuple[str, str], str]) -> list[str]:
    was, status = before.get(("unit", "")), now.get(("unit", ""))
    told = [] if was == status else [f"became {status}" if was else f"added as {status}"]
    counts = Counter(
        (key[0], "withdrawn" if key not in now else "changed" if key in before else "added")
        for key in sorted(before | now)
        if key[0] != "unit" and before.get(key) != now.get(key)
    )
    return told + [f"{count} {what}{'s' * (count > 1)} {how}" for (what, how), count in counts.items()]
