"""Where compiled tables and downloaded releases are kept. Anything in the cache can be made again."""

import os
import sys
from _blake2 import blake2b  # hashlib's own, without the milliseconds that it spends loading OpenSSL
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexicode.errors import InputError
from lexicode.formats import checksummed, dictionary
from lexicode.formats.lockfile import ExtensionPin, ReleasePin
from lexicode.formats.profile import Profile
from lexicode.formats.table import FORMAT

KINDS = ("tables", "dictionaries", "releases", "server")


def folder() -> Path:
    if chosen := os.environ.get("LEXICODE_CACHE"):
        return Path(chosen).expanduser().absolute()
    # Not platformdirs, whose import takes longer than opening a table and encoding with it.
    home = os.environ.get("XDG_CACHE_HOME", "")
    if not Path(home).is_absolute():
        home = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return Path(home, "lexicode").expanduser()


def table_path(release: ReleasePin, profile: Profile, extension: ExtensionPin | None) -> Path:
    key = checksummed.canonical(
        [release.digest, profile.as_dict(), extension and extension.digest, release.encoder, FORMAT]
    )
    return folder() / "tables" / f"{blake2b(key, digest_size=16).hexdigest()}.lxc"


def dictionary_path(made_from: object) -> Path:
    key = checksummed.canonical([made_from, dictionary.FORMAT])
    return folder() / "dictionaries" / f"{blake2b(key, digest_size=16).hexdigest()}{dictionary.SUFFIX}"


def copied_table_path(digest: str) -> Path:
    """For a table that came ready made, so that only its own digest is known."""
    return folder() / "tables" / f"{digest}.{FORMAT}.lxc"


def release_paths(digest: str) -> tuple[Path, Path]:
    """For a downloaded release, if it came whole and if it is partial."""
    return folder() / "releases" / f"{digest}.zip", folder() / "releases" / f"{digest}.partial.zip"


def newest_downloads(count: int = 3) -> list[str]:
    """The digests of the whole releases that came last."""
    archives = sorted((folder() / "releases").glob(f"{'?' * 64}.zip"), key=lambda path: -path.stat().st_mtime)
    return [path.stem for path in archives[:count]]


@contextmanager
def filling(path: Path) -> Iterator[None]:
    """Hold the right to write one cache entry. The system releases it if the process is killed."""
    from filelock import FileLock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        held = FileLock(path.with_suffix(".busy")).acquire()
    except OSError as error:
        raise InputError(
            f"cannot write to the cache {path.parent}: {error.strerror}; set LEXICODE_CACHE to a folder with space"
        ) from error
    with held:
        for abandoned in path.parent.glob(f".{path.name}.*.part"):
            abandoned.unlink()
        yield


def contents() -> dict[str, list[Path]]:
    """The cache's files, by the folder that says what they are. A folder that Lexicode did not make is left out."""
    held = {kind: sorted((folder() / kind).rglob("*")) for kind in KINDS}
    return {kind: [path for path in paths if path.is_file() and path.suffix != ".busy"] for kind, paths in held.items()}
