"""Time a served registry, and load it. Server, Postgres and clients all run on this machine.

    python -m benchmarks.registry_service latency DATA_DIR [--clients 8] [--seconds 15] [--workers 1]
    python -m benchmarks.registry_service load DATA_DIR [--clients 16] [--seconds 120] [--workers 1]

DATA_DIR is a scratch folder: the seed is loaded into it, and `load` adds made-up words and a release. Needs Linux.
"""

import http.client
import itertools
import json
import os
import random
import statistics
import string
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import click
from sqlalchemy import text

from lexicode_registry.admin.startup import open_registry
from lexicode_registry.people import accounts
from lexicode_registry.store.database import Registry

SAMPLE = """
    SELECT id, language, key, coalesce((SELECT max(text) FROM forms WHERE unit = id), text) FROM units
    WHERE kind IN ('lemma', 'phrase') AND length(key) > 2 ORDER BY md5(id::text) LIMIT 50000
"""


class Word(NamedTuple):
    id: int
    language: str
    key: str
    spelling: str


def mistyped(key: str, chance: random.Random) -> str:
    place = chance.randrange(len(key))
    return key[:place] + chance.choice(string.ascii_lowercase) + key[place + 1 :]


def search(**parameters: str) -> str:
    return f"/v1/units?{urlencode(parameters)}"


READS: dict[str, Callable[[Word, random.Random], str]] = {
    "look-up": lambda word, _: f"/v1/lookup?{urlencode({'text': word.spelling})}",
    "search, whole word": lambda word, _: search(q=word.key),
    "search, 1 to 3 letters": lambda word, chance: search(q=word.key[: chance.randint(1, 3)]),
    "search, one language": lambda word, chance: search(q=word.key[: chance.randint(1, 3)], language=word.language),
    "search, near": lambda word, chance: search(q=mistyped(word.key, chance), match="near"),
    "unit": lambda word, _: f"/v1/units/{word.id}",
}


class Client:
    """Plain `http.client`, since the load shares its cores with the server."""

    def __init__(self, port: int, token: str = "") -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=900)
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        self.statuses: Counter[int] = Counter()
        self.times: dict[str, list[float]] = defaultdict(list)

    def ask(self, name: str, path: str, body: object = None) -> bytes:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        started = time.perf_counter()
        self._connection.request(method, path, content, self._headers)
        answer = self._connection.getresponse()
        read = answer.read()
        self.times[name].append(1000 * (time.perf_counter() - started))
        self.statuses[answer.status] += 1
        return read


@contextmanager
def served(data_dir: Path, workers: int) -> Iterator[tuple[Registry, int, list[Word], int]]:
    command = [sys.executable, "-m", "lexicode_registry.cli", "serve", "--port=0", "--write-limit=0"]
    with open_registry(data_dir, root=True) as registry, (data_dir / "serve.log").open("w") as log:
        with registry.reading() as connection:
            words = [Word(*row) for row in connection.execute(text(SAMPLE))]
            sizes = connection.execute(text("SELECT count(*), (SELECT count(*) FROM forms) FROM units")).one()
        print("{:,} units, {:,} forms".format(*sizes))
        command.append(f"--workers={workers}")
        environment = os.environ | {"LEXICODE_DATA_DIR": str(data_dir)}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as server:
            try:
                port = int(server.stdout.readline().rpartition(":")[2]) if server.stdout else 0
                Client(port).ask("ready", "/readyz")
                yield registry, port, words, server.pid
            finally:
                server.terminate()


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def report(clients: list[Client], seconds: float) -> None:
    for name in dict.fromkeys(name for client in clients for name in client.times):
        times = [took for client in clients for took in client.times[name]]
        cuts = statistics.quantiles(times, n=100) if times[1:] else times * 99
        print(f"{name:24}{len(times) / seconds:7.0f}/s   p50 {cuts[49]:7.1f} ms   p95 {cuts[94]:7.1f} ms")
    statuses = sum((client.statuses for client in clients), Counter[int]())
    if max(statuses) >= 400:
        raise click.ClickException(f"some requests failed: {dict(statuses)}")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("data_dir", type=click.Path(path_type=Path))
