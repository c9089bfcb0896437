"""Dividing the input into parts. They depend on the files alone, so any number of workers gives the same shards."""

from collections.abc import Iterator
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import storage
from lexicode.inputs.documents import MAX_RECORD_BYTES, FilePart, InputOptions
from lexicode.support.extras import require

_PROBE = 1 << 16


class CorpusInput(NamedTuple):
    path: str
    size: int
    stamp: str  # changes when the file does


class Part(NamedTuple):
    number: int
    spans: list[FilePart]
    size: int  # as stored
    stamps: list[str]


def plan(inputs: list[CorpusInput], reading: InputOptions, shard_bytes: int) -> list[Part]:
    """Large files are cut and small ones gathered, to about `shard_bytes` a part."""
    parts, part = [], Part(0, [], 0, [])
    for file in inputs:
        for span, size in _spans(file.path, file.size, reading, shard_bytes):
            if part.spans and part.size + size > shard_bytes:
                parts.append(part)
                part = Part(len(parts), [], 0, [])
            part.spans.append(span)
            part.stamps.append(file.stamp)
            part = part._replace(size=part.size + size)
    return [*parts, part]


def _spans(path: str, size: int, reading: InputOptions, shard_bytes: int) -> Iterator[tuple[FilePart, int]]:
    kind = reading.format_of(path)
    if size <= shard_bytes or storage.is_compressed(path) or kind == "csv" or not reading.is_utf8:
        yield FilePart(path), size
    elif kind == "parquet":
        yield from _row_groups(path, size)
    else:
        yield from _byte_ranges(path, size, reading, shard_bytes)


def _row_groups(path: str, size: int) -> Iterator[tuple[FilePart, int]]:
    with storage.opened(path) as (file, _):
        try:
            groups = require("pyarrow.parquet", "corpus").ParquetFile(file).num_row_groups
        except ValueError as error:
            raise InputError(f"cannot read {path} as Parquet: {error}") from error
    return ((FilePart(path, group, group + 1), size // groups) for group in range(groups))


def _byte_ranges(path: str, size: int, reading: InputOptions, shard_bytes: int) -> Iterator[tuple[FilePart, int]]:
    start, cut, probe = 0, reading.cut(path), min(_PROBE, shard_bytes)
    with storage.opened(path) as (file, _):
        while start < size:
            stop = size
            # With no place to cut in reach, the rest is one span, and its reader reports the overlong record.
            for at in range(
                start + shard_bytes - probe, min(size - probe, start + shard_bytes + MAX_RECORD_BYTES), probe
            ):
                file.seek(at)
                if found := cut.match(file.read(probe)):
                    stop = at + found.end()
                    break
            yield FilePart(path, start, stop), stop - start
            start = stop
