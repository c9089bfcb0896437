"""Sealing an epoch, publishing it with its archive, and reading that archive back."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, func, insert, select, text, update

from lexicode.formats.release import Release
from lexicode_registry.releases.versions import Published, find
from lexicode_registry.store import models
from lexicode_registry.store.database import Registry, driver
from lexicode_registry.store.models import ArchivePart, State

_RELEASE_LOCK = 0x4C584302
_PART_BYTES = 4 << 20


def lock_releases(connection: Connection) -> None:
    """Wait until no other release is being made. Take this before the catalogue's lock, never after."""
    connection.execute(text(f"SELECT pg_advisory_xact_lock({_RELEASE_LOCK})"))


def seal(connection: Connection) -> int:
    """Close the draft epoch, and return it. Later writes go to the next one."""
    return connection.execute(update(State).values(draft=State.draft + 1).returning(State.draft)).scalar_one() - 1


def publish(connection: Connection, epoch: int, release: Release) -> Published:
    described = {"version": release.version, "digest": release.digest, "unicode": release.unicode}
    connection.execute(insert(models.Release).values(epoch=epoch, encoder=release.encoder, **described))
    with TemporaryDirectory() as scratch:
        packed = Path(scratch, "release.zip")
        release.pack(packed)
        with packed.open("rb") as archive:
            for position, part in enumerate(iter(partial(archive.read, _PART_BYTES), b"")):
                connection.execute(insert(ArchivePart).values(epoch=epoch, position=position, content=part))
    return find(connection, release.version)


def archive_size(connection: Connection, epoch: int) -> int:
    size = func.sum(func.length(ArchivePart.content))
    return connection.scalar(select(size).where(ArchivePart.epoch == epoch)) or 0


def archive_parts(registry: Registry, epoch: int) -> Iterator[bytes]:
    """The archive's bytes. No connection is held between parts, so a slow download ties up none."""
    position = 0
    while True:
        with registry.reading() as connection:
            query = "SELECT content FROM archive_parts WHERE epoch = %s AND position = %s"
            row = driver(connection).execute(query, (epoch, position), binary=True).fetchone()
        if row is None:
            return
        yield row[0]
        position += 1


def saved_archive(registry: Registry, epoch: int, path: Path) -> Release:
    with path.open("wb") as archive:
        archive.writelines(archive_parts(registry, epoch))
    return Release(path)