@click.option("--clients", default=8)
@click.option("--seconds", default=15.0)
@click.option("--workers", default=1)
def latency(data_dir: Path, clients: int, seconds: float, workers: int) -> None:
    """Each client sends its next request as soon as it has an answer, for random words of the catalogue."""

    def read(name: str, number: int) -> Client:
        client, chance, ends = Client(port), random.Random(f"{name} {number}"), time.monotonic() + seconds
        while time.monotonic() < ends:
            client.ask(name, READS[name](chance.choice(words), chance))
        return client

    with served(data_dir, workers) as (_, port, words, pid), ThreadPoolExecutor(clients) as pool:
        for name in READS:
            before = cpu_seconds(pid)
            finished = list(pool.map(read, [name] * clients, range(clients)))
            report(finished, seconds)
            if workers == 1:
                requests = sum(client.statuses.total() for client in finished)
                print(f"{'':24}{1000 * (cpu_seconds(pid) - before) / requests:9.1f} ms of the server's CPU a request")


@main.command()
@click.argument("data_dir", type=click.Path(path_type=Path))
@click.option("--clients", default=16)
@click.option("--seconds", default=120.0)
@click.option("--workers", default=1)
def load(data_dir: Path, clients: int, seconds: float, workers: int) -> None:
    """Each client reads six times, proposes a word, and accepts every fourth. A quarter in, a release is cut."""
    run = "".join(random.choices(string.ascii_lowercase, k=6))
    spellings = (run + "".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=5))
    filed: dict[int, str] = {}
    accepted: dict[str, tuple[int, float, float]] = {}

    def work(token: str, own: list[str]) -> Client:
        client, chance = Client(port, token), random.Random(own[0])
        for turn, word in enumerate(itertools.takewhile(lambda _: time.monotonic() < ends, own)):
            for name, path in READS.items():
                client.ask(name, path(chance.choice(words), chance))
            change = {
                "op": "add_unit",
                "language": "en",
                "text": word,
                "forms": [{"text": f"{word}s", "features": "N;PL"}],
            }
            number = json.loads(client.ask("propose", "/v1/proposals", {"title": word, "changes": [change]}))["id"]
            filed[number] = word
            if turn % 4 == 0:
                sent = time.monotonic()
                (unit,) = json.loads(client.ask("accept", f"/v1/proposals/{number}/accept", {}))["units"]
                accepted[word] = unit, sent, time.monotonic()
        return client

    with served(data_dir, workers) as (registry, port, words, _), ThreadPoolExecutor(clients) as pool:
        with registry.engine.begin() as connection:
            tokens = [accounts.issue_token(connection, f"client{n}", "admin") for n in range(clients)]
        shares = [list(itertools.islice(spellings, 20_000)) for _ in tokens]
        ends = time.monotonic() + seconds
        working = pool.map(work, tokens, shares)
        time.sleep(seconds / 4)
        cutter, cut_began = Client(port, tokens[0]), time.monotonic()
        version = json.loads(cutter.ask("cut", "/v1/releases", {}))["version"]
        cut_ended = time.monotonic()
        finished = [*working, cutter]
        report(finished, seconds)
        released = _released(Client(port), version, [f"{word}s" for word in accepted])
        with registry.reading() as connection:
            held: dict[Any, Any] = {row.id: row.title for row in connection.execute(text("SELECT * FROM proposals"))}
            units = {row.text: row.id for row in connection.execute(text(f"SELECT * FROM units WHERE text ~ '^{run}'"))}
    before = {word for word, (_, _, answered) in accepted.items() if answered < cut_began}
    after = {word for word, (_, sent, _) in accepted.items() if sent > cut_ended}
    during = len(accepted) - len(before) - len(after)
    print(f"{sum(client.statuses.total() for client in finished):,} requests, {len(filed):,} proposals,", end=" ")
    print(f"{len(accepted):,} accepted, {during:,} of them during the cut")
    if not filed.items() <= held.items() or units != {word: unit for word, (unit, _, _) in accepted.items()}:
        raise click.ClickException("a write that was acknowledged is lost")
    if not before <= released or after & released:
        raise click.ClickException(f"{version} is not one state of the catalogue")
    print(f"no write lost; {version} holds every word accepted before the cut began, and none from after it")


def _released(client: Client, version: str, forms: list[str]) -> set[str]:
    bodies = ({"texts": forms[start : start + 1000], "release": version} for start in range(0, len(forms), 1000))
    items = (item for body in bodies for item in json.loads(client.ask("check", "/v1/lookup", body))["items"])
    return {reading["text"] for item in items for reading in item["readings"]}


if __name__ == "__main__":
    main()
