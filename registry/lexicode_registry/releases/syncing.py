"""Bringing a mirror up to date with the root."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lexicode.errors import RegistryError
from lexicode.registry_client import RegistryClient
from lexicode_registry.releases.archives import MemberStore
from lexicode_registry.releases.loading import changed_digest, load
from lexicode_registry.releases.versions import Published, is_standard, newest_standard, order, published
from lexicode_registry.store.database import Registry, is_root


def sync(registry: Registry, url: str, *, progress: Callable[[str], None] | None = None) -> Iterator[Published]:
    """Load the standard releases at `url` that are newer than ours, oldest first, and yield each once committed."""
    with registry.reading() as connection:
        if is_root(connection):
            raise RegistryError("this registry is the root, and has no one to follow; run sync on a mirror")
        ours = [release for release in published(connection) if is_standard(release.version)]
    with RegistryClient(url) as root:
        theirs = {str(release.get("version")): str(release.get("digest")) for release in root.releases()}
        for known in ours:
            if known.version not in theirs:
                raise RegistryError(f"{url} lacks the published release {known.version}; check that it is the root")
            if theirs[known.version] != known.digest:
                raise RegistryError(changed_digest(known, theirs[known.version]))
        newest = order(ours[0].version) if ours else ()
        for version in sorted(filter(is_standard, theirs), key=order):
            if order(version) > newest:
                if progress:
                    progress(f"Fetching {version}")
                with TemporaryDirectory(prefix="lexicode-") as scratch, registry.reading() as connection:
                    held, store = newest_standard(connection), MemberStore(connection)
                    digests = [held.digest] if held else []
                    fetched = root.fetch(version, Path(scratch, "release.zip"), digests, holder=store.stored)
                    loaded = load(registry, fetched, progress=progress)
                yield loaded
