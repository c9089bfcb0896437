"""From a profile, a lock or a table file to a tokenizer.

A program's start-up runs through here, so what only a cold cache needs is in `building`, and imported late.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import FormatError, InputError, MismatchError
from lexicode.formats import lockfile
from lexicode.formats.lockfile import BUNDLED, ExtensionPin, Lock, ReleasePin
from lexicode.formats.profile import Profile
from lexicode.pins import cache

if TYPE_CHECKING:
    from lexicode.formats.release import Release

PathLike = str | os.PathLike[str]

_SEED_MANIFEST = Path(__file__).parents[1] / "releases/1.0.0/manifest.json"


def load(
    source: PathLike | None = None,
    *,
    backend: str = "native",
    release: PathLike | None = None,
    extension: PathLike | None = None,
    **profile: Any,
) -> Tokenizer:
    """Open a tokenizer. Its table is compiled on first use, then cached.

    `source` is a lock, a folder that holds one, or a table. Without it, the table comes from the profile's fields and
    the bundled release, or the archive or folder `release`, plus the file `extension` that `lexicode fit` wrote.
    `backend="python"` gives the reference encoder.
    """
    if source is None:
        chosen = Profile.of(**profile)
        pinned = bundled() if release is None else pin_release(_path(release))
        return compiled(pinned, chosen, None if extension is None else pin_extension(_path(extension)), backend)
    if profile or release is not None or extension is not None:
        raise InputError(f"{source} already fixes the release and the profile; pass it alone, or pass only those")
    path = resolve(_path(source))
    return Tokenizer(path, backend) if is_table(path) else locked(lockfile.read_lock(path), backend)


def resolve(source: Path) -> Path:
    return (source / lockfile.NAME if source.is_dir() else source).absolute()


def is_table(path: Path) -> bool:
    """Tell a table from a lock, whatever its name: a lock is text."""
    try:
        with path.open("rb") as file:
            return path.suffix == ".lxc" or (path.suffix != ".lock" and b"\0" in file.read(64))
    except OSError as error:
        raise InputError(
            f"cannot read {path}: {error.strerror}; name a lock or a table, or run `lexicode pin`"
        ) from error


def bundled() -> ReleasePin:
    try:
        manifest = json.loads(_SEED_MANIFEST.read_bytes())
        return ReleasePin(manifest["version"], manifest["digest"], BUNDLED)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FormatError(f"cannot read the bundled release ({error}); install lexicode again") from error


def release_at(path: PathLike) -> "Release":
    from lexicode.formats.release import Release

    if not _path(path).exists():
        raise InputError(f"there is no release at {path}; name an archive or its folder")
    return Release(Path(path))


def pin_release(path: Path) -> ReleasePin:
    release = release_at(path)
    return ReleasePin(release.version, release.digest, path)


def pin_extension(path: Path) -> ExtensionPin:
    from lexicode.formats.extension import Extension

    return ExtensionPin(path, Extension.read(path).digest)


def compiled(
    release: ReleasePin, profile: Profile, extension: ExtensionPin | None, backend: str = "native"
) -> Tokenizer:
    path = cache.table_path(release, profile, extension)
    if path.exists():
        with suppress(FormatError):
            return Tokenizer(path, backend)
    from lexicode.pins.building import build_table

    return Tokenizer(build_table(release, profile, extension), backend)


def locked(lock: Lock, backend: str = "native") -> Tokenizer:
    tokenizer = compiled(lock.release, lock.profile, lock.extension, backend)
    if tokenizer.digest != lock.table:
        raise MismatchError(
            f"the lock pins table {lock.table}, but its release and profile give {tokenizer.digest};"
            " install the version of lexicode that wrote it, or run `lexicode pin` and retrain"
        )
    return tokenizer


def _path(given: PathLike) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in str(given):
        raise InputError(f"expected a path, not {given!r:.60}; give profile fields by name, as in languages=['en']")
    return Path(given)
