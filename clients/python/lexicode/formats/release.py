"""The release format: sorted text tables, each compressed, and a manifest that the digest covers.

A release is a folder, or the same files in a zip archive. An archive is read in place and never unpacked.
"""

import hashlib
import json
import lzma
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from lexicode.errors import FormatError
from lexicode.formats import bundle
from lexicode.formats.records import LANGUAGE_TABLES, SHARED_TABLES, Source
from lexicode.formats.versions import checked_encoder
from lexicode.support.files import checked_path, replacing
from lexicode.support.outputs import check_output
from lexicode.support.texts import Texts

FORMAT = 2
MANIFEST = "manifest.json"
NOTICE = "NOTICE"
ARCHIVE_OPENING = rb"PK.{28}manifest\.json"
MAX_MANIFEST_BYTES = 16 << 20
MAX_MEMBER_BYTES = 1 << 30
MAX_RELEASE_BYTES = 4 << 30

_SEAL_BYTES = 64
_MEMBER = re.compile(r"([A-Za-z0-9-]{1,64}/)?[a-z]+\.tsv")
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_ESCAPING = str.maketrans(_ESCAPES)

Record = TypeVar("Record", bound=tuple[Any, ...])


def member_name(table: type, language: str | None = None) -> str:
    return f"{SHARED_TABLES[table]}.tsv" if language is None else f"{language}/{LANGUAGE_TABLES[table]}.tsv"


def serialize(records: Iterable[Sequence[object]]) -> bytes:
    """The canonical text of a table: one escaped line a record, sorted bytewise."""
    lines = sorted("\t".join([str(field).translate(_ESCAPING) for field in record]).encode() for record in records)
    return b"\n".join([*lines, b""])


def notice(sources: Iterable[Source]) -> str:
    entries = (f"{s.name} ({s.license}; {s.method})\n  {s.credit}\n  {s.url}".rstrip() for s in sorted(sources))
    return "\n\n".join(["This release is a collection. Each fact keeps the licence of its source.", *entries]) + "\n"


