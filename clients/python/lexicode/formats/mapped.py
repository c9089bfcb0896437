"""The container of tables and dictionaries: a header, a directory, and aligned sections that are used through mmap."""

import json
import mmap
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexicode.errors import FormatError, InputError

Bytes = NDArray[np.uint8]

# Magic, format, directory size, file size, CRC-32 of the directory, SHA-256 of all that follows the header.
_HEADER = struct.Struct("<8sIIQI32s")
_ALIGNMENT = 64


class FileKind(NamedTuple):
    name: str
    magic: bytes
    version: int
    command: str  # which makes one


def with_end(section: NDArray[Any]) -> NDArray[Any]:
    """Each section ends with one record that stands for nothing, so that none is empty."""
    return np.append(np.ascontiguousarray(section).view(np.uint8), np.zeros(section.itemsize, np.uint8)).view(
        section.dtype
    )


def write_mapped(path: Path, kind: FileKind, about: Mapping[str, Any], sections: Mapping[str, Bytes]) -> None:
    from lexicode.support.files import replacing

    places, offset = {}, 0
    body: list[bytes | memoryview] = []
    for name, section in sections.items():
        places[name] = (offset, len(section))
        body += [section.data, bytes(-len(section) % _ALIGNMENT)]
        offset += len(section) + len(body[-1])
    directory = json.dumps({**about, "sections": places}).encode()
    directory += b" " * (-(_HEADER.size + len(directory)) % _ALIGNMENT)
    size, checksum = _HEADER.size + len(directory) + offset, _checksum(directory, *body)
    header = _HEADER.pack(kind.magic, kind.version, len(directory), size, zlib.crc32(directory), checksum)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines([header, directory, *body])


class MappedFile:
    """Opening checks the header and the directory; `verify` checks every byte."""

    def __init__(self, path: str | os.PathLike[str], kind: FileKind) -> None:
        self.path, self._kind = Path(path).absolute(), kind
        try:
            with self.path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(f"cannot read the {kind.name} {path}: {error.strerror}; run `{kind.command}`") from error
        except ValueError as error:
            raise self.damaged("it is empty") from error
        # Look-ups are scattered, so they gain from few large pages, where the system has them for files.
        with suppress(AttributeError, OSError):
            self._map.madvise(mmap.MADV_HUGEPAGE)
        with self.reading():
            self._read_directory()

    def _read_directory(self) -> None:
        name, magic, newest, command = self._kind
        if self._map[: len(magic)] != magic:
            raise FormatError(f"{self.path} is not a Lexicode {name}; make one with `{command}`")
        _, version, length, size, crc, self._checksum = _HEADER.unpack_from(self._map)
        if version != newest:
            raise FormatError(f"{self.path} is {name} format {version}, not {newest}; upgrade lexicode")
        if size != len(self._map):
            raise ValueError(f"it has {len(self._map):,} bytes, not {size:,}")
        start = _HEADER.size + length
        if zlib.crc32(text := self._map[_HEADER.size : start]) != crc:
            raise ValueError("its directory fails its checksum")
        self.directory: dict[str, Any] = json.loads(text)
        self.stored: dict[str, Bytes] = {
            name: np.frombuffer(self._map, np.uint8, count, start + offset)
            for name, (offset, count) in self.directory["sections"].items()
        }

    def verify(self) -> None:
        with memoryview(self._map) as content:
            if _checksum(content[_HEADER.size :]) != self._checksum:
                raise self.damaged("it fails its checksum")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The file is used unverified, so what it holds may contradict itself."""
        try:
            yield
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
            struct.error,
        ) as error:
            raise self.damaged(error) from error

    def damaged(self, cause: object) -> FormatError:
        return FormatError(f"the {self._kind.name} {self.path} is damaged ({cause}); delete it and compile it again")


def _checksum(*parts: bytes | memoryview) -> bytes:
    import hashlib  # late, so that opening a file does not load OpenSSL

    checksum = hashlib.sha256()
    for part in parts:
        checksum.update(part)
    return checksum.digest()
