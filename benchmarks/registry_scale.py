"""Time a registry on the seed, and on a catalogue generated to be several times its size.

Run `generate NEW_FOLDER --times 10`, then `registry` and `compile` on that folder.
Prints one JSON line a step. CPU time and memory include Postgres. Needs Linux.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from lexicode.formats import ids
from lexicode.formats.records import LANGUAGE_TABLES, SHARED_TABLES, Form, Identifier, Link, Note, Unit
from lexicode.formats.release import Release, member_name, serialize, write_release
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.browse.search import Filters, search
from lexicode_registry.browse.snapshot import Snapshot
from lexicode_registry.store.database import Registry

STRIDE = 1 << 22
IMPORTED_LEMMAS = 20_000
QUERIES = 1000
COMPILE = """
import pathlib, sys, lexicode.compiler, lexicode.formats.profile, lexicode.formats.release
release, table = map(pathlib.Path, sys.argv[1:])
lexicode.compiler.compile_table(lexicode.formats.release.Release(release), lexicode.formats.profile.Profile(), table)
"""


def enlarged(seed: Release, times: int) -> Iterator[tuple[str, bytes]]:
    """The seed with copies of its units and their facts. A copy is a tenth as frequent, and has a prefix."""
    for table in SHARED_TABLES:
        yield member_name(table), seed.content(member_name(table))
    for language in seed.folders:
        beginnings = Counter(unit.text[:2] for unit in seed.read(Unit, language))
        prefixes = [prefix for prefix, _ in beginnings.most_common(times - 1)]
        for table in LANGUAGE_TABLES:
            name = member_name(table, language)
            parts = [seed.content(name)]
            if table in (Unit, Form, Link, Identifier, Note):
                originals: list[Any] = seed.read(table, language)
                originals = [record for record in originals if record[0] in ids.STANDARD]
                parts += [serialize(copy(r, n, prefix) for r in originals) for n, prefix in enumerate(prefixes, 1)]
            yield name, b"".join(line + b"\n" for line in sorted(b"".join(parts).split(b"\n")[:-1]))


def copy(record: Any, number: int, prefix: str) -> tuple[Any, ...]:
    unit, zipf = record[0] + number * STRIDE, max(getattr(record, "zipf", 0) - 10, 0)
    if isinstance(record, Unit):
        return (
            unit,
            record.kind,
            prefix + record.text,
            record.homograph + 100 * number,
            record.status,
            zipf,
            *record[6:],
        )
    if isinstance(record, Form):
        return unit, record.inflection, record.variant, prefix + record.text, zipf, *record[5:]
    if isinstance(record, Link) and record.target in ids.STANDARD:
        return unit, record.relation, record.position, record.target + number * STRIDE, record.source
    return unit, *record[1:]


class Server:
    """What the private Postgres has used, read from /proc."""

    def __init__(self, folder: Path) -> None:
        self.pid = (folder / "postgres/data/postmaster.pid").read_text().split()[0]

    def usage(self) -> tuple[float, float]:
        """CPU seconds so far, and the megabytes that its processes now have to themselves."""
        ticks = kilobytes = 0
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(FileNotFoundError, ProcessLookupError):
                fields = dict(line.split(":", 1) for line in status.read_text().splitlines())
                if self.pid in (fields["Pid"].strip(), fields["PPid"].strip()):
                    ticks += sum(map(int, status.with_name("stat").read_text().rpartition(")")[2].split()[11:15]))
                    kilobytes += int(fields.get("RssAnon", "0").split()[0])
        return ticks / os.sysconf("SC_CLK_TCK"), kilobytes / 1024


def measure(server: Server | None, *arguments: object) -> dict[str, float]:
    usage = server.usage if server else lambda: (0.0, 0.0)
    began, (before, peak) = time.monotonic(), usage()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, usage()[1])
        time.sleep(0.5)
    _, process.returncode, own = ended
    if process.returncode:
        raise click.ClickException("the step failed")
    return {
        "seconds": round(time.monotonic() - began, 1),
        "cpu_seconds": round(own.ru_utime + own.ru_stime + usage()[0] - before, 1),
        "megabytes": own.ru_maxrss // 1024,
        "postgres_megabytes": round(peak),
    }


def search_times(server: Server, registry: Registry, words: list[str]) -> dict[str, float]:
    """Whole words, beginnings and misspellings, in turn."""
    taken, before = [], time.process_time() + server.usage()[0]
    with registry.reading() as connection:
        snapshot = Snapshot.of(connection, None)
        for number, word in enumerate(words):
            began = time.perf_counter()
            search(snapshot, (word, word[:3], f"{word[:1]}q{word[2:]}")[number % 3], None, Filters(), None, 20)
            taken.append(1000 * (time.perf_counter() - began))
    return {
        "mean_cpu_ms": round(1000 * (time.process_time() + server.usage()[0] - before) / len(words), 1),
        "median_ms": round(statistics.median(taken), 1),
        "p95_ms": round(statistics.quantiles(taken, n=20)[-1], 1),
    }


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--times", default=1, help="The catalogue's size, in seeds.")
def generate(folder: Path, times: int) -> None:
    """Write the release, and a file of 100,000 new forms to import."""
    seed = Release.bundled()
    english = sorted({unit.text for unit in seed.read(Unit, "en") if unit.text.isascii() and unit.text.isalpha()})
    cells = {"": "V;NFIN", "s": "V;PRS;3;SG", "ed": "V;PST", "ing": "V;V.PTCP;PRS", "en": "V;V.PTCP;PST"}
    lemmas = random.Random(0).sample(english, IMPORTED_LEMMAS)
    folder.mkdir()
    lines = (f"zo{lemma}\tzo{lemma}{ending}\t{cell}\n" for lemma in lemmas for ending, cell in cells.items())
    (folder / "forms.tsv").write_text("".join(lines))
    (folder / "queries.txt").write_text("\n".join(lemmas[:QUERIES]))
    release = write_release(folder / "release", seed.version, seed.unicode, enlarged(seed, times), preset=0)
    report("generate", {"records": sum(member["records"] for member in release.members.values())})


@main.command("registry")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def time_registry(folder: Path) -> None:
    """Load the release, import the forms, search, and cut the next release."""
    os.environ.pop("DATABASE_URL", None)
    with open_registry(folder, root=True, seed=False) as registry:

        def command(step: str, *arguments: object) -> None:
            report(step, measure(Server(folder), "-m", "lexicode_registry.cli", step, *arguments, "--data-dir", folder))

        command("load", folder / "release")
        command("import", "unimorph", folder / "forms.tsv", "--language=en", "--source=generated", "--license=MIT")
        report("search", search_times(Server(folder), registry, (folder / "queries.txt").read_text().split()))
        command("release")


@main.command("compile")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def time_compile(folder: Path) -> None:
    """Compile the default profile."""
    report("compile", measure(None, "-c", COMPILE, folder / "release", folder / "table.lxc"))


def report(step: str, figures: Mapping[str, float]) -> None:
    click.echo(json.dumps({"step": step, **figures}))


if __name__ == "__main__":
    main()
