"""Turning an epoch of the catalogue into a release."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Connection, select

from lexicode.errors import InputError, RegistryError
from lexicode.formats.release import ARCHIVE_OPENING, Release, write_release
from lexicode.support.outputs import check_output
from lexicode_registry.people import audit
from lexicode_registry.releases.archives import lock_releases, publish, saved_archive, seal
from lexicode_registry.releases.tables import members
from lexicode_registry.releases.versions import Published, find, next_version, published
from lexicode_registry.store.database import Registry
from lexicode_registry.store.models import State

Progress = Callable[[str], None]


class _Heading(NamedTuple):
    """What a release is before it has a digest."""

    epoch: int
    version: str
    unicode: str
    encoder: int


def cut(
    registry: Registry,
    version: str | None = None,
    name: str | None = None,
    *,
    actor: str = audit.OPERATOR,
    progress: Progress | None = None,
) -> Published:
    """Publish the catalogue as it is now. `name` is a mirror's, for its default version.

    Writers wait only while the draft is sealed. If the cut then fails, the sealed epoch has no release, and what
    it holds is part of the next one.
    """
    with registry.engine.begin() as connection:
        lock_releases(connection)
        version = next_version(connection, version, name)
        newest = next(iter(published(connection)), None)
        with registry.writing() as sealing:
            unicode, encoder = sealing.execute(select(State.unicode, State.encoder)).one()
            epoch = seal(sealing)
        heading = _Heading(epoch, version, unicode, encoder)
        with _written(registry, connection, heading, newest, progress) as release:
            made = publish(connection, epoch, release)
        audit.record(connection, actor, "release.cut", f"release/{version}", digest=made.digest)
        return made


def export_release(
    registry: Registry, version: str, path: Path, *, progress: Progress | None = None, force: bool = False
) -> Release:
    """Write a release from the catalogue's rows: as an archive if `path` ends in .zip, else as a new folder."""
    archive = path.suffix.lower() == ".zip"
    if archive:
        check_output(path, ARCHIVE_OPENING, force=force)
    elif path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists; name a new folder, or a file that ends in .zip")
    with registry.reading() as connection:
        wanted = find(connection, version)
        with _written(registry, connection, wanted, wanted, progress) as release:
            if release.digest != wanted.digest:
                raise RegistryError(f"the catalogue no longer gives the digest of {wanted.version}; restore a backup")
            if archive:
                release.pack(path, force=force)
            else:
                _copy_folder(release.path, path.absolute())
    return Release(path)


@contextmanager
def _written(
    registry: Registry,
    connection: Connection,
    heading: _Heading | Published,
    similar: Published | None,
    progress: Progress | None,
) -> Iterator[Release]:
    """An epoch as a release in a scratch folder. Members that `similar` has too are not compressed again."""

    def reported() -> Iterator[tuple[str, bytes]]:
        for name, content in members(connection, heading.epoch):
            if progress:
                progress(f"Writing {name}")
            yield name, content

    with TemporaryDirectory(prefix="lexicode-") as scratch:
        try:
            previous = saved_archive(registry, similar.epoch, Path(scratch, "previous.zip")) if similar else None
            release = write_release(
                Path(scratch, "release"),
                heading.version,
                heading.unicode,
                reported(),
                encoder=heading.encoder,
                previous=previous,
            )
        except OSError as error:
            raise RegistryError(f"cannot write in {scratch}: {error.strerror}; make room, or set TMPDIR") from error
        yield release


def _copy_folder(source: Path, target: Path) -> None:
    try:
        with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as beside:
            Path(shutil.copytree(source, Path(beside, "release"))).replace(target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}; check the folder and its space") from error
