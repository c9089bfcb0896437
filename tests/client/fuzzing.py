"""Builds and runs the native fuzzer under ASan and UBSan. For a long run: python -m tests.client.fuzzing MINUTES"""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from lexicode import Profile
from lexicode.compiler import compile_table
from lexicode.formats.table import Table
from lexicode.formats.versions import ENCODERS
from tests.client.encoder.sample import write_sample_release

NATIVE = Path(__file__).parents[2] / "clients/python/native"
FLAGS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
PROFILES = [
    Profile(weights={"it": 0, "ja": 0}),
    Profile(attach=True, markers=True, share="concept"),
    Profile(split="morphemes", share="surface"),
]


def build(folder):
    for command in (
        ["-S", NATIVE, "-B", folder, "-DLEXICODE_FUZZ=1", f"-DCMAKE_CXX_FLAGS={FLAGS}"],
        ["--build", folder, "-j2"],
    ):
        subprocess.run(["cmake", *command], check=True, stdout=subprocess.DEVNULL)
    return folder / "fuzz"


def unpacked_tables(folder):
    release = write_sample_release(folder / "release")
    for number, (profile, encoder) in enumerate(product(PROFILES, ENCODERS)):
        compile_table(release, profile, folder / "table.lxc", encoder=encoder)
        (sections := folder / f"sections-{number}").mkdir()
        for name, content in Table(folder / "table.lxc").sections.items():
            content.tofile(sections / name)
        yield sections


def fuzz(program, sections, seed, rounds):
    return subprocess.run([program, sections, str(seed), str(rounds)], capture_output=True, text=True, timeout=900)


def main(minutes, folder):
    program, tables = build(folder), list(unpacked_tables(folder))
    deadline = time.monotonic() + 60 * minutes
    seed = int(time.time())
    while time.monotonic() < deadline:
        seed += 1
        result = fuzz(program, tables[seed % len(tables)], seed, 10_000)
        print(f"seed {seed}: {result.stdout}{result.stderr}", end="", flush=True)
        result.check_returncode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(float(sys.argv[1]), Path(scratch))
