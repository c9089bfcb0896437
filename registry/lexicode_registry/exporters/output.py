"""The file that an export goes to. It appears whole, and replaces only an earlier export unless that is asked for."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import Element, tostring

from lexicode.errors import InputError
from lexicode.support import outputs
from lexicode.support.files import followed, replacing

_PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def output(path: Path, opening: bytes | None, force: bool) -> Iterator[IO[str]]:
    """`opening` is a pattern for how such an export starts. Without one, a file may go if the new has all its lines."""
    opener = _PACKERS.get(path.suffix.lower(), open)
    is_guarded = path.is_file() and not force
    if is_guarded and opening and not _starts_with(path, opener, opening):
        outputs.check_replaceable(path, None)
    with replacing(followed(path)) as scratch:
        with opener(scratch, "wt", encoding="utf-8", newline="\n") as file:
            yield file
        if is_guarded and not opening and not _is_part_of(path, scratch, opener):
            outputs.check_replaceable(path, None)


def _starts_with(path: Path, opener: Callable[..., Any], opening: bytes) -> bool:
    with suppress(OSError, EOFError, lzma.LZMAError), opener(path, "rb") as file:
        return re.match(opening, file.read(1024), re.DOTALL) is not None
    return False


def _is_part_of(old: Path, new: Path, opener: Callable[..., Any]) -> bool:
    """Exports keep their order, so one pass over both tells."""
    with suppress(OSError, EOFError, lzma.LZMAError), opener(old, "rb") as earlier, opener(new, "rb") as later:
        return all(line in later for line in earlier)
    return False


def xml(element: Element) -> str:
    return _NOT_XML.sub("\ufffd", tostring(element, "unicode")) + "\n"


def require_entries(written: int) -> int:
    if not written:
        raise InputError("there is nothing to export in this format; choose another language, or import some words")
    return written
