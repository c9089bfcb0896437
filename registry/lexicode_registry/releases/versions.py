"""The published releases, and how the next one is named: `1.1.0` on the root, `1.1.0+acme.1` on a mirror."""

import re
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from lexicode.errors import InputError
from lexicode_registry.store.database import is_root
from lexicode_registry.store.models import StoredRelease

_NUMBER = "(?:0|[1-9][0-9]{0,8})"
_NAME = "[a-z][a-z0-9-]{0,31}"
_STANDARD = re.compile(rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}")
_MIRROR = re.compile(rf"(?P<base>{_STANDARD.pattern})\+(?P<name>{_NAME})\.(?P<number>{_NUMBER})")


class UnknownReleaseError(InputError):
    """The registry has no release of that version."""


class VersionError(InputError):
    """A version cannot name this registry's next release."""


class Published(NamedTuple):
    epoch: int
    version: str
    digest: str
    unicode: str
    created: datetime
    encoder: int = 1


def published(connection: Connection) -> list[Published]:
    """Every release, newest first."""
    columns = (getattr(StoredRelease, field) for field in Published._fields)
    return [Published(*row) for row in connection.execute(select(*columns).order_by(StoredRelease.epoch.desc()))]


def find(connection: Connection, version: str) -> Published:
    """The release of that version, or the newest for `latest`."""
    releases = published(connection)
    for release in releases:
        if version in (release.version, "latest"):
            return release
    known = ", ".join(release.version for release in releases[:5])
    remedy = f"the newest are {known}" if releases else "cut one with `lexicode-registry release`"
    raise UnknownReleaseError(f"there is no release {version[:60]!r}; {remedy}")


def is_standard(version: str) -> bool:
    return _STANDARD.fullmatch(version) is not None


def order(standard_version: str) -> tuple[int, ...]:
    return tuple(map(int, standard_version.split(".")))


def newest_standard(connection: Connection) -> Published | None:
    return next((release for release in published(connection) if is_standard(release.version)), None)


def next_version(connection: Connection, version: str | None, name: str | None) -> str:
    """`version` if it may come next, or the default if it is None."""
    newest = newest_standard(connection)
    base = newest.version if newest else "0.0.0"
    if not is_root(connection):
        return _next_on_mirror([release.version for release in published(connection)], base, version, name)
    if name is not None:
        raise VersionError("only a mirror puts its name in its releases; leave the name out")
    major, minor, _ = order(base)
    default = f"{major}.{minor + 1}.0" if newest else "1.0.0"
    if version is not None and not (is_standard(version) and order(version) > order(base)):
        raise VersionError(f"{version[:60]!r} is not a version above {base}; use one such as {default}")
    return version or default


def _next_on_mirror(versions: list[str], base: str, version: str | None, name: str | None) -> str:
    own = [match for match in map(_MIRROR.fullmatch, versions) if match]
    asked = _MIRROR.fullmatch(version or "")
    if name is None:
        name = asked["name"] if asked else own[0]["name"] if own else "mirror"
    if not re.fullmatch(_NAME, name):
        raise VersionError(f"{name[:60]!r} cannot name a mirror; use a to z, then up to 31 of a to z, digits and -")
    last = max((int(match["number"]) for match in own if (match["base"], match["name"]) == (base, name)), default=0)
    default = f"{base}+{name}.{last + 1}"
    if version is not None and not (
        asked and asked.group("base", "name") == (base, name) and int(asked["number"]) > last
    ):
        raise VersionError(f"{version[:60]!r} cannot be this mirror's next release; use {default}")
    return version or default
