"""A table and its pin in the folder of a saved tokenizer or model."""

import shutil
from pathlib import Path

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError, LexicodeError, MismatchError
from lexicode.formats import lockfile
from lexicode.formats.lockfile import BUNDLED, ExtensionPin, Lock, ReleasePin
from lexicode.support.files import replacing

TABLE = "table.lxc"
LOCK = lockfile.NAME


def save_table(tokenizer: Tokenizer, folder: Path, prefix: str = "") -> tuple[str, str]:
    table, lock, metadata = folder / f"{prefix}{TABLE}", folder / f"{prefix}{LOCK}", tokenizer.metadata
    # Replaced, never overwritten: the table there may be the very one that is mapped.
    with replacing(table) as scratch:
        shutil.copyfile(tokenizer.path, scratch)
    release = ReleasePin(metadata["release"], metadata["release_digest"], BUNDLED, metadata["encoder"])
    extension = ExtensionPin(folder / "lexicode.fit", metadata["extension"]) if metadata["extension"] else None
    pinned = Lock(release, tokenizer.profile, extension, tokenizer.digest)
    # A project's own lock also knows where its release and extension are.
    if not _pins_alike(lock, pinned):
        with replacing(lock) as scratch:
            scratch.write_bytes(lockfile.lock_bytes(pinned, folder))
    return str(table), str(lock)


def _pins_alike(path: Path, lock: Lock) -> bool:
    try:
        held = lockfile.read_lock(path)
    except LexicodeError:
        return False
    first, second = ((p.table, p.release.digest, p.profile, p.extension and p.extension.digest) for p in (held, lock))
    return first == second


def open_table(table: str | None, lock: str | None) -> Tokenizer:
    if table is None or lock is None:
        raise InputError(f"pass a lexicode tokenizer, or load a folder that has both {TABLE} and {LOCK}")
    tokenizer, pinned = Tokenizer(Path(table)), lockfile.read_lock(Path(lock)).table
    if tokenizer.digest != pinned:
        raise MismatchError(f"{table} is table {tokenizer.digest}, but {lock} pins {pinned}; save the folder again")
    return tokenizer
