"""Filling a new registry with the bundled releases, all in one pass.

The result is what loading them one after another gives, several times sooner: each fact is written once, with the
epochs in which it holds, and indexes are built at the end. The triggers' checks are left out, since these releases
passed them before they were bundled.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Connection, select, text

from lexicode.formats.release import Release, member_name
from lexicode_registry.releases.archives import lock_releases
from lexicode_registry.releases.loading import is_empty, publish_loaded
from lexicode_registry.releases.tables import TABLES, FactTable, copy_lines, with_own_columns
from lexicode_registry.store import keys
from lexicode_registry.store.database import Registry, lock_catalogue
from lexicode_registry.store.models import OPEN, State


def seed(registry: Registry, releases: Sequence[Release], progress: Callable[[str], None]) -> None:
    """Publish `releases`, oldest first, wholly or not at all. A registry that is not empty stays as it is."""
    with registry.engine.begin() as connection:
        lock_releases(connection)
        lock_catalogue(connection)
        if not is_empty(connection):
            return
        connection.execute(text("SET LOCAL lexicode.loading = on"))
        first_epoch = connection.execute(select(State.draft)).scalar_one()
        # Another thread prepares the rows while Postgres stores and indexes the ones before.
        preparer = ThreadPoolExecutor(1)
        try:
            prepared = [
                preparer.map(partial(_rows, releases, first_epoch, table), table.folders(*releases)) for table in TABLES
            ]
            for table, rows in zip(TABLES, prepared, strict=True):
                progress(f"Loading {table.name}")
                with _bare(connection, table):
                    copy_lines(connection, table.name, [*table.columns, "since", "until"], rows, freeze=True)
        finally:
            preparer.shutdown(cancel_futures=True)
        progress("Making search keys")
        keys.add_loaded_forms(connection)
        for release in releases:
            publish_loaded(connection, release)


def _rows(releases: Sequence[Release], first_epoch: int, table: FactTable, language: str | None) -> bytes:
    """One member of all the releases, as lines for COPY."""
    name, blocks = member_name(table.record, language), []
    for lines, since, until in _lifetimes([release.content(name) for release in releases], first_epoch):
        content = with_own_columns(b"\n".join([*lines, b""]), table, language)
        blocks.append(content.replace(b"\n", f"\t{since}\t{until}\n".encode()))
    return b"".join(blocks)


def _lifetimes(contents: Sequence[bytes], first_epoch: int) -> Iterator[tuple[list[bytes], int, int]]:
    """The lines of a member's successive versions, grouped by the epochs in which they come and go."""
    held: dict[int, list[bytes]] = {}
    for epoch, content in enumerate(contents, first_epoch):
        lines = content.split(b"\n")[:-1]
        if any(held.values()):
            now, before = set(lines), set[bytes]().union(*held.values())
            for since, earlier in held.items():
                yield [line for line in earlier if line not in now], since, epoch
                held[since] = [line for line in earlier if line in now]
            lines = [line for line in lines if line not in before]
        held[epoch] = lines
    for since, lines in held.items():
        yield lines, since, OPEN


@contextmanager
def _bare(connection: Connection, table: FactTable) -> Iterator[None]:
    """An empty table without its triggers and indexes. Truncating lets Postgres write it once, and not log it too."""
    name = table.name
    connection.execute(text(f"ALTER TABLE {name} DISABLE TRIGGER USER, DROP CONSTRAINT {name}_pkey"))
    for index in table.sql.indexes:
        index.drop(connection)
    connection.execute(text(f"TRUNCATE {name}"))
    yield
    key = ", ".join([*table.key, "until"])
    connection.execute(text(f"ALTER TABLE {name} ENABLE TRIGGER USER, ADD CONSTRAINT {name}_pkey PRIMARY KEY ({key})"))
    for index in table.sql.indexes:
        index.create(connection)
    connection.execute(text(f"ANALYZE {name}"))
