"""Break a registry at random moments of an import, an acceptance and a cut, and check what is left.

    python -m benchmarks.registry_faults NEW_FOLDER [--rounds 5] [--fault command --fault postgres --fault disk]

`disk` fills the folder's file system, which must be a small one of its own. Needs Linux.
"""

import itertools
import os
import random
import shutil
import signal
import string
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
from sqlalchemy import text

from lexicode.errors import RegistryError
from lexicode.formats import ids
from lexicode.registry_client import RegistryClient
from lexicode_registry import releases
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.people import accounts
from lexicode_registry.store.database import Registry

WORDS_AN_IMPORT = 2000
CLIENTS = 3
MOST_TO_FILL = 1 << 30
# An import holds the catalogue's lock, which gives it a transaction id. A cut holds an advisory lock.
BUSY = """
    SELECT count(*) FROM pg_locks l JOIN pg_stat_activity a USING (pid)
    WHERE backend_type = 'client backend' AND (locktype = 'transactionid' OR objid = x'4C584302'::int)
"""


def require(holds: object, promise: str) -> None:
    if not holds:
        raise click.ClickException(f"broken: {promise}")


class Trial:
    def __init__(self, registry: Registry, folder: Path, scratch: Path) -> None:
        self.registry, self.folder, self.scratch = registry, folder, scratch
        self.random = random.Random(0)
        self.words = map("".join, itertools.product(string.ascii_lowercase, repeat=6))
        self.seconds: dict[str, float] = {}
        self.identities: dict[int, str] = {}
        with registry.engine.begin() as connection:
            self.token = accounts.issue_token(connection, "trial", "admin")

    def query(self, statement: str, **parameters: object) -> list[Any]:
        with self.registry.reading() as connection:
            return list(connection.execute(text(statement), parameters))

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        command = [sys.executable, "-m", "lexicode_registry.cli", *arguments, "--data-dir", str(self.folder)]
        environment = os.environ | {"TMPDIR": str(self.scratch)}
        with (self.scratch / "errors").open("w") as errors:
            return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment)

    @contextmanager
    def striking(self, fault: str | None, process: "subprocess.Popen[str]") -> Iterator[None]:
        ballast = self.folder / "ballast"
        if fault == "command":
            process.kill()
        elif fault == "postgres":
            server = int((self.folder / "postgres/data/postmaster.pid").read_text().split()[0])
            for pid in [server, *(row.pid for row in self.query("SELECT pid FROM pg_stat_activity"))]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        elif fault == "disk":
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
        try:
            yield
        finally:
            ballast.unlink(missing_ok=True)

    def interrupt(self, fault: str | None, *arguments: str) -> bool:
        """Whether the command reported success. A run without a fault measures how long its transaction lasts."""
        process = self.start(*arguments)
        while process.poll() is None and not self.query(BUSY)[0][0]:
            time.sleep(0.01)
        began = time.monotonic()
        if fault is None:
            while self.query(BUSY)[0][0]:
                time.sleep(0.01)
            self.seconds[arguments[0]] = time.monotonic() - began
        else:
            time.sleep(self.random.uniform(0, self.seconds[arguments[0]]))
        with self.striking(fault, process):
            process.communicate()
        errors = (self.scratch / "errors").read_text()
        require(process.returncode <= 0 or errors.count("\n") == 1, f"a failure is one line, not {errors}")
        require(fault or process.returncode == 0, f"the command works, but it said {errors}")
        return process.returncode == 0

    def importing(self, fault: str | None) -> bool:
        words = list(itertools.islice(self.words, WORDS_AN_IMPORT))
        path = self.scratch / "words.tsv"
        path.write_text("".join(f"{word}\t{word}s\tN;PL\n" for word in words))
        done = self.interrupt(
            fault, "import", "unimorph", str(path), "--language=en", "--source=trial", "--license=MIT"
        )
        counts = "SELECT count(*), count(f.unit) FROM units u LEFT JOIN forms f ON f.unit = u.id WHERE u.text = ANY(:w)"
        found = tuple(self.query(counts, w=words)[0])
        require(found == (len(words), len(words)) or (found == (0, 0) and not done), "an import is whole or absent")
        return done

    def cutting(self, fault: str | None) -> bool:
        before = len(self.query("SELECT * FROM releases"))
        done = self.interrupt(fault, "release")
        require(len(self.query("SELECT * FROM releases")) > before or not done, "an acknowledged release is kept")
        releases.export_release(self.registry, "latest", self.scratch / "latest.zip").verify()
        return done

    def accepting(self, fault: str | None) -> bool:
        """Clients file and accept one word after another, until the server fails them or is stopped."""
        server = self.start("serve", "--port=0", "--write-limit=0", "--log-level=error")
        url = next(iter(server.stdout or ())).split()[-1]
        accepted: list[str] = []

        def contribute() -> None:
            with suppress(RegistryError), RegistryClient(url, self.token) as client:
                for word in self.words:
                    forms = [{"text": f"{word}s", "features": "N;PL"}]
                    change = {"op": "add_unit", "kind": "lemma", "language": "en", "text": word, "forms": forms}
                    client.accept(client.propose(word, [change])["id"])
                    accepted.append(word)

        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(contribute) for _ in range(CLIENTS)]
            while not accepted and not all(client.done() for client in clients):
                time.sleep(0.01)
            time.sleep(self.random.random())
            with self.striking(fault, server):
                time.sleep(2)
                failed = any(client.done() for client in clients)
            server.terminate()
            server.communicate()
        require(accepted, "the server accepts a word")
        states = self.query(
            "SELECT title, p.status = 'accepted' AS accepted, u.id IS NOT NULL AS unit, f.unit IS NOT NULL AS form "
            "FROM proposals p LEFT JOIN units u ON u.text = title LEFT JOIN forms f ON f.unit = u.id"
        )
        require(all(row.accepted == row.unit == row.form for row in states), "an acceptance is whole or absent")
        require(set(accepted) <= {row.title for row in states if row.accepted}, "an acknowledged acceptance is kept")
        return not failed

    def check_ids(self) -> None:
        now = {row.id: row.text for row in self.query("SELECT id, text FROM units")}
        require(self.identities.items() <= now.items(), "an id keeps its spelling")
        require(sorted(now) == list(ids.STANDARD[: len(now)]), "ids are given once each, in order")
        self.identities = now


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--rounds", default=5)
@click.option("--fault", "faults", multiple=True, type=click.Choice(["command", "postgres", "disk"]))
def main(folder: Path, rounds: int, faults: tuple[str, ...]) -> None:
    if folder.exists() or "DATABASE_URL" in os.environ:
        raise click.UsageError("name a new folder, and unset DATABASE_URL")
    if "disk" in faults and shutil.disk_usage(folder.parent).total > MOST_TO_FILL:
        raise click.UsageError("the disk fault needs a file system of at most 1 GiB")
    with open_registry(folder, root=True, seed=False) as registry, TemporaryDirectory() as scratch:
        # With a release, the registry is no longer empty, so no command loads the seed.
        releases.cut(registry)
        trial = Trial(registry, folder, Path(scratch))
        for action in (trial.importing, trial.accepting, trial.cutting):
            action(None)
            for fault in faults or ("command", "postgres"):
                interrupted = 0
                for _ in range(rounds):
                    interrupted += not action(fault)
                    trial.check_ids()
                click.echo(f"{action.__name__}, {fault}: {interrupted} of {rounds} interrupted; every check held")


if __name__ == "__main__":
    main()
