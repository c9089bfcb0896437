"""Filling the cache with a pinned table, one process at a time."""

from contextlib import suppress
from pathlib import Path

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import FormatError, MismatchError
from lexicode.formats import bundle, packed_table
from lexicode.formats.extension import Extension
from lexicode.formats.lockfile import ExtensionPin, ReleasePin
from lexicode.formats.profile import Profile
from lexicode.formats.table import Table
from lexicode.pins import cache
from lexicode.pins.cache import filling
from lexicode.pins.releases import open_release
from lexicode.support.progress import reporting


def build_table(release: ReleasePin, profile: Profile, extension: ExtensionPin | None) -> Path:
    """The cached table, checked in full, and compiled if it is missing or damaged."""
    path = cache.table_path(release, profile, extension)
    # Before the right to write is asked for, since a cache that holds the table may be read-only.
    if is_intact(path):
        return path
    with filling(path):
        if is_intact(path):
            return path
        if (packed := packed_path(bundle.FOLDER, path)).exists():
            with reporting(f"Unpacking the table of release {release.version}"):
                packed_table.unpack(packed, path)
        else:
            _compile(release, profile, extension, path)
    return path


def packed_path(folder: Path, cached: Path) -> Path:
    """A bundle's ready table is named as in the cache, by all that it is made from."""
    return folder / cached.with_suffix(packed_table.SUFFIX).name


def _compile(release: ReleasePin, profile: Profile, extension: ExtensionPin | None, path: Path) -> None:
    from lexicode.compiler import compile_table
    from lexicode.pins.omissions import warn_of_omissions

    source, additions = open_release(release), open_extension(extension) if extension else None
    with reporting(f"Compiling release {release.version}") as bar:
        compile_table(
            source, profile, path, encoder=release.encoder, extension=additions, progress=bar.describe, force=True
        )
    warn_of_omissions(Tokenizer(path), additions)


def is_intact(table: Path) -> bool:
    if table.exists():
        with suppress(FormatError):
            Table(table).verify()
            return True
    return False


def open_extension(pin: ExtensionPin) -> Extension:
    extension = Extension.read(pin.path)
    if extension.digest != pin.digest:
        raise MismatchError(
            f"{pin.path} has digest {extension.digest}, but the lock pins {pin.digest};"
            " restore it, or run `lexicode pin` to take the change"
        )
    return extension
