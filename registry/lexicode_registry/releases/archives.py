"""Keeping published releases: a manifest for each, and every member once, by its digest.

A release therefore takes only the room of what it changes. Its archive is put together when someone asks for it.
"""

import json
from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple

from sqlalchemy import Connection, func, insert, select, text, update

from lexicode.formats import members
from lexicode.formats.release import MANIFEST, NOTICE, Release, partial_files, write_archive
from lexicode_registry.releases.versions import Published, find, published
from lexicode_registry.store import models
from lexicode_registry.store.database import driver
from lexicode_registry.store.models import Manifest, State, StoredMember

_RELEASE_LOCK = 0x4C584302
# Reading a member applies each of its differences in turn.
_MOST_DIFFERENCES = 8


def lock_releases(connection: Connection) -> None:
    """Wait until no other release is being made. Take this before the catalogue's lock, never after."""
    connection.execute(text(f"SELECT pg_advisory_xact_lock({_RELEASE_LOCK})"))


def close_draft(connection: Connection) -> int:
    """Close the draft epoch, and return it. Later writes go to the next one."""
    return connection.execute(update(State).values(draft=State.draft + 1).returning(State.draft)).scalar_one() - 1


class _Kept(NamedTuple):
    base: str | None
    size: int  # as it is stored


class MemberStore:
    """The members of all of a registry's releases."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        rows = connection.execute(select(StoredMember.sha256, StoredMember.base, func.length(StoredMember.content)))
        self._kept = {sha256: _Kept(base, size) for sha256, base, size in rows}

    def stored(self, sha256: str) -> bytes:
        query = "SELECT content FROM members WHERE sha256 = %s"
        if row := driver(self._connection).execute(query, (sha256,), binary=True).fetchone():
            return bytes(row[0])
        raise ValueError("it is missing")

    def content(self, sha256: str) -> bytes:
        return members.read(self.stored(sha256), sha256, members.MAX_BYTES, self.stored)

    def take(self, release: Release) -> None:
        """Keep a release's members as it stores them, with the bases that they need."""
        for member in release.members.values():
            sha256: str | None = member["sha256"]
            while sha256 and sha256 not in self._kept:
                self._keep(sha256, release.stored(sha256))
                sha256 = self._kept[sha256].base

    def add(self, content: bytes, earlier: bytes) -> None:
        """Keep a member, if possible as its difference from `earlier`, which the release before had in its place."""
        if (sha256 := members.digest(content)) in self._kept:
            return
        if earlier:
            chain = self._chain(members.digest(earlier))
            base = earlier if len(chain) <= _MOST_DIFFERENCES else self.content(chain[-1])
            difference = members.difference(base, content)
            if difference and len(difference) < self._kept[chain[-1]].size / 2:
                self._keep(sha256, difference)
                return
        self._keep(sha256, members.whole(content))

    def needed(self, wanted: Iterable[str], held: set[str]) -> dict[str, int]:
        """What gives the `wanted` members to someone who has those in `held`, with the size of each."""
        found = {}
        for member in wanted:
            for sha256 in self._chain(member):
                if sha256 in held:
                    break
                found[sha256] = self._kept[sha256].size
        return found

    def _chain(self, sha256: str) -> list[str]:
        """A member, its base, and so on to one that is stored whole."""
        chain = [sha256]
        while base := self._kept[chain[-1]].base:
            chain.append(base)
        return chain

    def _keep(self, sha256: str, stored: bytes) -> None:
        self._kept[sha256] = _Kept(base := members.base_of(stored), len(stored))
        self._connection.execute(insert(StoredMember).values(sha256=sha256, base=base, content=stored))


def publish(connection: Connection, epoch: int, manifest: bytes, notice: bytes) -> Published:
    """Publish a closed epoch whose members are kept."""
    said = json.loads(manifest)
    described = {name: str(said[name]) for name in ("version", "digest", "unicode")}
    connection.execute(insert(models.StoredRelease).values(epoch=epoch, encoder=said.get("encoder", 1), **described))
    connection.execute(insert(Manifest).values(epoch=epoch, content=manifest, notice=notice))
    return find(connection, described["version"])


def publish_release(connection: Connection, epoch: int, release: Release) -> Published:
    MemberStore(connection).take(release)
    return publish(connection, epoch, release.file(MANIFEST), release.file(NOTICE))


def listed_members(connection: Connection, epoch: int) -> dict[str, dict[str, Any]]:
    """What a release's manifest says of each member, by its name."""
    manifest = connection.execute(select(Manifest.content).where(Manifest.epoch == epoch)).scalar_one()
    return dict(json.loads(manifest)["members"])


def _digests(connection: Connection, epoch: int) -> set[str]:
    return {member["sha256"] for member in listed_members(connection, epoch).values()}


def best_base(connection: Connection, release: Published, held: Sequence[str]) -> Published | None:
    """Of the releases with the digests `held`, the one that lacks the least of `release`. None if all lack most."""
    store, wanted = MemberStore(connection), _digests(connection, release.epoch)

    def cost(base: Published | None) -> float:
        size = sum(store.needed(wanted, _digests(connection, base.epoch) if base else set()).values())
        # A whole archive can be the base of later ones, which is worth twice the bytes.
        return size if base else size / 2

    return min([None, *(known for known in published(connection) if known.digest in held)], key=cost)


def write_partial(connection: Connection, release: Published, base: Published | None, file: IO[bytes]) -> None:
    """An archive of the members as they are stored, without those of `base`. Nothing is compressed for it."""
    store, held = MemberStore(connection), _digests(connection, base.epoch) if base else set()
    needed = sorted(store.needed(_digests(connection, release.epoch), held))
    own = select(Manifest.content, Manifest.notice).where(Manifest.epoch == release.epoch)
    manifest, notice = connection.execute(own).one()
    stored = ((sha256, store.stored(sha256)) for sha256 in needed)
    write_archive(file, partial_files(manifest, notice, (base.version, base.digest) if base else None, stored))
