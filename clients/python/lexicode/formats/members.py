"""How a member of a release is stored: whole, as xz, or as its difference from another member, its base.

A member is known by the SHA-256 of its text. The package, the cache and a registry all hold members in these two ways.
docs/reference/formats.md specifies a difference.
"""

import hashlib
import lzma
import struct
from collections.abc import Callable
from itertools import accumulate, compress, count, groupby, pairwise
from operator import ne

MAX_BYTES = 1 << 30
MAX_BASES = 64

# Gives a member as it is stored, by its digest.
Holder = Callable[[str], bytes]

_MAGIC = b"\x89LXD"
# The magic, the base's digest, the base's size, and the size of the body before it was compressed.
_HEADER = struct.Struct("<4s32sII")
# In a field's place, this says that it is as in the row's model. A table's own carriage returns are escaped.
_AS_MODEL = b"\r"
_SAMPLED_ROWS = 2000


def digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()


def whole(text: bytes, preset: int = 6) -> bytes:
    return lzma.compress(text, preset=preset)


def base_of(stored: bytes) -> str | None:
    """The digest of the member that a difference needs. None for a member that is stored whole."""
    return _HEADER.unpack_from(stored)[1].hex() if stored.startswith(_MAGIC) else None


def read(stored: bytes, sha256: str, size: int, holder: Holder) -> bytes:
    """A member's text, checked against its digest. Raises `ValueError` or `lzma.LZMAError` if it is damaged."""
    differences = []
    while stored.startswith(_MAGIC):
        differences.append((stored, sha256))
        if len(differences) > MAX_BASES or len(stored) < _HEADER.size:
            raise ValueError("its differences lead to no whole table")
        _, base, size, _ = _HEADER.unpack_from(stored)
        sha256 = base.hex()
        stored = holder(sha256)
    text = _checked(_unpacked(stored, size), sha256)
    for stored, sha256 in reversed(differences):
        text = _checked(_applied(stored, text), sha256)
    return text


def difference(base: bytes, text: bytes) -> bytes | None:
    """`text` as the lines that it drops from `base` and those that it adds. None unless it is a sorted table.

    An added line mostly stands for a dropped one, as when a form gets another band. It names that line as its model,
    and spells out only the fields that differ. Fields are stored by column, where like values follow each other.
    """
    base_lines, lines = base.split(b"\n")[:-1], text.split(b"\n")[:-1]
    if _AS_MODEL in text or not text.endswith(b"\n") or lines != sorted(lines):
        return None
    # Hashing lines is most of the work, and a small change leaves nearly all of them at the two ends.
    head = _shared(base_lines, lines)
    tail = _shared(base_lines[head:][::-1], lines[head:][::-1])
    base_lines, lines = base_lines[head : len(base_lines) - tail], lines[head : len(lines) - tail]
    before, now = set(base_lines), set(lines)
    dropped = [line for line in base_lines if line not in now]
    added = [line for line in lines if line not in before]
    widths = {line.count(b"\t") + 1 for line in (*dropped, *added)}
    if len(widths) != 1 or sorted([line for line in base_lines if line in now] + added) != lines:
        return None
    (width,) = widths
    is_kept = [True] * (1 + head) + [line in now for line in base_lines] + [True] * tail
    runs = [len(list(run)) for _, run in groupby(is_kept)]
    runs[0] -= 1
    old, new = _columns(dropped, width), _columns(added, width)
    models = _models(old, new) if dropped else []
    if models:
        new = [
            [_AS_MODEL if field == theirs[model] else field for field, model in zip(ours, models, strict=True)]
            for theirs, ours in zip(old, new, strict=True)
        ]
    steps = [model - previous for previous, model in pairwise([0, *models])]
    body = b"\n".join([_numbers(runs), _numbers(steps), *(map(b"\t".join, new) if added else ())])
    return _HEADER.pack(_MAGIC, hashlib.sha256(base).digest(), len(base), len(body)) + whole(body)


def _shared(ours: list[bytes], theirs: list[bytes]) -> int:
    """How many lines both start with."""
    return next(compress(count(), map(ne, ours, theirs)), min(len(ours), len(theirs)))


def _models(old: list[list[bytes]], new: list[list[bytes]]) -> list[int]:
    """For each new row, the old one with the same unit and spelling, or else the model of the row before."""
    spelling = max(range(1, len(old)), key=lambda column: len(set(old[column][:_SAMPLED_ROWS])), default=0)
    alike = {key: row for row, key in enumerate(zip(old[0], old[spelling], strict=True))}
    models, model = [], 0
    for key in zip(new[0], new[spelling], strict=True):
        model = alike.get(key, model)
        models.append(model)
    return models


def _applied(stored: bytes, base: bytes) -> bytes:
    runs, steps, *columns = _unpacked(stored[_HEADER.size :], _HEADER.unpack_from(stored)[3]).split(b"\n")
    lines, kept, dropped = base.split(b"\n"), list[bytes](), list[bytes]()
    for number, (start, end) in enumerate(pairwise([0, *accumulate(map(int, runs.split()))])):
        if start > end:
            raise ValueError("its difference counts backwards")
        (dropped if number % 2 else kept).extend(lines[start:end])
    new = [column.split(b"\t") for column in columns]
    if steps:
        try:
            models = [dropped[model] for model in accumulate(map(int, steps.split()))]
        except IndexError:
            raise ValueError("its difference names a line that its base lacks") from None
        if sum(map(len, models)) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        new = [
            [model if field == _AS_MODEL else field for model, field in zip(theirs, ours, strict=True)]
            for theirs, ours in zip(_columns(models, len(new)), new, strict=True)
        ]
    return b"\n".join([*sorted([*kept, *map(b"\t".join, zip(*new, strict=True))]), b""])


def _columns(lines: list[bytes], width: int) -> list[list[bytes]]:
    fields = b"\t".join(lines).split(b"\t") if lines else []
    return [fields[column::width] for column in range(width)]


def _numbers(numbers: list[int]) -> bytes:
    return " ".join(map(str, numbers)).encode()


def _unpacked(packed: bytes, size: int) -> bytes:
    unpacker = lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=256 << 20)
    content = unpacker.decompress(packed, min(size, MAX_BYTES) + 1)
    if not unpacker.eof or unpacker.unused_data:
        raise ValueError("its digest does not match")
    return content


def _checked(text: bytes, sha256: str) -> bytes:
    if digest(text) != sha256:
        raise ValueError("its digest does not match")
    return text
