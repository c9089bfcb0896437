"""Temporary tables that collect the rows of one write, in the order in which they were stated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import psycopg
from sqlalchemy import Connection

from lexicode_registry.store.database import driver

# A row's place is the number of its entry, and below that its own number within the entry.
ENTRY_SHIFT = 24
# Below this many rows, no plan is slow.
FEW_ROWS = 500


class Staging:
    """Rows for the table NAME lie in `staged_NAME`, each starting with its `place`."""

    def __init__(self, connection: Connection) -> None:
        self._driver = driver(connection)
        self.rows: dict[str, int] = {}
        self._unmeasured: Counter[str] = Counter()

    def run(self, sql: str, parameters: dict[str, Any] | None = None) -> psycopg.Cursor[Any]:
        # Never prepared: a plan made for three rows must not be kept for a million.
        return self._driver.execute(sql, parameters, prepare=False)

    def copy(self, target: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._driver.cursor().copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def add(self, table: str, columns: str, rows: Sequence[Sequence[Any]]) -> None:
        if table not in self.rows:
            self.run(f"CREATE TEMP TABLE staged_{table} (place bigint, {columns})")
        self.copy(f"staged_{table}", rows)
        self.rows[table] = self.rows.get(table, 0) + len(rows)

    def note_growth(self, table: str, rows: int, columns: str) -> None:
        """Measure a table of the catalogue again once it has doubled, by the columns that the write looks up.

        Postgres takes a table for empty after a dry run, and would then scan all of it for each word of the next batch.
        """
        self._unmeasured[table] += rows
        if self._unmeasured[table] >= FEW_ROWS:
            ((measured,),) = self.run(f"SELECT reltuples FROM pg_class WHERE oid = '{table}'::regclass").fetchall()
            if self._unmeasured[table] >= measured:
                self.run(f"ANALYZE {table} (until, {columns})")
                del self._unmeasured[table]

    def reduce(self, table: str, query: str) -> int:
        """Make `stated` from a table's staged rows, which are then dropped. Returns how many rows it has."""
        self.run(f"DROP TABLE IF EXISTS pg_temp.stated; ANALYZE staged_{table}")
        count = self.run(f"CREATE TEMP TABLE stated ON COMMIT DROP AS {query}").rowcount
        self.run(f"DROP TABLE staged_{table}; ANALYZE stated")
        del self.rows[table]
        return count
