"""One Postgres for the whole run, and a fresh database for each test, copied from a migrated template."""

import itertools

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from lexicode_registry.admin.startup import become_root
from lexicode_registry.store.cluster import private_cluster
from lexicode_registry.store.database import Registry

_numbers = itertools.count()


def _connect(server, database):
    return Registry(make_conninfo(host=server.info.host, user=server.info.user, dbname=database))


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """An autocommit connection to the server. The database `migrated` is the template."""
    with (
        private_cluster(tmp_path_factory.mktemp("cluster")) as cluster,
        psycopg.connect(cluster.url, autocommit=True) as server,
    ):
        server.execute("ALTER SYSTEM SET fsync = off")
        server.execute("SELECT pg_reload_conf()")
        server.execute("CREATE DATABASE migrated")
        template = _connect(server, "migrated")
        template.migrate()
        template.close()
        yield server


@pytest.fixture
def new_registry(postgres):
    """`new_registry(root=False)` gives an empty registry. Its `url` serves as DATABASE_URL for commands."""
    made = {}

    def make(root=False, template="migrated"):
        name = f"test{next(_numbers)}"
        postgres.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        made[name] = _connect(postgres, name)
        if root:
            become_root(made[name])
        return made[name]

    yield make
    for name, registry in made.items():
        registry.close()
        postgres.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def registry(new_registry):
    """An empty root."""
    return new_registry(root=True)
