"""A command is held at its last statement by a table lock, and killed there."""

import resource

import pytest
from sqlalchemy import text

from lexicode_registry import releases
from lexicode_registry.admin.startup import load_in_turn
from lexicode_registry.releases.loading import is_empty
from lexicode_registry.store.models import UNITS
from tests.registry.store import sample
from tests.registry.store.commands import failure, start, wait_until_blocked
from tests.registry.store.sample import add_word, held, versions


@pytest.fixture
def kill(tmp_path):
    def kill_before_commit(registry, *arguments):
        with registry.engine.connect() as blocker:
            blocker.execute(text("LOCK audit_log"))
            process = start(*arguments, registry=registry, env={"TMPDIR": str(tmp_path)})
            wait_until_blocked(registry, process)
            process.kill()
            process.communicate()

    return kill_before_commit


def test_a_killed_cut_publishes_nothing_and_loses_nothing(root, kill):
    unit = add_word(root, "tram")
    kill(root, "release")
    assert versions(root) == ["1.0.0"]
    assert releases.cut(root).version == "1.1.0"
    assert unit in held(root, UNITS.c.id, version="1.1.0")


def test_a_killed_first_load_leaves_an_empty_registry(registry, first_release, kill):
    kill(registry, "load", first_release.path)
    with registry.reading() as connection:
        assert is_empty(connection)
    assert releases.load(registry, first_release).digest == first_release.digest


def test_a_killed_sync_keeps_the_mirrors_own_units(mirror, kill, tmp_path):
    unit = add_word(mirror, "tram")
    kill(mirror, "load", sample.written(tmp_path / "next", "1.1.0").path)
    assert versions(mirror) == ["1.0.0"]
    assert add_word(mirror, "van") == unit + 1


@pytest.mark.parametrize("arguments", [["export", "release", "a.zip"], ["backup", "saved"]])
def test_a_command_that_cannot_write_its_file_leaves_nothing(root, tmp_path, arguments):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    env = {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    assert "cannot write" in failure(start(*arguments, registry=root, env=env, cwd=tmp_path, preexec_fn=limit_files))
    assert list(tmp_path.iterdir()) == []
    assert versions(root) == ["1.0.0"]


@pytest.mark.parametrize("held_at", [1, 2])
def test_a_load_of_the_latest_that_was_killed_between_two_releases_completes(root, bundle, tmp_path, held_at):
    later = [sample.written(tmp_path / version, version) for version in ("1.0.0", "1.1.0", "1.2.0")]
    bundle(*later)
    announced = []

    def die(step):
        announced.append(step)
        if announced.count("Making search keys") == held_at:
            raise SystemExit

    with pytest.raises(SystemExit):
        list(load_in_turn(root, later[-1], die))
    assert len(versions(root)) == held_at
    list(load_in_turn(root, later[-1], announced.append))
    assert versions(root) == ["1.0.0", "1.1.0", "1.2.0"]
