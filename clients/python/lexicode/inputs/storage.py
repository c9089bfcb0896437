"""Users' input files: local or at an fsspec URL, compressed or not."""

import bz2
import gzip
import lzma
import os
import re
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from glob import escape, glob, has_magic
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, Any

from lexicode.errors import InputError
from lexicode.support.extras import require

_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: require("pyarrow", "corpus").CompressedInputStream(file, "zstd"),
}
_PAPERWORK = re.compile(
    r"(readme|licen[cs]e|copying|citation)(\.(md|txt|rst|cff))?|notice|dataset_infos?\.json|_success|(sha256|md5)sums"
)


def is_compressed(path: str) -> bool:
    return _name(path).suffix in _UNPACKERS


def suffix(path: str) -> str:
    """The suffix that names the format: `.jsonl` for `a.JSONL.gz`."""
    name = _name(path)
    return PurePosixPath(name.stem).suffix if is_compressed(path) else name.suffix


def filesystem(url: str) -> tuple[Any, str]:
    try:
        system, path = require("fsspec", "corpus").core.url_to_fs(url)
    except (ValueError, ImportError) as error:
        raise InputError(f"cannot open {url} ({error}); check its protocol, and install its fsspec driver") from error
    return system, path


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Files, in the order given. A folder or a pattern stands for its files, sorted, the hidden ones aside."""
    files = []
    for given in paths:
        path = os.fspath(given)
        with failing_as(path):
            found = _listed(path)
        if not found:
            raise InputError(f"there is no file at {path}; check the path")
        files += found if found == [path] or has_magic(path) else _without_paperwork(found)
    return files


def _without_paperwork(files: list[str]) -> list[str]:
    """A folder's README or licence is no document, unless its documents are of the same kind, as in a wiki's."""
    kinds = {suffix(file) for file in files if not _PAPERWORK.fullmatch(_name(file).name)} - {".txt", ".json", ""}
    paperwork = [file for file in files if _PAPERWORK.fullmatch(_name(file).name) and suffix(file) not in kinds]
    if not paperwork or len(paperwork) == len(files):
        return files
    more = f" and {len(paperwork) - 3:,} more like them" if paperwork[3:] else ""
    warnings.warn(f"left out {', '.join(paperwork[:3])}{more}; name a file to have it read", stacklevel=1)
    return sorted(set(files) - set(paperwork))


@contextmanager
def opened(path: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """A file's content, and the file as it is stored."""
    unpacker = _UNPACKERS.get(_name(path).suffix, nullcontext)
    with failing_as(path), _open(path) as stored, unpacker(stored) as file:
        yield file, stored


@contextmanager
def failing_as(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {cause}; check that it is whole, and is what its name says") from error


def _open(path: str) -> IO[bytes]:
    if "://" not in path:
        return Path(path).open("rb")
    system, name = filesystem(path)
    file: IO[bytes] = system.open(name, "rb")
    # fsspec's memory file system gives all readers one object, and so one position.
    return BytesIO(file.getvalue()) if isinstance(file, BytesIO) else file


def _name(path: str) -> PurePosixPath:
    """In lower case, and without the query that a signed or download link ends in."""
    link = path.startswith(("http://", "https://"))
    return PurePosixPath((path.partition("?")[0] if link else path).lower())


def _listed(path: str) -> list[str]:
    if "://" in path:
        system, name = filesystem(path)
        if system.isfile(name):
            return [path]
        names = system.glob(name) if has_magic(name) else system.find(name)
        # A hidden folder that the user has named hides nothing.
        named = re.sub(r"/?[^/]*[*?[].*", "", name)
        visible = (n for n in sorted(names) if "/." not in n.removeprefix(named) and system.isfile(n))
        return [system.unstrip_protocol(n) for n in visible]
    if Path(path).exists() and not Path(path).is_dir():
        return [path]
    pattern = f"{escape(path)}/**" if Path(path).is_dir() else path
    # Path.glob takes no absolute pattern, and lists hidden files.
    return [name for name in sorted(glob(pattern, recursive=True)) if Path(name).is_file()]  # noqa: PTH207
