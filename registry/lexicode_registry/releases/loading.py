"""Bringing a standard release into a registry: the first one or a newer one, from a file or from the root."""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from sqlalchemy import Connection, exists, func, or_, select, text, update
from sqlalchemy.exc import DataError, IntegrityError

from lexicode.errors import FormatError, RegistryError
from lexicode.formats import bundle, ids
from lexicode.formats.records import Language
from lexicode.formats.release import Release
from lexicode.registry_client import RegistryClient
from lexicode_registry.catalogue.scripts import doubles
from lexicode_registry.people import audit
from lexicode_registry.releases import rebasing
from lexicode_registry.releases.archives import MemberStore, close_draft, lock_releases, publish_release
from lexicode_registry.releases.rebasing import succeed_twins
from lexicode_registry.releases.tables import TABLES, copy_in
from lexicode_registry.releases.versions import Published, is_standard, newest_standard, order, published
from lexicode_registry.store import keys, models
from lexicode_registry.store.database import Registry, cause, is_root, lock_catalogue


def is_empty(connection: Connection) -> bool:
    tables = [models.StoredRelease.__table__, *(table.sql for table in TABLES)]
    return not connection.scalar(select(or_(*(exists().select_from(table) for table in tables))))


def load(registry: Registry, release: Release, *, progress: Callable[[str], None] | None = None) -> Published:
    """Publish `release` here, wholly or not at all. Loading it again changes nothing."""
    try:
        with registry.engine.begin() as connection:
            lock_releases(connection)
            for known in published(connection):
                if known.version == release.version:
                    if known.digest != release.digest:
                        raise RegistryError(changed_digest(known, release.digest))
                    return known
            lock_catalogue(connection)
            return _load(connection, release, progress or (lambda _: None))
    except (IntegrityError, DataError, psycopg.IntegrityError, psycopg.DataError) as error:
        raise FormatError(f"release {release.version} is refused ({cause(error)}); tell whoever cut it") from error


def changed_digest(known: Published, digest: str) -> str:
    return (
        f"release {known.version} was published with the digest {known.digest[:12]}, but now has {digest[:12]}; "
        "check that it comes from the same root"
    )


def _load(connection: Connection, release: Release, progress: Callable[[str], None]) -> Published:
    if not is_standard(release.version):
        raise RegistryError(f"{release.version[:60]!r} is not a standard release; load one that the root has cut")
    base, first = newest_standard(connection), is_empty(connection)
    if not first and is_root(connection):
        _check_root_may_follow(connection, release, base)
    if base and order(release.version) < order(base.version):
        raise RegistryError(f"this registry is already at {base.version}; load a later release than {release.version}")
    connection.execute(text("SET LOCAL lexicode.loading = on"))
    if first:
        _fill(connection, release, progress)
    else:
        _warn_of_doubles(connection, release)
        rebasing.adopt(connection, release, base, progress)
    progress("Making search keys")
    keys.add_loaded_forms(connection, "forms" if first else "new_forms")
    private = (models.UNITS.c.id >= ids.REGISTRY_PRIVATE.start) & models.in_epoch(models.UNITS)
    if connection.scalar(select(exists().where(private))):
        raise FormatError(f"release {release.version} holds private-use ids; tell whoever cut it")
    loaded = publish_loaded(connection, release)
    if not first:
        rebasing.replay(connection)
        succeed_twins(connection)
    return loaded


def _warn_of_doubles(connection: Connection, release: Release) -> None:
    """A word's language is part of its identity, so the registry's own tag cannot give way to the release's."""
    held = set(connection.scalars(select(models.LANGUAGES.c.tag).where(models.in_epoch(models.LANGUAGES))))
    standard = {language.tag for language in release.read(Language)}
    for tag, own in doubles(standard - held, held - standard):
        message = f"release {release.version} has the language {tag}, which this registry has filed under {own}"
        warnings.warn(f"{message}; both stay, so give new words the tag {tag}", stacklevel=1)


def publish_loaded(connection: Connection, release: Release) -> Published:
    """Close the draft, which now holds exactly this release."""
    connection.execute(update(models.State).values(unicode=release.unicode, encoder=release.encoder))
    loaded = publish_release(connection, close_draft(connection), release)
    audit.record(connection, audit.OPERATOR, "release.load", f"release/{loaded.version}", digest=loaded.digest)
    return loaded


def _check_root_may_follow(connection: Connection, release: Release, base: Published | None) -> None:
    """The ids and variant numbers that a root has given out are for good, and a release cut elsewhere reuses them."""
    bundled = {Release.bundled(version).digest for version in bundle.versions()}
    if release.digest not in bundled:
        raise RegistryError("the root cuts the standard releases, and loads only bundled ones; do this on a mirror")
    if base and base.digest in bundled:
        released = (
            select(func.max(models.UNITS.c.id)).where(models.in_epoch(models.UNITS, base.epoch)).scalar_subquery()
        )
        if not connection.scalar(select(exists().where(models.UNITS.c.id > released))):
            return
    raise RegistryError(
        f"this root has ids or releases of its own, and {release.version} gives the same ids to other words; keep it"
        " as it is, or export its words and import them into a new registry, where they get new ids"
    )


def _fill(connection: Connection, release: Release, progress: Callable[[str], None]) -> None:
    for table in TABLES:
        progress(f"Loading {table.name}")
        # Building an index at the end is several times faster than keeping it up row by row.
        for index in table.sql.indexes:
            index.drop(connection)
        copy_in(connection, release, table, table.name)
        for index in table.sql.indexes:
            index.create(connection)
        connection.execute(text(f"ANALYZE {table.name}"))


def sync(registry: Registry, url: str, *, progress: Callable[[str], None] | None = None) -> Iterator[Published]:
    """Load the standard releases at `url` that are newer than ours, oldest first, and yield each once committed."""
    with registry.reading() as connection:
        if is_root(connection):
            raise RegistryError("this registry is the root, and has no one to follow; run sync on a mirror")
        ours = [release for release in published(connection) if is_standard(release.version)]
    with RegistryClient(url) as root:
        theirs = {str(release.get("version")): str(release.get("digest")) for release in root.releases()}
        for known in ours:
            if known.version not in theirs:
                raise RegistryError(f"{url} lacks the published release {known.version}; check that it is the root")
            if theirs[known.version] != known.digest:
                raise RegistryError(changed_digest(known, theirs[known.version]))
        newest = order(ours[0].version) if ours else ()
        for version in sorted(filter(is_standard, theirs), key=order):
            if order(version) > newest:
                if progress:
                    progress(f"Fetching {version}")
                with TemporaryDirectory(prefix="lexicode-") as scratch, registry.reading() as connection:
                    held, store = newest_standard(connection), MemberStore(connection)
                    digests = [held.digest] if held else []
                    fetched = root.fetch(version, Path(scratch, "release.zip"), digests, holder=store.stored)
                    loaded = load(registry, fetched, progress=progress)
                yield loaded
