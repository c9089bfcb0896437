import shutil
import subprocess
from contextlib import closing
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from lexicode import Profile, Tokenizer
from lexicode.compiler import compile_table
from lexicode.formats.release import Release
from tests.tiny_release import write_tiny_release

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The tests of the real registry come first, so that one worker gets them all and loads the release once."""
    items.sort(key=lambda item: "real_registry" not in item.fixturenames)


@pytest.fixture(scope="session")
def loaded_folder(tmp_path_factory):
    from lexicode_registry.releases.seeding import seed
    from lexicode_registry.service import Service
    from lexicode_registry.store.cluster import private_cluster
    from lexicode_registry.store.database import Registry

    folder = tmp_path_factory.mktemp("loaded")
    with private_cluster(folder) as cluster, closing(Registry(cluster.url)) as registry:
        with registry.visitors.connect() as connection:
            connection.exec_driver_sql("ALTER SYSTEM SET fsync = off")
            connection.exec_driver_sql("SELECT pg_reload_conf()")
        registry.migrate()
        seed(registry, [Release.bundled()], lambda _: None)
        with closing(Service(registry, 0)) as service:
            service.count_ahead()
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def real_registry(loaded_folder):
    """`real_registry(folder)` makes that the data folder of a mirror which holds the newest bundled release."""
    copies = []

    def copied(folder):
        copies.append(folder)
        subprocess.run(["cp", "-pR", loaded_folder, folder], check=True)  # shutil would not keep the owner
        return folder

    yield copied
    for folder in copies:
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def bundle(tmp_path_factory, monkeypatch):
    """`bundle(*releases)` adds to the package's releases, which start as none."""
    folder = tmp_path_factory.mktemp("bundle")
    monkeypatch.setattr("lexicode.formats.bundle.FOLDER", folder)

    def add(*releases):
        for release in releases:
            (folder / release.version).symlink_to(release.path)

    return add


@pytest.fixture(scope="session")
def tiny_release(tmp_path_factory):
    return write_tiny_release(tmp_path_factory.mktemp("tiny-release"))


@pytest.fixture(scope="session")
def tiny(tiny_release, tmp_path_factory):
    """`tiny(**profile)` is a tokenizer on the tiny release, with the newest encoder unless another is named."""

    @cache
    def compiled(encoder, profile):
        path = tmp_path_factory.mktemp("tiny-table") / "table.lxc"
        compile_table(tiny_release, profile, path, encoder=encoder)
        return path

    @cache
    def opened(path, backend):
        return Tokenizer(path, backend)

    return lambda backend="native", encoder=None, **profile: opened(compiled(encoder, Profile.of(**profile)), backend)
