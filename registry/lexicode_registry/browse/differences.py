"""What differs between two states of the catalogue, record by record."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Table

from lexicode.formats import records
from lexicode_registry.browse.figures import Figures
from lexicode_registry.browse.snapshot import Snapshot, only_in
from lexicode_registry.browse.views import Difference
from lexicode_registry.store import models
from lexicode_registry.support.paging import Page, bad_cursor, page, place, storable

_NAMES = records.SHARED_TABLES | records.LANGUAGE_TABLES
# What people look for comes first.
_FIRST = (records.Unit, records.Form, records.Link, records.Note, records.Language)
_TABLES: dict[str, Table] = {_NAMES[record]: models.FACTS[record] for record in (*_FIRST, *_NAMES)}
_CHANGES = ("added", "changed", "withdrawn")
# Columns that are no part of a record.
_BOOKKEEPING = ("since", "until", "key")
# Up to this many rows are gathered by their epochs and sorted. More are met quickly in the order of the table's key.
_FEW_ROWS = 20_000
# A request reads this many batches at most, and then ends its page early.
_BATCH, _MOST_BATCHES = 500, 60

Key = list[int | str]


class ChangeCount(NamedTuple):
    table: str
    change: str
    total: int


class Among(NamedTuple):
    """Which differences are wanted. An empty field stands for any."""

    table: str = ""
    change: str = ""
    language: str = ""
    word: str = ""


def differences(old: Snapshot, new: Snapshot, among: Among, cursor: str | None, limit: int) -> Page[Difference]:
    """A cursor is a table's number and the key of its last record, so a late page costs what the first does."""
    found: list[tuple[tuple[int, str], Difference]] = []
    for at, batch in islice(_batches(old, new, among, cursor), _MOST_BATCHES):
        found += [((at[0], json.dumps(key)), item) for key, item in batch if among.change in ("", item.change)]
        if len(found) > limit or at[0] == len(_TABLES):
            return page(found, limit)
    return page(found, limit, unfinished=at)


def _batches(
    old: Snapshot, new: Snapshot, among: Among, cursor: str | None
) -> Iterator[tuple[tuple[int, str], list[tuple[Key, Difference]]]]:
    """Each with the place at which it ends. The last is empty, and lies past all tables."""
    first, written = place(cursor, 0, "")
    for number, (name, table) in islice(enumerate(_TABLES.items()), first, None):
        after = _checked_key(table, written) if written and number == first else None
        if among.table not in ("", name) or (chosen := _chosen(table, among)) is None:
            continue
        sides = [_Side(table, state, other, chosen, among) for state, other in ((old, new), (new, old))]
        while True:
            gone, come = (side.after(after) for side in sides)
            # Beyond the end of a full batch, the other side's rows may have partners that are not read yet.
            ends = [list(rows)[-1] for rows in (gone, come) if len(rows) == _BATCH]
            keys = sorted(key for key in gone | come if not ends or key <= min(ends))
            after = list(min(ends)) if ends else None
            batch = [(list(key), Difference.of(name, gone.get(key), come.get(key))) for key in keys]
            yield (number, json.dumps(after)), [(key, item) for key, item in batch if item.old != item.new]
            if after is None:
                break
    yield (len(_TABLES), ""), []


