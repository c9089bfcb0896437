"""Moving whole tables between a release's members and the database."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import sqlalchemy
from psycopg.sql import quote
from sqlalchemy import Connection

from lexicode.errors import FormatError
from lexicode.formats import records
from lexicode.formats.release import Release, member_name
from lexicode_registry.store import models
from lexicode_registry.store.database import driver
from lexicode_registry.store.keys import search_keys

_COPY_BYTES = 1 << 20
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escaped: plain for plain, escaped in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(map(re.escape, _UNESCAPES)))
_SPELLING = records.Unit._fields.index("text")


class FactTable(NamedTuple):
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

    def folders(self, *releases: Release) -> list[str | None]:
        """The languages under which the releases may file this table; None alone for a shared one."""
        if self.record in records.SHARED_TABLES:
            return [None]
        return [*sorted({folder for release in releases for folder in release.folders})]


def _table(record: type) -> FactTable:
    return FactTable(record, models.FACTS[record])


# Whatever a fact names comes before it.
_FIRST = (records.Source, records.Language, records.Unit)
TABLES = [_table(record) for record in dict.fromkeys((*_FIRST, *records.SHARED_TABLES, *records.LANGUAGE_TABLES))]


def copy_in(connection: Connection, release: Release, table: FactTable, target: str) -> None:
    """Add a release's records to `target`."""
    contents = (
        with_own_columns(release.content(member_name(table.record, language)), table, language)
        for language in table.folders(release)
    )
    copy_lines(connection, target, table.columns, contents)


def copy_lines(
    connection: Connection, target: str, columns: list[str], contents: Iterable[bytes], *, freeze: bool = False
) -> None:
    """A member's escapes are those of COPY, so it is sent as it is."""
    statement = f"COPY {target} ({', '.join(columns)}) FROM STDIN (FREEZE {freeze})"
    with driver(connection).cursor().copy(statement) as copy:
        for content in contents:
            for start in range(0, len(content), _COPY_BYTES):
                copy.write(content[start : start + _COPY_BYTES])


def with_own_columns(content: bytes, table: FactTable, language: str | None) -> bytes:
    """A member's lines, with the columns that only the database has."""
    if table.record is records.Unit:
        content = _with_keys(content)
    return content.replace(b"\n", f"\t{language}\n".encode()) if "language" in table.sql.c else content


def _with_keys(content: bytes) -> bytes:
    try:
        lines = content.decode().split("\n")[:-1]
        spellings = [line.split("\t", _SPELLING + 1)[_SPELLING] for line in lines]
    except (UnicodeDecodeError, IndexError) as error:
        raise FormatError(f"the release's units cannot be read ({error}); tell whoever cut it") from error
    if b"\\" not in content:
        keys = search_keys(spellings)
    else:
        plain = [_ESCAPED.sub(lambda found: _UNESCAPES[found[0]], spelling) for spelling in spellings]
        keys = [key.translate(_ESCAPING) for key in search_keys(plain)]
    return "".join(map("{}\t{}\n".format, lines, keys)).encode()


def changed_members(connection: Connection, earlier: int, epoch: int) -> Iterator[tuple[str, set[bytes], list[bytes]]]:
    """Each member that differs between two epochs, with the lines that it loses and gains. Epoch 0 is empty."""
    ended = f"t.until <> {models.OPEN} AND t.until > {earlier} AND t.until <= {epoch} AND t.since <= {earlier}"
    begun = f"t.since > {earlier} AND t.since <= {epoch} AND t.until > {epoch}"
    # Else a cursor is planned for a quick first row, and walks all units in the order of their languages.
    connection.execute(sqlalchemy.text("SET LOCAL cursor_tuple_fraction = 1"))
    for table in TABLES:
        gone = dict(_lines(connection, table, ended)) if earlier else {}
        for member, lines in _lines(connection, table, begun):
            yield member, set(gone.pop(member, ())), lines
        for member, lines in gone.items():
            yield member, set(lines), []


def _lines(connection: Connection, table: FactTable, condition: str) -> Iterator[tuple[str, list[bytes]]]:
    with driver(connection).cursor("members") as cursor:
        cursor.itersize = 1
        for language, lines in cursor.execute(_lines_by_language(table, condition)):
            yield member_name(table.record, language), lines.encode().split(b"\n")


def _lines_by_language(table: FactTable, condition: str) -> str:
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
    return rf"SELECT {language}, string_agg({line}, E'\n') FROM {table.name} t {join} WHERE {condition} GROUP BY 1"


def _escaped(column: str) -> str:
    for plain, escaped in _ESCAPES.items():
        column = f"replace({column}, {quote(plain)}, {quote(escaped)})"
    return column
