"""The table file: a header, a directory, and aligned sections that are used in place through mmap."""

import json
import mmap
import os
import struct
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode import _native
from lexicode.errors import FormatError, InputError, MismatchError
from lexicode.formats.sections import ADDED_MEANING, MEANING, Rules
from lexicode.formats.versions import checked_encoder

MAGIC = b"\x89LXC\r\n\x1a\n"
FORMAT = 1
# The arrangement of the search sections. They follow from the meaning, so another arrangement is simply rebuilt.
LAYOUT = 6

# Magic, format, directory size, file size, CRC-32 of the directory, SHA-256 of all that follows the header.
_HEADER = struct.Struct("<8sIIQI32s")
_ALIGNMENT = 64
_RECORDS = MEANING | ADDED_MEANING

Bytes = NDArray[np.uint8]


def _digest(encoder: int, sections: dict[str, Bytes]) -> str:
    import hashlib

    digest = hashlib.sha256(f"encoder {encoder}\n".encode())
    for name in sorted(_RECORDS.keys() & sections.keys()):
        digest.update(f"{name} {len(sections[name])}\n".encode())
        digest.update(sections[name].data)
    return digest.hexdigest()


def _checksum(*parts: bytes | memoryview) -> bytes:
    import hashlib

    checksum = hashlib.sha256()
    for part in parts:
        checksum.update(part)
    return checksum.digest()


def _with_index(meaning: dict[str, Bytes]) -> dict[str, Bytes]:
    return meaning | {name: np.frombuffer(built, np.uint8) for name, built in _native.build_index(meaning).items()}


def write_table(path: Path, meaning: dict[str, NDArray[Any]], metadata: dict[str, Any]) -> str:
    """Index a table's meaning, write both, and return its digest."""
    from lexicode.support.files import replacing

    sections = _with_index({name: meaning[name].view(np.uint8) for name in _RECORDS if name in meaning})
    digest = _digest(metadata["encoder"], sections)
    places, offset = {}, 0
    body: list[bytes | memoryview] = []
    for name, section in sections.items():
        places[name] = (offset, len(section))
        body += [section.data, bytes(-len(section) % _ALIGNMENT)]
        offset += len(section) + len(body[-1])
    directory = json.dumps({"digest": digest, "layout": LAYOUT, "metadata": metadata, "sections": places}).encode()
    directory += b" " * (-(_HEADER.size + len(directory)) % _ALIGNMENT)
    size = _HEADER.size + len(directory) + offset
    header = _HEADER.pack(MAGIC, FORMAT, len(directory), size, zlib.crc32(directory), _checksum(directory, *body))
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines([header, directory, *body])
    return digest


class Table:
    """An open table. Opening checks the header and the directory; `verify` checks every byte."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise InputError(f"expected a table's path, not {path!r:.60}; `lexicode.load()` gives the default table")
        self.path = Path(path).absolute()
        try:
            with self.path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(f"cannot read the table {path}: {error.strerror}; run `lexicode compile`") from error
        except ValueError as error:
            raise self.damaged("it is empty") from error
        # Look-ups are scattered, so they gain from few large pages, where the system has them for files.
        with suppress(AttributeError, OSError):
            self._map.madvise(mmap.MADV_HUGEPAGE)
        try:
            self._read_directory()
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error) as error:
            raise self.damaged(error) from error

    def _read_directory(self) -> None:
        if self._map[: len(MAGIC)] != MAGIC:
            raise FormatError(f"{self.path} is not a Lexicode table; make one with `lexicode compile`")
        _, version, length, size, crc, self._checksum = _HEADER.unpack_from(self._map)
        if version != FORMAT:
            raise FormatError(f"{self.path} is table format {version}, not {FORMAT}; upgrade lexicode")
        if size != len(self._map):
            raise ValueError(f"it has {len(self._map):,} bytes, not {size:,}")
        start = _HEADER.size + length
        if zlib.crc32(text := self._map[_HEADER.size : start]) != crc:
            raise ValueError("its directory fails its checksum")
        directory = json.loads(text)
        self.digest = str(directory["digest"])
        self.metadata: dict[str, Any] = directory["metadata"]
        self.encoder = checked_encoder(self.metadata["encoder"], self.path)
        self._layout = directory["layout"]
        self._stored = {
            name: np.frombuffer(self._map, np.uint8, count, start + offset)
            for name, (offset, count) in directory["sections"].items()
        }
        self._meaning = {name: self._stored[name].view(dtype) for name, dtype in MEANING.items()}
        for name, dtype in ADDED_MEANING.items():
            self._meaning[name] = self._stored[name].view(dtype) if name in self._stored else np.zeros(1, dtype)
        self.rules = Rules(*self._meaning["rules"][0].tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (str(self.path), self.digest)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """The records of a section, without the last, which stands for nothing."""
        return self._meaning[name][:-1]

    @cached_property
    def sections(self) -> dict[str, Bytes]:
        if self._layout == LAYOUT:
            return self._stored
        self.verify()
        return _with_index(self._stored_meaning())

    def _stored_meaning(self) -> dict[str, Bytes]:
        return {name: self._stored[name] for name in _RECORDS if name in self._stored}

    def renewed(self) -> "Table":
        """For a file that Lexicode owns: store the present layout, so that no later opening has to derive it."""
        if self._layout == LAYOUT:
            return self
        self.verify()
        with suppress(OSError, InputError):  # it still works where it cannot be written
            write_table(self.path, self._stored_meaning(), self.metadata)
        return Table(self.path)

    def text(self, offset: int, length: int) -> str:
        return self["text"][offset : int(offset) + int(length)].tobytes().decode("utf-16-le", "replace")

    def margins(self) -> tuple[list[str], list[str]]:
        """The texts of the values of `prefix` and of `ending`."""
        first, prefixes = self.rules.first_margin, self.rules.prefixes
        rows = self["rows"][first : first + prefixes + self.rules.endings]
        texts = [self.text(label, length) for label, length in rows[["label", "label_length"]].tolist()]
        return texts[:prefixes], texts[prefixes:]

    def verify(self) -> None:
        with memoryview(self._map) as content:
            if _checksum(content[_HEADER.size :]) != self._checksum:
                raise self.damaged("it fails its checksum")
        if (digest := _digest(self.metadata["encoder"], self._stored)) != self.digest:
            raise self.damaged(f"its digest is {digest}, not {self.digest}")

    def damaged(self, cause: object) -> FormatError:
        return FormatError(f"the table {self.path} is damaged ({cause}); delete it and compile it again")


def _reopen(path: str, digest: str) -> Table:
    table = Table(path)
    if table.digest != digest:
        raise MismatchError(f"{path} is now table {table.digest}, not {digest}; compile the pinned one again")
    return table
