"""Time the site's pages, with a queue of 1,000 open proposals.

    python -m benchmarks.registry_pages DATA_DIR [--repeats 10]

DATA_DIR is a scratch folder: the bundled releases are loaded into it, and made-up proposals are filed. Times are CPU
time, the server's and Postgres's together, so they hold on a busy machine. Needs Linux.
"""

import itertools
import json
import random
import statistics
import string
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import click
from sqlalchemy import text

from benchmarks.registry_service import Client, Word, mistyped, served
from lexicode_registry.people import accounts
from lexicode_registry.store.database import Registry

# Places in /proc/PID/stat, after the name.
_PARENT, _TICKS_OF_ENDED = 1, slice(13, 15)
QUEUE = 1_000
LARGE, LARGE_WORDS = 5, 500

PAGES: dict[str, Callable[[Word, random.Random], str]] = {
    "start": lambda *_: "/",
    "search, whole word": lambda word, _: f"/search?{urlencode({'q': word.key})}",
    "search, 2 letters": lambda word, _: f"/search?{urlencode({'q': word.key[:2]})}",
    "search, a slip": lambda word, chance: f"/search?{urlencode({'q': mistyped(word.key, chance)})}",
    "a word": lambda word, _: f"/units/{word.id}",
    "languages": lambda *_: "/languages",
    "a language's list": lambda word, _: f"/languages/{word.language}?task=formless",
    "words to confirm": lambda word, _: f"/languages/{word.language}",
    "queue": lambda *_: "/proposals",
    "queue, largest first": lambda *_: "/proposals?order=largest",
    "queue, searched": lambda word, _: f"/proposals?{urlencode({'q': word.key})}",
    "proposal of 1 word": lambda _, chance: f"/proposals/{chance.randint(LARGE + 1, QUEUE)}",
    "proposal of 500 words": lambda _, chance: f"/proposals/{chance.randint(1, LARGE)}",
    "audit log": lambda *_: "/audit",
    "releases": lambda *_: "/releases",
    "compare with now": lambda *_: "/compare",
    "compare with 1.0.0": lambda word, _: f"/compare?old=1.0.0&new=latest&language={word.language}",
}


def fill_queue(registry: Registry, port: int) -> None:
    with registry.engine.begin() as connection:
        filed = connection.execute(text("SELECT count(*) FROM proposals")).scalar_one()
        client = Client(port, accounts.issue_token(connection, "benchmark", "contributor"))
    spellings = ("zqx" + "".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=4))
    for number in range(QUEUE):
        words = list(itertools.islice(spellings, LARGE_WORDS if number < LARGE else 1))
        changes = [
            {"op": "add_unit", "language": "en", "text": word, "forms": [{"text": f"{word}s", "features": "N;PL"}]}
            for word in words
        ]
        if number >= filed and "id" not in json.loads(
            client.ask("", "/v1/proposals", {"title": words[0], "changes": changes})
        ):
            raise click.ClickException("a proposal was refused")


def cpu_milliseconds(registry: Registry, server: int) -> Callable[[], float]:
    """A clock for the server's threads and Postgres's processes. Those that have ended count through their parent."""
    with registry.reading() as connection:
        backend = connection.execute(text("SELECT pg_backend_pid()")).scalar_one()
    postgres = int(_status(Path("/proc", str(backend)))[_PARENT])

    def read() -> float:
        total = 10.0 * sum(map(int, _status(Path("/proc", str(postgres)))[_TICKS_OF_ENDED]))
        for task in (*Path("/proc").glob("[0-9]*"), *Path(f"/proc/{server}/task").iterdir()):
            with suppress(OSError):
                if task.parent.name == "task" or int(_status(task)[_PARENT]) == postgres:
                    total += int((task / "schedstat").read_text().split()[0]) / 1e6
        return total

    return read


def _status(process: Path) -> list[str]:
    return (process / "stat").read_text().rpartition(")")[2].split()


@click.command()
@click.argument("data_dir", type=click.Path(path_type=Path))
@click.option("--repeats", default=10)
def main(data_dir: Path, repeats: int) -> None:
    with served(data_dir, 1) as (registry, port, words, server):
        fill_queue(registry, port)
        clock = cpu_milliseconds(registry, server)
        print(f"{'ms of CPU':24}{'first':>8}{'median':>8}{'slowest':>8}")
        for name, path in PAGES.items():
            client, chance, times = Client(port), random.Random(name), []
            for _ in range(1 + repeats):
                before = clock()
                client.ask(name, path(chance.choice(words), chance))
                times.append(clock() - before)
            if set(client.statuses) != {200}:
                raise click.ClickException(f"{name} was answered with {dict(client.statuses)}")
            print(f"{name:24}{times[0]:8.0f}{statistics.median(times[1:]):8.0f}{max(times[1:]):8.0f}", flush=True)


if __name__ == "__main__":
    main()
