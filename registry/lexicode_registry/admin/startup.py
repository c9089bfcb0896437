"""Opening a registry: find or start its database, migrate it, settle its role and load the bundled releases."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path
from sqlalchemy import Connection, inspect, update
from sqlalchemy.exc import IntegrityError

from lexicode.errors import RegistryError
from lexicode.formats import bundle
from lexicode.formats.release import Release
from lexicode.support.progress import reporting
from lexicode_registry.people import audit
from lexicode_registry.releases import seeding
from lexicode_registry.releases.loading import is_empty, load
from lexicode_registry.releases.versions import Published, newest_standard, order
from lexicode_registry.store.cluster import NoRegistryError, private_cluster
from lexicode_registry.store.database import Registry, cause, is_root
from lexicode_registry.store.models import State


@contextmanager
def connect(data_dir: Path | None = None, *, create: bool = True) -> Iterator[Registry]:
    """The database at DATABASE_URL, else the private one in `data_dir`, as it is."""
    with ExitStack() as stack:
        if url := os.environ.get("DATABASE_URL"):
            registry = Registry(url)
        else:
            folder = data_dir or user_data_path("lexicode-registry")
            cluster = stack.enter_context(private_cluster(folder, create=create))
            registry = Registry(cluster.url, cluster.start)
        stack.callback(registry.close)
        if not create and not inspect(registry.engine).has_table(State.__tablename__):
            raise NoRegistryError("this database holds no registry; check --data-dir and DATABASE_URL")
        yield registry


@contextmanager
def open_registry(
    data_dir: Path | None = None, *, root: bool = False, seed: bool = True, create: bool = True
) -> Iterator[Registry]:
    """A registry that is ready for use. Once it has been opened as the root, it stays the root.

    A command that only reads passes `create=False`, so that a mistyped place is an error and not a new registry.
    """
    seeds = _seed_versions() if seed and create else []
    with connect(data_dir, create=create) as registry:
        registry.migrate()
        if root:
            become_root(registry)
        if seeds:
            with registry.reading() as connection:
                empty = is_empty(connection)
            if empty:
                with reporting("Loading the bundled releases") as bar:
                    seeding.seed(registry, [Release.bundled(version) for version in seeds], bar.describe)
        yield registry


@contextmanager
def temporary_registry() -> Iterator[Registry]:
    """An empty registry on a private Postgres, which is deleted afterwards."""
    with (
        TemporaryDirectory(prefix="lexicode-") as folder,
        private_cluster(Path(folder)) as cluster,
        closing(Registry(cluster.url)) as registry,
    ):
        registry.migrate()
        yield registry


def _seed_versions() -> list[str]:
    versions = bundle.versions()
    last = os.environ.get("LEXICODE_SEED") or bundle.LATEST
    if last not in (*versions, bundle.LATEST):
        raise RegistryError(f"LEXICODE_SEED cannot be {last[:40]!r}; use one of {', '.join(versions)}, or unset it")
    return versions if last == bundle.LATEST else versions[: versions.index(last) + 1]


def newer_bundled(connection: Connection) -> list[str]:
    """The bundled versions above the registry's newest standard release, oldest first."""
    newest = newest_standard(connection)
    return [version for version in bundle.versions() if not newest or order(version) > order(newest.version)]


def load_in_turn(registry: Registry, wanted: Release, progress: Callable[[str], None]) -> Iterator[Published]:
    """Load a release. A bundled one comes after the earlier ones, so that locks which name those are served too."""
    with registry.reading() as connection:
        missing = [Release.bundled(version) for version in newer_bundled(connection)]
    digests = [release.digest for release in missing]
    due = missing[: digests.index(wanted.digest) + 1] if wanted.digest in digests else [wanted]
    if wanted.digest in digests:
        seeding.seed(registry, due, progress)
    for release in due:
        yield load(registry, release, progress=progress)


def become_root(registry: Registry) -> None:
    with registry.reading() as connection:
        if is_root(connection):
            return
    with registry.writing() as connection:
        try:
            connection.execute(update(State).values(root=True))
        except IntegrityError as error:
            raise RegistryError(f"{cause(error)}; leave out --root, or start the root in a new database") from error
        audit.record(connection, audit.OPERATOR, "registry.root", "registry")
