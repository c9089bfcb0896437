"""The shard format. A token is one number, `code * span + row`, stored as its low 16 bits and the rest.

`code` indexes the shard's dictionary of modifiers, and `span` is the number of rows rounded up to a multiple of 2^16.
"""

import hashlib
import re
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode import _native
from lexicode.encoder.tokenizer import Tokens
from lexicode.errors import FormatError, MismatchError

FORMAT = 1
MAGIC = b"LXS\0"
SHARD_NAME = re.compile(r"[0-9]+-[0-9]+\.lxs")
# Magic, format, table digest, rows, bytes of a high part, and the numbers of modifiers, documents and tokens.
_HEADER = struct.Struct("<4sI32sIIQQQ")


class ShardEntry(NamedTuple):
    """What a manifest says of one shard."""

    name: str
    documents: int  # that start in it
    tokens: int
    bytes: int
    sha256: str


def _pages(rows: int) -> int:
    return (rows + 0xFFFF) >> 16


class ShardWriter:
    def __init__(self, table: str, rows: int) -> None:
        self._table, self._rows = table, rows
        self._codes = _native.ModifierCodes()
        self._starts: list[NDArray[np.int64]] = []
        self._low: list[NDArray[np.uint16]] = []
        self._high: list[NDArray[Any]] = []
        self._tokens = 0

    def add(self, ids: NDArray[np.int32], modifiers: NDArray[np.int64], starts: NDArray[np.int64]) -> None:
        """Append tokens. `starts` are the places among them where a document begins."""
        self._starts.append(starts + self._tokens)
        self._tokens += len(ids)
        low, high = np.empty(len(ids), np.int16), np.empty(len(ids), np.int32)
        self._codes.split(ids, modifiers, _pages(self._rows), low, high)
        self._low.append(low.view("<u2"))
        self._high.append(high.astype(self._high_type))

    def write(self, file: IO[bytes], name: str) -> ShardEntry:
        starts, high = np.concatenate(self._starts).astype("<u4"), self._high_type
        counts = len(self._codes), len(starts), self._tokens
        header = _HEADER.pack(MAGIC, FORMAT, bytes.fromhex(self._table), self._rows, high.itemsize, *counts)
        checksum, size = hashlib.sha256(), 0
        # The wider array comes first, so that each is aligned.
        highs = [block.astype(high, copy=False) for block in self._high]
        tokens = [*highs, *self._low] if high.itemsize > 1 else [*self._low, *highs]
        for section in (
            np.frombuffer(header, np.uint8),
            np.frombuffer(self._codes.modifiers(), "<i8"),
            starts,
            *tokens,
        ):
            checksum.update(section.data)
            file.write(section.data)
            size += section.nbytes
        return ShardEntry(name, len(starts), self._tokens, size, checksum.hexdigest())

    @property
    def _high_type(self) -> np.dtype[Any]:
        return np.min_scalar_type(max(1, len(self._codes) * _pages(self._rows)) - 1).newbyteorder("<")


class Shard:
    """A mapped shard. Opening checks its shape against the manifest, and `verify` its every byte."""

    def __init__(self, path: Path, entry: ShardEntry, table: str) -> None:
        self._path, self._entry = path, entry
        try:
            self._bytes = np.asarray(np.memmap(path, np.uint8, "r"))
            magic, version, digest, self._rows, width, *counts = _HEADER.unpack_from(self._bytes.data)
        except (OSError, ValueError, struct.error) as error:
            raise self._damaged(str(error)) from error
        if magic != MAGIC:
            raise self._damaged("it does not start as a shard does")
        if version != FORMAT:
            raise FormatError(f"{path} is shard format {version}, not {FORMAT}; upgrade lexicode")
        if digest.hex() != table:
            raise MismatchError(
                f"{path} is of table {digest.hex()}, and its corpus of {table}; encode the corpus again"
            )
        modifiers, documents, tokens = counts
        size = _HEADER.size + 8 * modifiers + 4 * documents + (2 + width) * tokens
        shaped = (documents, tokens, size, size) == (entry.documents, entry.tokens, entry.bytes, len(self._bytes))
        if not shaped or width not in (1, 2, 4) or not 0 < self._rows < 1 << 31:
            raise self._damaged("its size is not the one listed")
        self._at = _HEADER.size
        self._modifiers, self.starts = self._section("<i8", modifiers), self._section("<u4", documents)
        if width == 1:
            self._low, self._high = self._section("<u2", tokens), self._section("u1", tokens)
        else:
            self._high, self._low = self._section(f"<u{width}", tokens), self._section("<u2", tokens)

    def read(self, start: int, stop: int) -> Tokens:
        codes, pages = np.divmod(self._high[start:stop].astype(np.int64), _pages(self._rows))
        ids = (pages << 16 | self._low[start:stop]).astype(np.int32)
        if len(ids) and (ids.max() >= self._rows or codes.max() >= len(self._modifiers)):
            raise self._damaged("it holds a token that its table does not have")
        return ids, self._modifiers[codes]

    def verify(self) -> None:
        if hashlib.sha256(self._bytes.data).hexdigest() != self._entry.sha256:
            raise self._damaged("its checksum does not match")

    def _section(self, kind: str, count: int) -> NDArray[Any]:
        section = np.frombuffer(self._bytes, kind, count, self._at)
        self._at += section.nbytes
        return section

    def _damaged(self, cause: str) -> FormatError:
        return FormatError(f"{self._path} is not an intact shard ({cause}); copy it again, or encode the corpus again")


def joined(parts: Iterable[Tokens]) -> Tokens:
    ids, modifiers = zip((np.empty(0, np.int32), np.empty(0, np.int64)), *parts, strict=True)
    return np.concatenate(ids), np.concatenate(modifiers)
