"""Filling the cache: fetching a pinned release and compiling its table, one process at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from lexicode.errors import FormatError, InputError, MismatchError
from lexicode.formats.extension import Extension
from lexicode.formats.lockfile import BUNDLED, ExtensionPin, ReleasePin
from lexicode.formats.profile import Profile
from lexicode.formats.release import Release
from lexicode.formats.table import Table
from lexicode.pins import cache
from lexicode.pins.loading import bundled
from lexicode.support.progress import reporting


def build_table(release: ReleasePin, profile: Profile, extension: ExtensionPin | None) -> Path:
    """The cached table, checked in full, and compiled if it is missing or damaged."""
    from lexicode.compiler import compile_table

    path = cache.table_path(release, profile, extension)
    with filling(path):
        if not is_intact(path):
            source, additions = open_release(release), open_extension(extension) if extension else None
            with reporting(f"Compiling release {release.version}") as bar:
                compile_table(source, profile, path, extension=additions, progress=bar.describe)
    return path


def is_intact(table: Path) -> bool:
    if table.exists():
        with suppress(FormatError):
            Table(table).verify()
            return True
    return False


def open_release(pin: ReleasePin) -> Release:
    """Any copy with the pinned digest will do, so the network is the last resort."""
    if isinstance(pin.origin, Path) and pin.origin.exists():
        release = Release(pin.origin)
    elif pin.origin == BUNDLED or (not cache.archive_path(pin.digest).exists() and pin.digest == bundled().digest):
        release = Release.bundled()
    elif isinstance(pin.origin, Path):
        raise InputError(
            f"release {pin.version} was pinned from {pin.origin}, which is gone; put it back, or pin again"
        )
    else:
        release = download(pin)
    _check_digest(pin, release.digest)
    return release


def download(pin: ReleasePin) -> Release:
    from lexicode.registry_client import RegistryClient

    path = cache.archive_path(pin.digest)
    with filling(path):
        with suppress(FormatError):
            release = Release(path)
            release.verify()
            if release.digest == pin.digest:
                return release
        with RegistryClient(str(pin.origin)) as registry, reporting(f"Downloading release {pin.version}") as bar:
            _check_digest(pin, registry.release(pin.version).get("digest"))
            return registry.download(pin.version, path, bar.update)


def open_extension(pin: ExtensionPin) -> Extension:
    extension = Extension.read(pin.path)
    if extension.digest != pin.digest:
        raise MismatchError(
            f"{pin.path} has digest {extension.digest}, but the lock pins {pin.digest};"
            " restore it, or run `lexicode pin` to take the change"
        )
    return extension


@contextmanager
def filling(path: Path) -> Iterator[None]:
    """Hold the right to write one cache entry. The system releases it if the process is killed."""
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


def _check_digest(pin: ReleasePin, found: object) -> None:
    if found != pin.digest:
        raise MismatchError(
            f"release {pin.version} is pinned with digest {pin.digest}, but its origin ({pin.origin}) has {found};"
            " get the pinned release, or run `lexicode pin --reset`"
        )
