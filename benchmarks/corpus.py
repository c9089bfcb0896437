"""`lexicode corpus` beside bare `encode_batch`, on FILES repeated to a given size."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import lexicode
from lexicode.corpus import Corpus
from lexicode.inputs.documents import read_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    tokenizer, texts = lexicode.load(release="latest"), list(read_texts(arguments.files))
    content = "".join(texts).encode()
    copies = -(-arguments.megabytes * 10**6 // len(content))
    megabytes = copies * len(content) / 1e6

    with tempfile.TemporaryDirectory() as folder:
        text, shards = Path(folder, "text.txt"), Path(folder, "shards")
        with text.open("wb") as file:
            file.writelines([content] * copies)
            os.fsync(file.fileno())
        command = [sys.executable, "-m", "lexicode", "corpus", text, "-o", shards, "--table", tokenizer.path]
        began = time.perf_counter()
        job = subprocess.Popen([*command, "--threads", str(arguments.threads)])
        _, _, used = os.wait4(job.pid, 0)
        wall, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
        size = sum(path.stat().st_size for path in shards.iterdir()) / Corpus(shards).tokens
    print(f"corpus        {megabytes / wall:.0f} MB/s, {megabytes / cpu:.0f} MB a CPU second")
    print(f"              {used.ru_maxrss / 1024:.0f} MB of memory, {size:.2f} bytes a token")

    began, began_cpu = time.perf_counter(), time.process_time()
    for _ in range(copies):
        tokenizer.encode_batch(texts, threads=arguments.threads)
    wall, cpu = time.perf_counter() - began, time.process_time() - began_cpu
    print(f"encode_batch  {megabytes / wall:.0f} MB/s, {megabytes / cpu:.0f} MB a CPU second")


if __name__ == "__main__":
    main()
