import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sqlalchemy import text

from lexicode.errors import RegistryError
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.store.database import is_root
from lexicode_registry.store.models import UNITS
from tests.registry.store.commands import failure, output, start, wait_until_blocked
from tests.registry.store.sample import add_word, held, versions


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory, first_release):
    """A folder that only its owner can reach, with a path that is awkward and too long for a socket."""
    locked = tmp_path_factory.mktemp("locked")
    locked.chmod(0o700)
    folder = locked / ("từ điển's, folder " * 6)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DATABASE_URL", raising=False)
        (locked / "1.0.0").symlink_to(first_release.path)
        patch.setattr("lexicode.formats.bundle.FOLDER", locked)
        with open_registry(folder, root=True):
            pass
    return folder


def server_pid(data_dir):
    claim = data_dir / "postgres" / "data" / "postmaster.pid"
    return int(claim.read_text().split()[0]) if claim.exists() else None


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can reach a socket by a long path")


def test_the_seed_the_role_and_the_data_survive_a_restart(data_dir):
    with open_registry(data_dir) as registry:
        unit = add_word(registry, "lasting")
    assert server_pid(data_dir) is None
    with open_registry(data_dir) as registry, registry.reading() as connection:
        assert versions(registry)[0] == "1.0.0"
        assert is_root(connection)
        assert unit in held(registry, UNITS.c.id)
    assert [path.stat().st_mode & 0o777 for path in (data_dir.parent, data_dir / "postgres")] == [0o700, 0o700]


def test_a_command_shares_the_running_server_and_leaves_it_running(data_dir):
    with open_registry(data_dir) as registry:
        pid = server_pid(data_dir)
        version, _ = output("release", "--data-dir", data_dir).split()
        assert versions(registry)[-1] == version
        assert server_pid(data_dir) == pid


def test_postgres_killed_during_a_cut_comes_back_with_all_it_acknowledged(data_dir):
    with open_registry(data_dir) as registry:
        before, unit = versions(registry), add_word(registry, "acknowledged")
        blocker = registry.engine.connect()
        blocker.execute(text("LOCK audit_log"))
        cutting = start("release", "--data-dir", data_dir)
        wait_until_blocked(registry, cutting)
        for pid in [server_pid(data_dir), *blocker.scalars(text("SELECT pid FROM pg_stat_activity"))]:
            os.kill(pid, signal.SIGKILL)
        assert "run this again" in failure(cutting)
        blocker.invalidate()

        assert versions(registry) == before
        assert unit in held(registry, UNITS.c.id)
        assert add_word(registry, "next") == unit + 1


def test_a_killed_server_that_nobody_reaped_does_not_block_the_next(data_dir):
    owner = (data_dir / "postgres").stat().st_uid
    with subprocess.Popen(["true"], user=owner) as zombie:
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        claim = Path(data_dir, "postgres", "data", "postmaster.pid")
        claim.write_text(f"{zombie.pid}\n")
        os.chown(claim, owner, -1)
        with open_registry(data_dir) as registry:
            assert "bus" in held(registry, UNITS.c.text)


def test_a_missing_postgres_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXICODE_POSTGRES_BIN", str(tmp_path))
    with pytest.raises(RegistryError, match="apt-get install postgresql"), open_registry(tmp_path):
        pass


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RegistryError, match="choose another --data-dir"), open_registry(tmp_path / "file" / "data"):
        pass


def test_a_database_url_that_fails_gives_one_line_without_the_password(tmp_path):
    for url in (f"postgresql+psycopg://me:hunter2@/x?host={tmp_path}", "mysql://me:hunter2@/x"):
        line = failure(start("release", env={"DATABASE_URL": url}))
        assert "DATABASE_URL" in line
        assert "hunter2" not in line
