"""Time and memory of importing a generated UniMorph file into an empty registry, and of importing it again.

python -m benchmarks.importing [FORMS] [FORMS_A_LEMMA]

Processor time and memory of Postgres are read from /proc, so this runs on Linux.
"""

import json
import os
import random
import re
import resource
import sys
import time
from itertools import chain, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

from lexicode.formats.records import Source
from lexicode_registry.admin.startup import open_registry
from lexicode_registry.catalogue.writer import write
from lexicode_registry.importers.importing import read
from lexicode_registry.importers.resource import Resource
from lexicode_registry.store.database import Registry, driver

SOURCE = Source("generated", "CC0-1.0", "rule", "Random syllables", "")
SYLLABLES = [consonant + vowel for consonant in "бвгдклмнпрст" for vowel in "аеиоу"]


def generate(path: Path, forms: int, each: int) -> None:
    chance = random.Random(0)
    cells = list(islice(product(("NOM", "GEN", "DAT", "ACC", "INS", "ESS"), ("SG", "PL"), ("DEF", "INDF")), each))
    with path.open("w", encoding="utf-8") as file:
        for _ in range(forms // len(cells)):
            lemma = "".join(chance.choices(SYLLABLES, k=6))
            file.writelines(f"{lemma}\t{lemma}{SYLLABLES[n]}\tN;{';'.join(cell)}\n" for n, cell in enumerate(cells))


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(registry: Registry, path: Path) -> dict[str, object]:
    with registry.writing() as connection:
        server = driver(connection).info.backend_pid
        wall, own, theirs = time.perf_counter(), time.process_time(), processor_seconds(server)
        report = write(connection, chain([SOURCE], read("unimorph", Resource(path, "ru"))), SOURCE.name)
    (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server}/status").read_text())
    return {
        "units_added": report.added["units"],
        "forms_added": report.added["forms"],
        "wall_s": round(time.perf_counter() - wall, 1),
        "python_cpu_s": round(time.process_time() - own, 1),
        "postgres_cpu_s": round(processor_seconds(server) - theirs, 1),
        "python_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "postgres_mb": int(peak) // 1024,
    }


def main(forms: int = 1_000_000, each: int = 12) -> None:
    # The benchmark's words must never reach a registry that is in use.
    os.environ.pop("DATABASE_URL", None)
    with TemporaryDirectory() as scratch, open_registry(Path(scratch, "registry"), seed=False) as registry:
        generate(Path(scratch, "forms.tsv"), forms, each)
        for run in ("first", "second"):
            print(json.dumps({"import": run, **measure(registry, Path(scratch, "forms.tsv"))}), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
