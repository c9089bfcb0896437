"""From a lock, a release or a file to a dictionary."""

from pathlib import Path
from typing import TYPE_CHECKING

from lexicode.dictionaries.dictionary import Dictionary
from lexicode.dictionaries.shelves import CacheShelf, FileShelf
from lexicode.errors import InputError
from lexicode.formats import lockfile
from lexicode.formats.dictionary import MAGIC, SUFFIX
from lexicode.pins import loading, releases
from lexicode.support.files import PathLike, checked_path

if TYPE_CHECKING:
    from lexicode.formats.release import Release


def dictionary(source: PathLike | None = None, *, release: PathLike | None = None) -> Dictionary:
    """Open the dictionary of a release. Each language is compiled into the cache when it is first used.

    `source` is a lock, a folder that holds one, or a file that `lexicode dictionary` wrote. `release` is a bundled
    version, "latest", an archive or a folder. With neither, it is the nearest lock, and else the newest release.

    Examples:
        >>> "sw" in dictionary().languages
        True
    """
    if source is not None and release is not None:
        raise InputError(f"{source} already fixes the release; pass it alone, or pass only release=")
    if source is None and (release is not None or not (source := lockfile.find_lock())):
        return Dictionary(CacheShelf(releases.bundled() if release is None else releases.pin_release(release), None))
    path = loading.resolve(checked_path(source))
    if is_dictionary(path):
        return Dictionary(FileShelf(path))
    if not path.exists():
        raise InputError(f"there is no {path}; name a lock or a dictionary file, or name a release with release=")
    if loading.is_table(path):
        raise InputError(f"{path} is no lock and no dictionary; name one of those, or name a release with release=")
    lock = lockfile.read_lock(path)
    return Dictionary(CacheShelf(lock.release, lock))


def of_release(release: "Release") -> Dictionary:
    return Dictionary(
        CacheShelf(lockfile.ReleasePin(release.version, release.digest, release.path, release.encoder), None)
    )


def is_dictionary(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.suffix == SUFFIX or file.read(len(MAGIC)) == MAGIC
    except OSError:
        return False
