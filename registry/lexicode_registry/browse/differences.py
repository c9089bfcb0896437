"""What differs between two states of the catalogue, record by record."""

from collections import Counter

from sqlalchemy import Table

from lexicode.formats import records
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.browse.views import Difference
from lexicode_registry.store import models
from lexicode_registry.support.paging import Page, page, place

_NAMES = records.SHARED_TABLES | records.LANGUAGE_TABLES
# What people look for comes first.
_FIRST = (records.Unit, records.Form, records.Link, records.Note, records.Language)
_TABLES: dict[str, Table] = {
    _NAMES[record]: getattr(models, record.__name__).__table__ for record in (*_FIRST, *_NAMES)
}


def differences(old: Snapshot, new: Snapshot, cursor: str | None, limit: int) -> Page[Difference]:
    first, done = place(cursor, 0, 0)
    found: list[tuple[tuple[int, int], Difference]] = []
    for number, (name, table) in list(enumerate(_TABLES.items()))[first:]:
        if len(found) > limit:
            break
        skipped = done if number == first else 0
        key = ", ".join(_key(table))
        # Only the page's own rows are turned into JSON.
        query = f"""SELECT change, {_record("was")} AS old, {_record("now")} AS new FROM (
            SELECT change, was, now FROM ({_changed(table)}) c ORDER BY {key} OFFSET %(skipped)s LIMIT %(wanted)s) p"""
        rows = old.rows(query, prepare=False, new=new.epoch, skipped=skipped, wanted=limit + 1 - len(found))
        found += [((number, n), Difference(table=name, **row._asdict())) for n, row in enumerate(rows, skipped + 1)]
    return page(found, limit)


def tally(old: Snapshot, new: Snapshot) -> Counter[tuple[str, str]]:
    """How many records of each table were added, withdrawn and changed."""
    counts: Counter[tuple[str, str]] = Counter()
    for name, table in _TABLES.items():
        query = f"SELECT change, count(*) FROM ({_changed(table)}) c GROUP BY change ORDER BY change"
        counts.update({(name, change): total for change, total in old.rows(query, prepare=False, new=new.epoch)})
    return counts


def _key(table: Table) -> list[str]:
    return [f'"{column.name}"' for column in table.primary_key if column.name != "until"]


def _record(row: str) -> str:
    return f"to_jsonb({row}) - '{{since, until, key}}'::text[]"


def _changed(table: Table) -> str:
    in_old, in_new = holds("t"), holds("t", epoch="new")
    key = ", ".join(_key(table))
    return f"""SELECT {key}, was, now,
            CASE WHEN a.since IS NULL THEN 'added' WHEN b.since IS NULL THEN 'withdrawn' ELSE 'changed' END AS change
        FROM (SELECT {key}, since, t AS was FROM {table.name} t WHERE {in_old} AND NOT ({in_new})) a
        FULL JOIN (SELECT {key}, since, t AS now FROM {table.name} t WHERE {in_new} AND NOT ({in_old})) b USING ({key})
        WHERE a.since IS NULL OR b.since IS NULL OR {_record("was")} <> {_record("now")}"""
