"""Opening a registry: find or start its database, migrate it, settle its role and load the seed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import update
from sqlalchemy.exc import IntegrityError

from lexicode.errors import RegistryError
from lexicode.formats.release import Release
from lexicode.support.progress import reporting
from lexicode_registry.people import audit
from lexicode_registry.releases.loading import is_empty, load
from lexicode_registry.store.cluster import private_cluster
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
        yield registry


@contextmanager
def open_registry(data_dir: Path | None = None, *, root: bool = False, seed: bool = True) -> Iterator[Registry]:
    """A registry that is ready for use. Once it has been opened as the root, it stays the root."""
    with connect(data_dir) as registry:
        registry.migrate()
        if root:
            become_root(registry)
        if seed:
            with registry.reading() as connection:
                empty = is_empty(connection)
            if empty:
                with reporting("Loading the seed") as bar:
                    load(registry, Release.bundled(), progress=bar.describe)
        yield registry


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
