"""What differs between two states of the catalogue, record by record."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Table

from lexicode.formats import records
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot, only_in
from lexicode_registry.browse.views import Difference
from lexicode_registry.store import models
from lexicode_registry.support.paging import Listing, Page, joined, page, place

_NAMES = records.SHARED_TABLES | records.LANGUAGE_TABLES
# What people look for comes first.
_FIRST = (records.Unit, records.Form, records.Link, records.Note, records.Language)
_TABLES: dict[str, Table] = {
    _NAMES[record]: getattr(models, record.__name__).__table__ for record in (*_FIRST, *_NAMES)
}
_CHANGES = ("added", "changed", "withdrawn")
# Columns that are no part of a record.
_BOOKKEEPING = ("since", "until", "key")


class Tally(NamedTuple):
    table: str
    change: str
    total: int


def differences(old: Snapshot, new: Snapshot, cursor: str | None, limit: int) -> Page[Difference]:
    first, done = place(cursor, 0, 0)
    found: list[tuple[tuple[int, int], Difference]] = []
    for number, name in list(enumerate(_TABLES))[first:]:
        if len(found) <= limit:
            skipped = done if number == first else 0
            read = _read(old, new, name, _CHANGES, skipped, limit + 1 - len(found))
            found += [((number, n), difference) for n, difference in enumerate(read, skipped + 1)]
    return page(found, limit)


def listing(old: Snapshot, new: Snapshot, parts: Sequence[Tally], number: int, size: int) -> Listing[Difference]:
    """A numbered page of the differences that some lines of their tally count."""

    def read(part: int, skipped: int, wanted: int) -> list[Difference]:
        return _read(old, new, parts[part].table, [parts[part].change], skipped, wanted)

    return joined([part.total for part in parts], read, number, size)


def tally(figures: Figures, old: Snapshot, new: Snapshot) -> list[Tally]:
    """How many records of each table were added, changed and withdrawn."""

    def count() -> list[Tally]:
        return [line for name in _TABLES for line in _tally(old, new, name) if line.total]

    return [Tally(*line) for line in figures.get("differences", count, old, new)]


def _tally(old: Snapshot, new: Snapshot, name: str) -> list[Tally]:
    table = _TABLES[name]
    gone, come = only_in("was", old, new), only_in("now", new, old)
    query = f"""SELECT (SELECT count(*) FROM {table.name} now WHERE {come}), count(*), count(now.since),
            count(now.since) FILTER (WHERE {_differs(table)})
        FROM {table.name} was LEFT JOIN {table.name} now ON {_same_key(table)} AND {come} WHERE {gone}"""
    ((came, went, paired, changed),) = old.connection.exec_driver_sql(query)
    return [Tally(name, *line) for line in zip(_CHANGES, (came - paired, changed, went - paired), strict=True)]


def _read(
    old: Snapshot, new: Snapshot, name: str, changes: Sequence[str], skipped: int, wanted: int
) -> list[Difference]:
    """In the order of the table's key. Each kind of change is cut short by itself, so that none is read whole."""
    table = _TABLES[name]
    gone, come = only_in("was", old, new), only_in("now", new, old)
    joins = {
        "added": ("now", f"now LEFT JOIN {table.name} was ON {{}} AND {gone} WHERE {come} AND was.since IS NULL"),
        "changed": ("now", f"now JOIN {table.name} was ON {{}} AND {gone} WHERE {come} AND {_differs(table)}"),
        "withdrawn": ("was", f"was LEFT JOIN {table.name} now ON {{}} AND {come} WHERE {gone} AND now.since IS NULL"),
    }
    parts = []
    for change in changes:
        side, join = joins[change]
        key = ", ".join(f"{side}.{column}" for column in _key(table))
        rows = f"{table.name} {join.format(_same_key(table))}"
        parts.append(f"(SELECT {key}, '{change}' AS change, was, now FROM {rows} ORDER BY {key} LIMIT %(end)s)")
    # Only the page's own rows are turned into JSON.
    query = f"""SELECT change, to_jsonb(was) - %(hidden)s::text[] AS old, to_jsonb(now) - %(hidden)s::text[] AS new
        FROM (SELECT * FROM ({" UNION ALL ".join(parts)}) c
              ORDER BY {", ".join(_key(table))} OFFSET %(skipped)s LIMIT %(wanted)s) p"""
    bounds = {"skipped": skipped, "wanted": wanted, "end": skipped + wanted}
    found = old.rows(query, prepare=False, hidden=list(_BOOKKEEPING), **bounds)
    return [Difference(table=name, **row._asdict()) for row in found]


def _key(table: Table) -> list[str]:
    return [f'"{column.name}"' for column in table.primary_key if column.name != "until"]


def _same_key(table: Table) -> str:
    return " AND ".join(f"was.{column} = now.{column}" for column in _key(table))


def _differs(table: Table) -> str:
    compared = (column.name for column in table.columns if not column.primary_key and column.name not in _BOOKKEEPING)
    return "(" + " OR ".join(["false", *(f'was."{name}" <> now."{name}"' for name in compared)]) + ")"