def _digest(manifest: dict[str, Any]) -> str:
    covered = {key: value for key, value in manifest.items() if key != "digest"}
    return hashlib.sha256(json.dumps(covered, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _seal(archive: IO[bytes]) -> bytes:
    """An archive's comment: a checksum of all before it, as zip's own leave its headers out. Stops at the comment."""
    checksum, end = hashlib.sha256(), archive.seek(-_SEAL_BYTES, os.SEEK_END)
    archive.seek(0)
    for at in range(0, end, 1 << 20):
        checksum.update(archive.read(min(1 << 20, end - at)))
    return checksum.hexdigest().encode()


def write_release(
    folder: Path,
    version: str,
    unicode: str,
    members: Iterable[tuple[str, bytes]],
    *,
    encoder: int = 1,
    preset: int = 6,
    previous: "Release | None" = None,
) -> "Release":
    """Write (`member_name`, `serialize`d table) pairs into an empty folder. The manifest comes last."""
    folder.mkdir(parents=True, exist_ok=True)
    listed = {}
    for name, content in members:
        if content:
            path = folder / f"{name}.xz"
            path.parent.mkdir(exist_ok=True)
            sha256 = hashlib.sha256(content).hexdigest()
            if previous and previous.members.get(name, {}).get("sha256") == sha256:
                path.write_bytes(previous._stored(f"{name}.xz", MAX_MEMBER_BYTES))
            else:
                path.write_bytes(lzma.compress(content, preset=preset))
            listed[name] = {"bytes": len(content), "records": content.count(b"\n"), "sha256": sha256}
    manifest: dict[str, Any] = {"format": 1, "version": version, "unicode": unicode, "members": listed}
    # What encoder 1 can compile stays in format 1, so that its digest is the same whichever Lexicode writes it.
    if encoder > 1:
        manifest |= {"format": FORMAT, "encoder": encoder}
    manifest["digest"] = _digest(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1, sort_keys=True) + "\n", "utf-8")
    release = Release(folder)
    (folder / NOTICE).write_text(notice(release.read(Source)), "utf-8")
    return release


class Release:
    """An open release. Opening checks the manifest, and each member is checked as it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path = checked_path(path)
        with self._reading(MANIFEST):
            manifest = json.loads(self._stored(MANIFEST, MAX_MANIFEST_BYTES))
            if manifest["format"] > FORMAT:
                raise FormatError(f"{path} is release format {manifest['format']}, not {FORMAT}; upgrade lexicode")
            if manifest["digest"] != _digest(manifest):
                raise ValueError("its digest does not match")
            self.encoder = checked_encoder(manifest.get("encoder", 1), path)
            self.version = str(manifest["version"])
            self.unicode = str(manifest["unicode"])
            self.digest = str(manifest["digest"])
            self.members: dict[str, dict[str, Any]] = manifest["members"]
            sizes = [member["bytes"] for member in self.members.values()]
            if not all(map(_MEMBER.fullmatch, self.members)):
                raise ValueError("it lists a file that is no table")
            if not all(0 < size <= MAX_MEMBER_BYTES for size in sizes) or sum(sizes) > MAX_RELEASE_BYTES:
                raise ValueError(
                    f"it is past the limit of {MAX_MEMBER_BYTES:,} bytes a table or four times that in all"
                )

    @classmethod
    def bundled(cls, version: str = bundle.LATEST) -> "Release":
        return cls(bundle.folder(version))

    @property
    def folders(self) -> list[str]:
        """The language tags under which anything is filed, `und` included."""
        return sorted({name.partition("/")[0] for name in self.members if "/" in name})

    def content(self, name: str) -> bytes:
        """A member's canonical text; empty if the release has no such member."""
        if name not in self.members:
            return b""
        with self._reading(name):
            size = self.members[name]["bytes"]
            unpacker = lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=256 << 20)
            content = unpacker.decompress(self._stored(f"{name}.xz", 2 * size + 4096), size + 1)
            whole = unpacker.eof and not unpacker.unused_data
            if not whole or hashlib.sha256(content).hexdigest() != self.members[name]["sha256"]:
                raise ValueError("its digest does not match")
            return content

    def count(self, table: type, language: str | None = None) -> int:
        """How many records a table has, without reading it."""
        with self._reading(MANIFEST):
            member = self.members.get(member_name(table, language))
            return min(int(member["records"]), int(member["bytes"]) // len(table.__annotations__)) if member else 0

    def arrays(self, table: type, language: str | None = None) -> dict[str, Any]:
        """A table as an array of integers or `Texts` for each column, by its name. This is the quickest way to read."""
        name, types = member_name(table, language), table.__annotations__
        with self._reading(name):
            columns = dict(zip(types, Texts.columns(self.content(name), len(types)), strict=True))
            return {field: column.integers() if types[field] is int else column for field, column in columns.items()}

    def columns(self, table: type, language: str | None = None) -> list[list[Any]]:
        """A table as one list a column, which is several times faster than `read`."""
        with self._reading(member_name(table, language)):
            columns = self.arrays(table, language).values()
            return [column.strings() if isinstance(column, Texts) else column.tolist() for column in columns]

    def read(self, table: type[Record], language: str | None = None) -> list[Record]:
        return list(map(table, *self.columns(table, language)))

    def verify(self) -> None:
        for name in self.members:
            self.content(name)
        with self._reading(NOTICE):
            if self._stored(NOTICE, MAX_MANIFEST_BYTES).decode() != notice(self.read(Source)):
                raise ValueError("it does not list the release's sources")
        if self.path.is_file():
            with self._reading("the archive"), self.path.open("rb") as file:
                if _seal(file) != file.read():
                    raise ValueError("its checksum does not match")

    def pack(self, archive: Path, *, force: bool = False) -> None:
        """Write the release as one file. The same files always give the same bytes."""
        check_output(archive, ARCHIVE_OPENING, force=force)
        with replacing(archive) as scratch, scratch.open("w+b") as file:
            with zipfile.ZipFile(file, "w") as packed:
                packed.comment = bytes(_SEAL_BYTES)
                for name in (MANIFEST, NOTICE, *(f"{member}.xz" for member in sorted(self.members))):
                    with self._reading(name):
                        stored = self._stored(name, MAX_MEMBER_BYTES)
                    packed.writestr(zipfile.ZipInfo(name), stored)
            file.write(_seal(file))

    def _stored(self, name: str, limit: int) -> bytes:
        if self.path.is_dir():
            with (self.path / name).open("rb") as file:
                stored = file.read(min(limit, (self.path / name).stat().st_size) + 1)
        else:
            with zipfile.ZipFile(self.path) as archive:
                if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                    raise ValueError("it was packed again by another program")
                with archive.open(name) as member:
                    stored = member.read(limit + 1)
        if len(stored) > limit:
            raise ValueError(f"it is larger than {limit:,} bytes")
        return stored

    @contextmanager
    def _reading(self, name: str) -> Iterator[None]:
        damage = (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, RuntimeError)
        try:
            yield
        except (*damage, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise FormatError(f"cannot read {name} of the release {self.path} ({error}); fetch it again") from error
