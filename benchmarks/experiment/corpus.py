"""The texts of one experiment: what is trained on, what is tuned on and what is reported on."""

import hashlib
import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs.documents import read_texts

BLOCK_BYTES = 4096


def shuffled_blocks(path: Path) -> list[str]:
    """A file as runs of whole lines in a fixed random order, so that any prefix is a sample of all of it."""
    lines = (f"{line}\n" for text in read_texts([path]) for line in text.removesuffix("\n").split("\n"))
    blocks: list[list[str]] = []
    size = BLOCK_BYTES
    for line in lines:
        if size >= BLOCK_BYTES:
            blocks.append([])
            size = 0
        blocks[-1].append(line)
        size += len(line.encode())
    if len(blocks) < 2:
        raise InputError(f"{path} is too short; give at least {2 * BLOCK_BYTES:,} bytes of text, in lines")
    random.Random(0).shuffle(blocks)
    return ["".join(block) for block in blocks]


def sample(blocks: list[str], most_bytes: int) -> str:
    """The leading blocks, up to the one that reaches `most_bytes`."""
    taken, size = [], 0
    for block in blocks:
        if size >= most_bytes:
            break
        taken.append(block)
        size += len(block.encode())
    return "".join(taken)


class Source(NamedTuple):
    path: Path
    language: str
    most_bytes: int

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: list[str]  # The first is that of the held-out text.
    pool: str  # Tokenizers learn from all of it, and models from as much of it as their budget allows.
    development: str
    test: str
    outside: str  # Text of another domain, or nothing.

    @classmethod
    def read(cls, sources: list[Source], held_out: Path, outside: Path | None, held_out_bytes: int) -> "Corpus":
        held = shuffled_blocks(held_out)
        return cls(
            name="+".join(source.name for source in sources),
            languages=list(dict.fromkeys(source.language for source in sources)),
            pool="".join(sample(shuffled_blocks(source.path), source.most_bytes) for source in sources),
            development=sample(held[0::2], held_out_bytes),
            test=sample(held[1::2], held_out_bytes),
            outside=sample(shuffled_blocks(outside), held_out_bytes // 2) if outside else "",
        )

    @property
    def texts(self) -> list[str]:
        return [self.pool, self.development, self.test, self.outside]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256("\0".join(self.texts).encode()).hexdigest()[:12]
