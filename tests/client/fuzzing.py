"""Builds and runs the native fuzzer under ASan and UBSan. For a long run: python -m tests.client.fuzzing MINUTES"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lexicode import Profile
from lexicode.compiler import compile_table
from lexicode.formats.table import Table
from tests.tiny_release import write_tiny_release

NATIVE = Path(__file__).parents[2] / "clients/python/native"
FLAGS = "-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
PROFILES = [Profile(), Profile(attach=True, markers=True, share="concept"), Profile(split="morphemes", share="surface")]


def build(folder):
    for command in (
        ["-S", NATIVE, "-B", folder, "-DLEXICODE_FUZZ=1", f"-DCMAKE_CXX_FLAGS={FLAGS}"],
        ["--build", folder, "-j2"],
    ):
        subprocess.run(["cmake", *command], check=True, stdout=subprocess.DEVNULL)
    return folder / "fuzz"


def unpacked_tables(release, folder):
    for number, profile in enumerate(PROFILES):
        compile_table(release, profile, folder / "table.lxc")
        (sections := folder / f"sections-{number}").mkdir()
        for name, content in Table(folder / "table.lxc").sections.items():
            content.tofile(sections / name)
        yield sections


def fuzz(program, sections, seed, rounds):
    return subprocess.run([program, sections, str(seed), str(rounds)], capture_output=True, text=True, timeout=900)


def main(minutes, folder):
    program, tables = build(folder), list(unpacked_tables(write_tiny_release(folder / "release"), folder))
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
