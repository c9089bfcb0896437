"""CPU time and peak memory of a first load, with an empty cache, beside the start of fastokens with o200k."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.lengths import table

LOADS = {
    "default table": "",
    "Sinhala in 32,000 rows": "languages=['si'], size=32_000",
    "1.0.0, default table": "release='1.0.0'",
}


def cost(program: str) -> tuple[float, float]:
    """The seconds and megabytes of a new process."""
    with tempfile.TemporaryDirectory() as cache:
        process = subprocess.Popen([sys.executable, "-c", program], env=os.environ | {"LEXICODE_CACHE": cache})
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {program}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("o200k", type=Path, help="o200k_base.tiktoken")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    peer = f"import fastokens; fastokens.Tokenizer.from_tiktoken({str(arguments.o200k)!r}, encoding='o200k_base')"
    programs = {"fastokens": peer} | {name: f"import lexicode; lexicode.load({given})" for name, given in LOADS.items()}
    # The programs take turns, so that a busy moment does not fall on one alone.
    runs = [{name: cost(program) for name, program in programs.items()} for _ in range(arguments.runs)]
    rows = [["", "CPU seconds", "over fastokens", "peak MB"]]
    for name in programs:
        seconds, megabytes = zip(*(run[name] for run in runs), strict=True)
        ratio = median(seconds) / median(run["fastokens"][0] for run in runs)
        spread = f"{median(seconds):.1f} ({min(seconds):.1f} to {max(seconds):.1f})"
        rows.append([name, spread, f"{ratio:.1f}", f"{median(megabytes):.0f}"])
    print(table(rows))


if __name__ == "__main__":
    main()
