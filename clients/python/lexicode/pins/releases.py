"""Where a release is: in the bundle, in the cache, at a path or on a registry. Its digest says which one it is.

A program's start-up runs through here, so what reads a whole release is imported late.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lexicode.errors import FormatError, InputError, MismatchError, RegistryError
from lexicode.formats import bundle
from lexicode.formats.lockfile import BUNDLED, ReleasePin, checked_digest
from lexicode.pins import cache
from lexicode.support.files import PathLike, checked_path

if TYPE_CHECKING:
    from lexicode.formats.release import Release

# How many of the bundled releases a registry is told of.
_HELD = 8


def bundled(version: str = bundle.LATEST) -> ReleasePin:
    try:
        manifest = json.loads((bundle.folder(version) / "manifest.json").read_bytes())
        return ReleasePin(manifest["version"], manifest["digest"], BUNDLED, manifest.get("encoder", 1))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FormatError(f"cannot read the bundled release {version} ({error}); install lexicode again") from error


def pin_release(name: PathLike) -> ReleasePin:
    """The release that a user names: a bundled version, `latest`, or the path of an archive or a folder."""
    if _is_bundled(name):
        return bundled(os.fspath(name))
    release = release_at(name)
    return ReleasePin(release.version, release.digest, Path(name), release.encoder)


def release_at(name: PathLike) -> "Release":
    """Open the release that a user names, as `pin_release` reads the name."""
    from lexicode.formats.release import Release

    if _is_bundled(name):
        return Release.bundled(os.fspath(name))
    if not Path(name).exists():
        raise InputError(
            f"there is no release at {name}; name an archive, a folder or one of {', '.join(bundle.versions())} and"
            " latest, or get another with `lexicode pin VERSION --registry URL`"
        )
    return Release(Path(name))


def _is_bundled(name: PathLike) -> bool:
    """A release that lies in the current folder under a version's name is the one meant."""
    path = checked_path(name)
    named = os.fspath(name) in (bundle.LATEST, *bundle.versions())
    return named and not path.is_file() and not (path / "manifest.json").exists()


def pin_from_registry(url: str, version: str) -> ReleasePin:
    from urllib.parse import urlsplit

    from lexicode.registry_client import RegistryClient

    with RegistryClient(url) as registry:
        if "@" in urlsplit(registry.url).netloc:
            raise InputError("the registry's URL holds a user name or password, which the lock would publish; drop it")
        listed = registry.release(version)
        try:
            pin = ReleasePin(listed["version"], checked_digest(listed["digest"]), registry.url)
        except (KeyError, TypeError, ValueError) as error:
            raise RegistryError(f"{url} does not answer as a Lexicode registry; check the URL") from error
    return pin._replace(encoder=open_release(pin).encoder)


def at_hand(digest: str) -> "Release | None":
    """The release with that digest, if the bundle or the cache has it."""
    from lexicode.formats.release import Release

    if version := _bundled_version(digest):
        return Release.bundled(version)
    return next((Release(path) for path in cache.release_paths(digest) if path.exists()), None)


def open_release(pin: ReleasePin) -> "Release":
    """Any copy with the pinned digest will do, so the network is the last resort."""
    from lexicode.formats.release import Release

    if isinstance(pin.origin, Path) and pin.origin.exists():
        release = Release(pin.origin)
        _check_digest(pin, release.digest)
        return release
    if version := _bundled_version(pin.digest):
        return Release.bundled(version)
    if pin.origin != BUNDLED and not isinstance(pin.origin, Path):
        return _download(pin)
    if cached := _intact_download(pin.digest):
        return cached
    if isinstance(pin.origin, Path):
        raise InputError(
            f"release {pin.version} was pinned from {pin.origin}, which is gone; put it back, or pin again"
        )
    raise MismatchError(
        f"release {pin.version} with digest {pin.digest} is not among those that come with this lexicode"
        f" ({', '.join(bundle.versions())}); upgrade lexicode, or pin it with --release or --registry"
    )


def _bundled_version(digest: str) -> str | None:
    return next((version for version in bundle.versions() if bundled(version).digest == digest), None)


def _intact_download(digest: str) -> "Release | None":
    from lexicode.formats.release import Release

    for path in cache.release_paths(digest):
        with suppress(FormatError):
            release = Release(path)
            release.verify(with_base=False)
            if release.digest == digest:
                return release
    return None


def _download(pin: ReleasePin) -> "Release":
    """Fetch what no release at hand has."""
    from lexicode.formats.release import Release
    from lexicode.registry_client import RegistryClient
    from lexicode.support.progress import reporting

    if release := _intact_download(pin.digest):
        return release
    whole, partial = cache.release_paths(pin.digest)
    with cache.filling(partial):
        if release := _intact_download(pin.digest):
            return release
        whole.unlink(missing_ok=True)
        with RegistryClient(str(pin.origin)) as registry, reporting(f"Downloading release {pin.version}") as bar:
            _check_digest(pin, registry.release(pin.version).get("digest"))
            held = [*cache.newest_downloads(), *(bundled(version).digest for version in bundle.versions()[-_HELD:])]
            try:
                release = registry.fetch(pin.version, partial, held, bar.update)
            except FormatError:
                # The release that it leans on may be the damaged one.
                release = registry.fetch(pin.version, partial, (), bar.update)
        return release if release.is_partial else Release(partial.replace(whole))


def _check_digest(pin: ReleasePin, found: object) -> None:
    if found != pin.digest:
        raise MismatchError(
            f"release {pin.version} is pinned with digest {pin.digest}, but its origin ({pin.origin}) has {found};"
            " get the pinned release, or run `lexicode pin --reset`"
        )
