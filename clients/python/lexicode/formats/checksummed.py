"""JSON files that carry their format's number and their own checksum: locks and corpus manifests."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lexicode.errors import FormatError, InputError

MAX_BYTES = 256 << 20


def canonical(value: object) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def digest(value: object) -> str:
    # Late, so that a start without a lock does not load OpenSSL.
    import hashlib

    return hashlib.sha256(canonical(value)).hexdigest()


def dumps(kind: str, version: int, fields: Mapping[str, object]) -> bytes:
    covered = {"lexicode": kind, "format": version, **fields}
    text = json.dumps({**covered, "checksum": digest(covered)}, indent=2, ensure_ascii=False)
    # A lone surrogate becomes the escape that JSON has for it.
    return f"{text}\n".encode(errors="backslashreplace")


def read(path: Path, kind: str, version: int, remedy: str, *, exact: bool = False) -> dict[str, Any]:
    """The fields. With `exact`, a change that leaves their meaning alone is damage too, line ends aside."""
    try:
        with path.open("rb") as file:
            content = file.read(min(MAX_BYTES, path.stat().st_size) + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    try:
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is past the limit of {MAX_BYTES:,} bytes")
        fields = json.loads(content)
        if not isinstance(fields, dict) or fields.get("lexicode") != kind:
            raise ValueError(f"it does not say that it is a {kind}")
        if fields["format"] > version:
            raise FormatError(f"{path} is {kind} format {fields['format']}, not {version}; upgrade lexicode")
        if fields.pop("checksum") != digest(fields):
            raise ValueError("it was changed after it was written")
        if exact and content.replace(b"\r\n", b"\n") != dumps(kind, version, fields):
            raise ValueError("its layout was changed after it was written")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise FormatError(f"{path} is not an intact {kind} ({cause}); {remedy}") from error
    return fields
