"""Writing a file so that readers see all of it or none of it."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexicode.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that is flushed and renamed to `path` if the block succeeds, and removed otherwise."""
    scratch = path.parent / f".{path.name}.{secrets.token_hex(6)}.part"
    try:
        yield scratch
        with scratch.open("rb") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}; check the folder and its space") from error
    finally:
        if scratch.exists():
            scratch.unlink()
