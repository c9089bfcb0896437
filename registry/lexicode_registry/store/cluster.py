"""A private Postgres in a data folder, on a Unix socket. The first process to need it starts it; the last stops it."""

import fcntl
import os
import pwd
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg
from filelock import FileLock
from psycopg.conninfo import make_conninfo

from lexicode.errors import RegistryError

_LINUX = sys.platform == "linux"
_INSTALLS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)
_MAX_SOCKET_FOLDER_BYTES = 88
_START_SECONDS = 600
_START_ATTEMPTS = 20
_WAL_SEGMENT_BYTES = 16 << 20
_SETTINGS = """
listen_addresses = ''
shared_buffers = 256MB
work_mem = 32MB
maintenance_work_mem = 256MB
max_wal_size = 2GB
wal_level = minimal
max_wal_senders = 0
random_page_cost = 1.1
client_connection_check_interval = 1s
"""


class NoRegistryError(RegistryError):
    """A place that was only to be read holds no registry."""


def program(name: str, major: int | None = None) -> Path:
    """One of Postgres's programs, of the given major version or else the newest."""
    if chosen := os.environ.get("LEXICODE_POSTGRES_BIN"):
        folders = [Path(chosen)]
    else:
        folders = [folder for pattern in _INSTALLS for folder in Path("/").glob(pattern)]
        folders += [Path(found).resolve().parent for found in [shutil.which(name)] if found]
    versions = {_major(folder / name): folder / name for folder in folders if (folder / name).is_file()}
    if not versions or (major is not None and major not in versions):
        raise RegistryError(
            f"cannot find {name} of Postgres {major or '14 or later'}; install it (apt-get install postgresql, "
            "brew install postgresql), name its folder in LEXICODE_POSTGRES_BIN, or set DATABASE_URL"
        )
    return versions[major or max(versions)]


def _major(path: Path) -> int:
    banner = subprocess.run([path, "--version"], capture_output=True, text=True, check=False).stdout
    number = banner.partition("(PostgreSQL) ")[2][:2]
    return int(number) if number.isdigit() else 0


class Cluster:
    """Use `private_cluster`."""

    def __init__(self, folder: Path, descriptor: int) -> None:
        self.folder = folder
        self._descriptor = descriptor
        # Postgres refuses to run as root, and its user may not pass through the folder's parents: so it is handed
        # the open folder. That also keeps the socket's path short.
        self._inside = f"/proc/self/fd/{descriptor}" if _LINUX else str(folder)
        host = str(folder)
        if len(os.fsencode(host)) > _MAX_SOCKET_FOLDER_BYTES or "," in host:
            if not _LINUX:
                raise RegistryError(f"{folder} cannot hold a socket; choose a short --data-dir without a comma")
            host = f"/proc/{os.getpid()}/fd/{descriptor}"
        self.url = make_conninfo(host=host, port=5432, user="lexicode", dbname="postgres")
        self.turn = FileLock(folder.with_name("postgres.lock"))

    def start(self) -> None:
        """Have the server answer, whether it is new, stopped, running or has crashed."""
        with self.turn:
            if not (self.folder / "data").exists():
                self._create()
            deadline, attempts = time.monotonic() + _START_SECONDS, 0
            while not self._answers():
                # The backends of a killed server take a moment to let go of its shared memory.
                if attempts == _START_ATTEMPTS or time.monotonic() > deadline:
                    raise RegistryError(f"Postgres does not start ({self._last_fault()}); see {self.folder / 'log'}")
                self._forget_zombie()
                if self._control("status").returncode != 0:
                    attempts += 1
                    options = f"-p 5432 -k '{self._inside}'"
                    if self._control("start", "-l", f"{self._inside}/log", "-o", options).returncode == 0:
                        continue
                time.sleep(0.3)

    def stop(self) -> None:
        self._control("stop", "-m", "fast")

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError as error:
            return "too many clients" in str(error)
        return True

    def _last_fault(self) -> str:
        if shutil.disk_usage(self.folder).free < _WAL_SEGMENT_BYTES:
            return "its disk is full, so make room"
        log = self.folder / "log"
        lines = log.read_text(errors="replace").splitlines() if log.exists() else []
        return next((line for line in reversed(lines) if "FATAL" in line or "PANIC" in line), "it gave no reason")

    def _forget_zombie(self) -> None:
        """In a container with no init process, nobody reaps a killed server, and Postgres takes it for a live one."""
        claim = self.folder / "data" / "postmaster.pid"
        with suppress(FileNotFoundError, ProcessLookupError):
            pid = claim.read_text().partition("\n")[0]
            if "\nState:\tZ" in Path("/proc", pid, "status").read_text():
                (self.folder / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
                claim.unlink()

    def _create(self) -> None:
        fresh = self.folder / "data.part"
        shutil.rmtree(fresh, ignore_errors=True)
        # Under the C character type, lower() would know ASCII letters only.
        ctype = "C.UTF-8" if _LINUX else "en_US.UTF-8"
        options = ["-U", "lexicode", "-A", "trust", "-E", "UTF8", "--locale=C", f"--lc-ctype={ctype}"]
        done = self._run(program("initdb"), "-D", f"{self._inside}/{fresh.name}", *options)
        if done.returncode != 0:
            shutil.rmtree(fresh, ignore_errors=True)
            cause = " ".join(done.stderr.split())[:300]
            raise RegistryError(f"cannot create a database in {self.folder} ({cause}); check the folder and its space")
        with (fresh / "postgresql.conf").open("a") as settings:
            settings.write(_SETTINGS)
        fresh.rename(self.folder / "data")

    def _control(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        major = int((self.folder / "data" / "PG_VERSION").read_text())
        return self._run(program("pg_ctl", major), "-D", f"{self._inside}/data", "-t", str(_START_SECONDS), *arguments)

    def _run(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        owner, root = os.fstat(self._descriptor), os.geteuid() == 0
        return subprocess.run(
            command,
            cwd="/",
            env={"PATH": os.defpath},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
            pass_fds=[self._descriptor],
            user=owner.st_uid if root else None,
            group=owner.st_gid if root else None,
            extra_groups=[] if root else None,
        )


@contextmanager
def private_cluster(data_dir: Path, *, create: bool = True) -> Iterator[Cluster]:
    folder = data_dir.resolve() / "postgres"
    with ExitStack() as stack:
        try:
            if not create and not folder.exists():
                raise NoRegistryError(f"{data_dir} holds no registry; check --data-dir")
            # Anyone who can reach the socket is trusted, so the folder's mode is the guard.
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.geteuid() == 0 and folder.stat().st_uid == 0:
                names = {user.pw_name for user in pwd.getpwall()}
                user = pwd.getpwnam("postgres" if "postgres" in names else "nobody")
                for path in (folder, *folder.rglob("*")):
                    os.chown(path, user.pw_uid, user.pw_gid, follow_symlinks=False)
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            cluster = Cluster(folder, descriptor)
            users = stack.enter_context(folder.with_name("postgres.users").open("a"))
            with cluster.turn:
                fcntl.flock(users, fcntl.LOCK_SH)
                stack.callback(_leave, cluster, users.fileno())
                cluster.start()
        except OSError as error:
            raise RegistryError(
                f"cannot use {error.filename or folder}: {error.strerror}; check it, or choose another --data-dir"
            ) from error
        yield cluster


def _leave(cluster: Cluster, users: int) -> None:
    if not (cluster.folder / "data").exists():
        return
    with cluster.turn:
        try:
            fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pass
        else:
            cluster.stop()
        fcntl.flock(users, fcntl.LOCK_UN)
