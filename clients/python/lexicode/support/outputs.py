"""The rule for every output: it replaces no input, and no file of another kind, unless that is asked for."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from lexicode.errors import InputError
from lexicode.support.files import PathLike

_OPENING_BYTES = 1024


def check_not_input(path: Path, inputs: Iterable[PathLike | int | None]) -> None:
    """`inputs` are paths or file descriptors. Links to one file count as that file."""
    for given in inputs:
        with suppress(OSError, ValueError):
            if given is not None and path.is_file() and os.path.samestat(path.stat(), os.stat(given)):  # noqa: PTH116
                raise InputError(f"{path} is an input, and would be overwritten; name another file, or use --force")


def check_replaceable(path: Path, opening: bytes | None) -> None:
    """`opening` is a pattern for how such an output starts, by which an earlier one is known; None if nothing tells."""
    if not path.is_file():
        return
    try:
        with path.open("rb") as file:
            start = file.read(_OPENING_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}, which would be overwritten: {error.strerror}; name another") from error
    if start and not (opening and re.match(opening, start, re.DOTALL)):
        raise InputError(f"{path} exists, and would be overwritten; name another file, delete it, or use --force")


def check_output(path: Path, opening: bytes, inputs: Iterable[PathLike | int | None] = (), force: bool = False) -> None:
    if not force:
        check_not_input(path, inputs)
        check_replaceable(path, opening)