class _Side:
    """The rows of a table that one state has and the other lacks."""

    def __init__(self, table: Table, state: Snapshot, other: Snapshot, chosen: str, among: Among) -> None:
        self._table, self._state, self._among = table, state, among
        rows = f"{table.name} t WHERE {only_in('t', state, other)}"
        # No LIMIT in sight of the planner, which would then hope to find the rows early in a pass over the table.
        probe = f"WITH t AS MATERIALIZED (SELECT FROM {rows}) SELECT count(*) FROM (TABLE t LIMIT {_FEW_ROWS}) t"
        are_few = not among.word and state.rows(probe, prepare=False)[0][0] < _FEW_ROWS
        self._rows = f"WITH t AS {'' if are_few else 'NOT '}MATERIALIZED (SELECT * FROM {rows} AND {chosen})"

    def after(self, key: Key | None) -> dict[tuple[Any, ...], dict[str, int | str]]:
        names = _key(self._table)
        # Python compares the two sides' keys, so texts must be in the order of their code points.
        columns = ", ".join(
            f'"{c.name}"' + ' COLLATE "C"' * (c.type.python_type is str) for c in _key_columns(self._table)
        )
        bounds = {f"key{number}": value for number, value in enumerate(key or ())}
        later = f"({columns}) > ({', '.join(f'%({name})s' for name in bounds)})" if bounds else "true"
        if key and isinstance(key[0], int):
            later += f' AND "{names[0]}" >= %(key0)s'
        query = f"""{self._rows} SELECT to_jsonb(t) - %(hidden)s::text[] AS record
            FROM (SELECT * FROM t WHERE {later} ORDER BY {columns} LIMIT {_BATCH}) t"""
        rows = self._state.rows(query, prepare=False, hidden=list(_BOOKKEEPING), **bounds, **self._among._asdict())
        return dict(sorted((tuple(record[name] for name in names), record) for (record,) in rows))


def _chosen(table: Table, among: Among) -> str | None:
    """The condition for a row to be of the language and the word. None if no row of this table can be."""
    unit = next((name for name in ("unit", "id") if name in table.c), None)
    conditions = []
    if among.language:
        if own := next((name for name in ("language", "tag") if name in table.c and table.name != "features"), None):
            conditions.append(f"t.{own} = %(language)s")
        elif unit:
            of_language = f"SELECT id FROM units WHERE language = %(language)s AND until = {models.OPEN}"
            conditions.append(f"t.{unit} = ANY(ARRAY({of_language}))")
        else:
            return None
    if among.word:
        spelled = "fold(text) = fold(%(word)s)"
        conditions.append(
            f"t.{unit} = ANY(ARRAY(SELECT id FROM units WHERE {spelled} UNION SELECT unit FROM forms WHERE {spelled}))"
        )
    return None if among.word and not unit else " AND ".join(conditions) or "true"


def _checked_key(table: Table, written: str) -> Key | None:
    try:
        key = json.loads(written)
        if key is None:
            return [(1 << 31) - 1 if c.type.python_type is int else chr(0x10FFFF) for c in _key_columns(table)]
        if list(map(type, key)) == [c.type.python_type for c in _key_columns(table)] and all(map(storable, key)):
            return list(key)
    except (ValueError, TypeError, RecursionError):
        pass
    raise bad_cursor()


def tally(figures: Figures, old: Snapshot, new: Snapshot) -> list[ChangeCount]:
    """How many records of each table were added, changed and withdrawn."""

    def count() -> list[ChangeCount]:
        return [line for name in _TABLES for line in _tally(old, new, name) if line.total]

    return [ChangeCount(*line) for line in figures.get("differences", count, old, new)]


def _tally(old: Snapshot, new: Snapshot, name: str) -> list[ChangeCount]:
    table = _TABLES[name]
    gone, come = only_in("was", old, new), only_in("now", new, old)
    same_key = " AND ".join(f'was."{column}" = now."{column}"' for column in _key(table))
    compared = (column.name for column in table.columns if not column.primary_key and column.name not in _BOOKKEEPING)
    differs = " OR ".join(["false", *(f'was."{column}" <> now."{column}"' for column in compared)])
    query = f"""SELECT (SELECT count(*) FROM {table.name} now WHERE {come}), count(*), count(now.since),
            count(now.since) FILTER (WHERE {differs})
        FROM {table.name} was LEFT JOIN {table.name} now ON {same_key} AND {come} WHERE {gone}"""
    ((came, went, paired, changed),) = old.connection.exec_driver_sql(query)
    return [ChangeCount(name, *line) for line in zip(_CHANGES, (came - paired, changed, went - paired), strict=True)]


def _key_columns(table: Table) -> list[Any]:
    return [column for column in table.primary_key if column.name != "until"]


def _key(table: Table) -> list[str]:
    return [column.name for column in _key_columns(table)]
