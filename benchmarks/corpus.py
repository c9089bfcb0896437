"""`lexicode corpus` beside bare `encode_batch`, on FILES repeated to a given size: medians, with quartiles."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

import lexicode
from lexicode.corpus import Corpus
from lexicode.inputs.documents import read_texts

TITLES = (
    "corpus, MB a second",
    "encode_batch, MB a second",
    "corpus over encode_batch",
    "the same, in CPU time",
    "peak MB of corpus",
    "bytes a token",
)


def command_times(text: Path, tokenizer: lexicode.Tokenizer, threads: int) -> tuple[float, float, float, float]:
    """The seconds, CPU seconds and peak megabytes of the whole command, and the bytes that it wrote for a token."""
    with tempfile.TemporaryDirectory(dir=text.parent) as shards:
        command = [sys.executable, "-m", "lexicode", "corpus", text, "-o", shards, "--table", tokenizer.path]
        began = time.perf_counter()
        job = subprocess.Popen([*command, "--threads", str(threads)], stdout=subprocess.DEVNULL)
        _, _, used = os.wait4(job.pid, 0)
        seconds = time.perf_counter() - began
        size = sum(path.stat().st_size for path in Path(shards).iterdir()) / Corpus(shards).tokens
    return seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=5, help="pairs, in which the two take turns")
    arguments = parser.parse_args()
    tokenizer, texts = lexicode.load(release="latest"), list(read_texts(arguments.files))
    content = "".join(texts).encode()
    copies = -(-arguments.megabytes * 10**6 // len(content))
    megabytes = copies * len(content) / 1e6

    runs = []
    with tempfile.TemporaryDirectory() as folder:
        with (text := Path(folder, "text.txt")).open("wb") as file:
            file.writelines([content] * copies)
            os.fsync(file.fileno())
        for _ in range(arguments.runs):
            seconds, cpu, memory, size = command_times(text, tokenizer, arguments.threads)
            began, began_cpu = time.perf_counter(), time.process_time()
            for _ in range(copies):
                tokenizer.encode_batch(texts, threads=arguments.threads)
            bare, bare_cpu = time.perf_counter() - began, time.process_time() - began_cpu
            runs.append((megabytes / seconds, megabytes / bare, bare / seconds, bare_cpu / cpu, memory, size))
    for title, values in zip(TITLES, zip(*runs, strict=True), strict=True):
        print("{:34}{:.2f} ({:.2f}–{:.2f})".format(title, median(values), *np.percentile(values, [25, 75])))


if __name__ == "__main__":
    main()
