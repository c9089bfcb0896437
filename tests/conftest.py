from functools import cache

import pytest
from hypothesis import HealthCheck, settings

from lexicode import Profile, Tokenizer
from lexicode.compiler import compile_table
from tests.tiny_release import write_tiny_release

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
    """`tiny(**profile)` is a tokenizer on the tiny release."""

    @cache
    def compiled(profile):
        path = tmp_path_factory.mktemp("tiny-table") / "table.lxc"
        compile_table(tiny_release, profile, path)
        return path

    @cache
    def opened(path, backend):
        return Tokenizer(path, backend)

    return lambda backend="native", **profile: opened(compiled(Profile.of(**profile)), backend)
