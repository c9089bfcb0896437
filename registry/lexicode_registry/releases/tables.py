"""Moving whole tables between a release's members and the database."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sqlalchemy
from psycopg.sql import quote
from sqlalchemy import Connection

from lexicode.formats import records
from lexicode.formats.release import Release, member_name
from lexicode_registry.store import models
from lexicode_registry.store.database import driver
from lexicode_registry.store.keys import search_keys

_COPY_BYTES = 1 << 20
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}


class Table(NamedTuple):
    record: Any
    sql: sqlalchemy.Table

    @property
    def name(self) -> str:
        return self.sql.name

    @property
    def columns(self) -> list[str]:
        """The quoted columns that make a fact: its record's, then those that only the database has."""
        extra = [name for name in ("key", "language") if name in self.sql.c]
        return [f'"{name}"' for name in (*self.record._fields, *extra)]

    @property
    def key(self) -> list[str]:
        return [f'"{column.name}"' for column in self.sql.primary_key if column.name != "until"]


def _table(record: type) -> Table:
    return Table(record, getattr(models, record.__name__).__table__)


# Whatever a fact names comes before it.
_FIRST = (records.Source, records.Language, records.Unit)
TABLES = [_table(record) for record in dict.fromkeys((*_FIRST, *records.SHARED_TABLES, *records.LANGUAGE_TABLES))]


def copy_in(connection: Connection, release: Release, table: Table, target: str) -> None:
    """Add a release's records to `target`. A member's escapes are those of COPY, so it is sent as it is."""
    folders = [None] if table.record in records.SHARED_TABLES else release.folders
    with driver(connection).cursor().copy(f"COPY {target} ({', '.join(table.columns)}) FROM STDIN") as copy:
        for language in folders:
            content = release.content(member_name(table.record, language))
            if table.record is records.Unit:
                spellings = release.columns(records.Unit, language)[records.Unit._fields.index("text")]
                content = _with_keys(content, spellings)
            if "language" in table.sql.c:
                content = content.replace(b"\n", f"\t{language}\n".encode())
            for start in range(0, len(content), _COPY_BYTES):
                copy.write(content[start : start + _COPY_BYTES])


def _with_keys(content: bytes, spellings: list[str]) -> bytes:
    escapes = str.maketrans(_ESCAPES)
    keys = (key.encode() if key.isalnum() else key.translate(escapes).encode() for key in search_keys(spellings))
    return b"".join(b"%s\t%s\n" % pair for pair in zip(content.split(b"\n")[:-1], keys, strict=True))


def members(connection: Connection, epoch: int) -> Iterator[tuple[str, bytes]]:
    """The canonical text of each member, as of an epoch."""
    for table in TABLES:
        with driver(connection).cursor("members") as cursor:
            cursor.itersize = 1
            for language, lines in cursor.execute(_lines_by_language(table), {"epoch": epoch}):
                yield member_name(table.record, language), b"\n".join([*sorted(lines.encode().split(b"\n")), b""])


def _lines_by_language(table: Table) -> str:
    # Postgres writes the lines, since a Python object for each field would take several times as long.
    fields = [
        f't."{name}"::text' if kind is int else _escaped(f't."{name}"')
        for name, kind in table.record.__annotations__.items()
    ]
    line = r" || E'\t' || ".join(fields)
    join = ""
    if table.record in records.SHARED_TABLES:
        language = "NULL::text"
    elif "language" in table.sql.c:
        language = "t.language"
    else:
        language = f"coalesce(u.language, '{records.NO_LANGUAGE}')"
        join = f"LEFT JOIN units u ON u.id = t.unit AND u.until = {models.OPEN}"
    return (
        rf"SELECT {language}, string_agg({line}, E'\n') FROM {table.name} t {join} "
        "WHERE t.since <= %(epoch)s AND t.until > %(epoch)s GROUP BY 1"
    )


def _escaped(column: str) -> str:
    for plain, escaped in _ESCAPES.items():
        column = f"replace({column}, {quote(plain)}, {quote(escaped)})"
    return column
