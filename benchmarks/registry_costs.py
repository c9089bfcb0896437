"""What a release of one word costs, and what a visitor's dearest requests cost, on the real catalogue.

    python -m benchmarks.registry_costs DATA_DIR [--searches 300]

DATA_DIR is a scratch folder: the bundled releases are loaded into it, and releases are cut. Times are CPU time, the
server's and Postgres's together, so they hold on a busy machine. Needs Linux.
"""

import itertools
import json
import os
import random
import resource
import secrets
import string
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import click
from sqlalchemy import text

from benchmarks.registry_pages import cpu_milliseconds
from benchmarks.registry_service import Client, mistyped, served
from lexicode.formats import bundle
from lexicode.registry_client import RefusedError, RegistryClient
from lexicode_registry.people import accounts
from lexicode_registry.store.database import Registry

# English, and the language with the largest table.
CORRECTED = ("en", "fi")
UPLOADED_WORDS = 49_000


def spent(clock: Callable[[], float], work: Callable[[], object]) -> float:
    before = clock()
    work()
    return clock() - before


def kept_bytes(registry: Registry) -> int:
    with registry.reading() as connection:
        return int(
            connection.scalar(text("SELECT pg_total_relation_size('members') + pg_total_relation_size('manifests')"))
        )


def pin(*arguments: str) -> tuple[float, int]:
    """A new project's pin on an empty cache: its CPU seconds, and the bytes that it downloads."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with TemporaryDirectory() as folder:
        command, environment = [sys.executable, "-m", "lexicode", "pin", *arguments], {"LEXICODE_CACHE": folder}
        subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, capture_output=True)
        fetched = sum(path.stat().st_size for path in Path(folder).glob("releases/*.zip"))
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, fetched


def releasing(registry: Registry, client: RegistryClient, clock: Callable[[], float]) -> None:
    for language in CORRECTED:
        word = "zqx" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(8))
        forms = [{"text": f"{word}t", "features": "N;PL"}]
        client.accept(
            client.propose(word, [{"op": "add_unit", "language": language, "text": word, "forms": forms}])["id"]
        )
        before, milliseconds = kept_bytes(registry), spent(clock, client.cut_release)
        grown = kept_bytes(registry) - before
        print(f"a cut of one word in {language}: {milliseconds / 1000:.1f} s, {grown:,} bytes kept")
    seconds, fetched = pin("--registry", client.url)
    print(f"pinning it: {seconds:.1f} s and {fetched:,} bytes; a bundled pin takes {pin()[0]:.1f} s", flush=True)


def refused_upload(client: RegistryClient) -> None:
    words = ("zqy" + "".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=4))
    with TemporaryDirectory() as folder:
        (path := Path(folder, "words.csv")).write_text("\n".join(["word", *itertools.islice(words, UPLOADED_WORDS)]))
        try:
            client.read_table(path, language="en")
        except RefusedError:
            return
    raise click.ClickException("the upload was not refused")


@click.command()
@click.argument("data_dir", type=click.Path(path_type=Path))
@click.option("--searches", default=300)
def main(data_dir: Path, searches: int) -> None:
    with served(data_dir, 1) as (registry, port, words, server):
        clock, reader, chance = cpu_milliseconds(registry, server), Client(port), random.Random(0)
        reader.ask("", "/")
        queries = {
            "as spelled": lambda word: word.spelling,
            "in Latin letters": lambda word: word.key,
            "2 letters": lambda word: word.key[:2],
            "a slip": lambda word: mistyped(word.key, chance),
        }
        for (name, typed), path in itertools.product(queries.items(), ("/search", "/v1/units")):
            addresses = [f"{path}?{urlencode({'q': typed(word)})}" for word in chance.sample(words, searches)]
            times = sorted(spent(clock, partial(reader.ask, "", address)) for address in addresses)
            median, slow = times[searches // 2], times[searches * 95 // 100]
            print(f"{path}, {name}: median {median:.0f} ms, 95th percentile {slow:.0f} ms", flush=True)
        old, new = bundle.versions()[-2:]
        cursor, times = "", []
        for _ in range(200):
            before = clock()
            cursor = json.loads(reader.ask("", f"/v1/releases/{old}/diff/{new}?limit=500&cursor={cursor}"))["next"]
            times.append(clock() - before)
        print(f"500 differences of {old} and {new}: first page {times[0]:.0f} ms, 200th {times[-1]:.0f}", flush=True)
        if set(reader.statuses) != {200}:
            raise click.ClickException(f"some requests were answered with {dict(reader.statuses)}")
        with registry.engine.begin() as connection:
            token = accounts.issue_token(connection, "benchmark-admin", "admin")
        with RegistryClient(f"http://127.0.0.1:{port}", token) as client:
            print(f"refusing {UPLOADED_WORDS:,} words: {spent(clock, partial(refused_upload, client)) / 1000:.1f} s")
            releasing(registry, client, clock)


if __name__ == "__main__":
    main()
