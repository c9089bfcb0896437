"""Fit to TRAIN with each merging method, and count the tokens of HELD_OUT."""

import argparse
import tempfile
import time
from pathlib import Path

import lexicode
from lexicode.fitting import fit
from lexicode.fitting.learning import METHODS
from lexicode.inputs.documents import read_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("held_out")
    parser.add_argument("--language", required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[4096, 32_000])
    arguments = parser.parse_args()
    held_out = "".join(read_texts([arguments.held_out]))

    print("| rows | fitted | bytes per token | CPU seconds | file, kB |\n|--:|---|--:|--:|--:|")
    for size in arguments.sizes:
        profile = {"languages": [arguments.language], "size": size}
        plain = lexicode.load(**profile)
        print(f"| {size:,} | no | {len(held_out.encode()) / len(plain.encode(held_out)):.3f} | | |")
        for phrases, method in ((phrases, method) for phrases in (False, True) for method in METHODS):
            began = time.process_time()
            extension = fit(read_texts([arguments.train]), plain, method=method, phrases=phrases)
            seconds = time.process_time() - began
            with tempfile.TemporaryDirectory() as folder:
                extension.write(path := Path(folder, "fitted"))
                rate = len(held_out.encode()) / len(lexicode.load(extension=path, **profile).encode(held_out))
                name = method + ("" if phrases else ", no phrases")
                print(
                    f"| {size:,} | {name} | {rate:.3f} | {seconds:.0f} | {path.stat().st_size / 1e3:.0f} |", flush=True
                )


if __name__ == "__main__":
    main()
