"""What differs between two releases, or between one and the catalogue as it is now."""

from collections.abc import Mapping, Sequence

from fastapi import APIRouter, Response

from lexicode.formats.records import NO_LANGUAGE
from lexicode_registry import releases
from lexicode_registry.browse import differences
from lexicode_registry.browse.snapshot import DRAFT, Snapshot
from lexicode_registry.browse.views import Difference, UnitSummary
from lexicode_registry.support.paging import DEFAULT_LIMIT
from lexicode_registry.web.forms import Asked, about
from lexicode_registry.web.labels import in_words
from lexicode_registry.web.lines import LABELS, RELATIONS, Fact, Line, Word
from lexicode_registry.web.visits import PageNumber, Visiting

router = APIRouter()

Record = Mapping[str, int | str]

# The columns of a release's tables that hold a unit's id.
_ID_COLUMNS = ("id", "unit", "target", "left", "right", "result")
# For a record that is about no unit, the first of these that it has names it.
_NAMING = ("tag", "name", "paradigm", "value", "text", "listed", "rank", "first", "character")
# For a table, the column that a line always shows, and the one whose value is its label.
_MAIN = {"forms": ("text", "inflection"), "notes": ("text", "field"), "links": ("target", "relation")}
_PLAIN = {"kind": "lemma", "homograph": 1, "variant": 0, "rank": 0, "zipf": 0}


@router.get("/compare")
def compare_page(visit: Visiting, form: Asked, page: PageNumber = 1) -> Response:
    form.typed = {"old": "latest", "new": DRAFT} | form.typed
    shown = {}
    with visit.service.reading() as connection:
        versions = [release.version for release in releases.published(connection)]
        with form.checking():
            old, new = (_state(Snapshot(connection), side, form[side]) for side in ("old", "new"))
            tally = differences.tally(visit.service.figures, old, new)
            chosen = [line for line in tally if form["only"] in ("", f"{line.table} {line.change}")]
            found = differences.listing(old, new, chosen, page, DEFAULT_LIMIT)
            shown = {"tally": tally, "found": found, "lines": _lines(Snapshot(connection), found.items)}
    newest = {"latest": versions[0]} if versions else {}
    form.typed |= {side: newest.get(form[side], form[side].replace(" ", "+")) for side in ("old", "new")}
    return visit.render("compare.html", form, versions=versions, **shown)


def _state(now: Snapshot, field: str, version: str) -> Snapshot:
    with about(field):
        return Snapshot.of(now.connection, version)


def _lines(snapshot: Snapshot, found: Sequence[Difference]) -> list[Line]:
    records = [record for item in found for record in (item.old, item.new) if record]
    units = snapshot.units(int(record[column]) for record in records for column in _ID_COLUMNS if column in record)
    return [_line(item, units) for item in found]


def _line(item: Difference, units: Mapping[int, UnitSummary]) -> Line:
    record = item.new or item.old or {}
    naming = next(column for column in ("id", "unit", *_NAMING, *record) if column in record)
    named = _value(naming, record[naming], units, "")
    subject = named if isinstance(named, Word) else Word(named, str(record.get("language", NO_LANGUAGE)))
    main, labelling = _MAIN.get(item.table, ("", ""))
    said = {naming, "language", labelling, *(["text"] if item.table == "units" else [])}

    def facts(own: Record | None, other: Record | None) -> list[Fact]:
        """Of a changed record, only what differs."""
        made = []
        for column, value in sorted((own or {}).items(), key=lambda pair: (pair[0] != main, pair[0] == "source")):
            usual = other[column] if other else _PLAIN.get(column, "")
            if column == main or (column not in said and value != usual):
                label = str(record[labelling]) if column == main else column
                if labelling == "inflection" and column == main:
                    label = in_words(label, subject.language)
                spelled = subject.language if (item.table, column) == ("forms", "text") else ""
                made.append(Fact((LABELS | RELATIONS).get(label, label), _value(column, value, units, spelled)))
        return made

    thing = item.table.removesuffix("s").replace("_", " ")
    return Line(f"{thing} {item.change}".capitalize(), subject, facts(item.old, item.new), facts(item.new, item.old))


def _value(column: str, value: int | str, units: Mapping[int, UnitSummary], language: str) -> Word | str:
    if column in _ID_COLUMNS:
        unit = units[int(value)]
        return Word(unit.text or unit.code, unit.language, unit.code, unit.homograph)
    if column == "zipf":
        return f"{int(value) / 10:.1f}" if value else "none"
    return Word(str(value), language) if language else str(value)
