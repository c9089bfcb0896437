"""What the server makes from releases on demand: the playground's tables, and whole archives.

Anyone may ask for these, so they are made one at a time, and lie in a folder of bounded size. The playground's default
table waits behind nothing, and is never evicted.
"""

import multiprocessing
import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from lexicode import Profile, Tokenizer
from lexicode.compiler import compile_table
from lexicode.errors import FormatError, RegistryError
from lexicode.formats.lockfile import BUNDLED, ReleasePin
from lexicode.formats.release import Release
from lexicode.formats.table import Table
from lexicode.pins import cache
from lexicode.pins.building import is_intact
from lexicode_registry.releases import Published, opened
from lexicode_registry.store.database import Registry

DEFAULT_PROFILE = "words"
# A fixed few, because compiling is costly and anyone may ask.
PROFILES: dict[str, dict[str, Any]] = {
    DEFAULT_PROFILE: {},
    "morphemes": {"split": "morphemes"},
    "concepts": {"share": "concept"},
    "attachments": {"attach": True},
}
DEFAULT_MEGABYTES = 2000

_PATIENCE_SECONDS = 1.0
_OPEN_TABLES = 4
_WAITING_TABLES = 2


def _limit() -> int:
    given = os.environ.get("LEXICODE_SERVER_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not given.isdecimal():
        raise RegistryError(f"LEXICODE_SERVER_CACHE_MB cannot be {given[:40]!r}; give megabytes, as in 2000")
    return int(given) * 10**6


class ServerCache:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._limit = registry, _limit()
        self._default_compiler, self._compiler = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._children: set[multiprocessing.process.BaseProcess] = set()
        self._compiling: dict[Path, Future[None]] = {}
        self._open: dict[Path, Tokenizer] = {}  # the one last asked for comes last
        self._default: Path | None = None
        self._turn = threading.RLock()

    def tokenizer(self, release: Published, profile: str, newest: Published) -> Tokenizer | None:
        """None while it is being compiled, or waits for its turn."""
        fields = Profile.for_encoder(release.encoder, **PROFILES[profile])
        path = cache.table_path(ReleasePin(release.version, release.digest, BUNDLED, release.encoder), fields, None)
        # A table that a client on this machine has compiled serves as well, and is not the server's to evict.
        path = path if path.exists() else self._path(path.name)
        with self._turn:
            if (release, profile) == (newest, DEFAULT_PROFILE):
                self._default = path
            if tokenizer := self._opened(path):
                return tokenizer
            waiting = [other for other, job in self._compiling.items() if other != self._default and not job.done()]
            started = path not in self._compiling
            if started:
                if path != self._default and len(waiting) >= _WAITING_TABLES:
                    return None
                compiler = self._default_compiler if path == self._default else self._compiler
                self._compiling[path] = compiler.submit(self._compile, release, fields, path)
            job = self._compiling[path]
        if not wait([job], _PATIENCE_SECONDS if started else 0).done:
            return None
        with self._turn:
            self._compiling.pop(path, None)
            job.result()
            return self._opened(path)

    def packed(self, release: Published) -> IO[bytes] | None:
        """A release's whole archive, if the cache has it. It is open, so that evicting it harms no download."""
        with suppress(FileNotFoundError):
            path = self._path(f"{release.digest}.zip")
            os.utime(path)
            return path.open("rb")
        return None

    def pack(self, release: Published) -> IO[bytes]:
        with cache.filling(path := self._path(f"{release.digest}.zip")):
            if not path.exists():
                with opened(self._registry, release) as stored:
                    stored.pack(path)
            file = path.open("rb")
        self._evict(path)
        return file

    def close(self) -> None:
        for compiler in (self._default_compiler, self._compiler):
            compiler.shutdown(wait=False, cancel_futures=True)
        for child in list(self._children):
            child.terminate()

    def _path(self, name: str) -> Path:
        return cache.folder() / "server" / name

    def _opened(self, path: Path) -> Tokenizer | None:
        """A table that is on the disk opens at once, and never queues."""
        if path not in self._open and not path.exists():
            return None
        try:
            self._open[path] = self._open.pop(path) if path in self._open else Tokenizer(Table(path).renewed())
        except FormatError:
            return None
        self._compiling.pop(path, None)
        with suppress(OSError):
            os.utime(path)
        for stale in [other for other in self._open if other != self._default][:-_OPEN_TABLES]:
            del self._open[stale]
        return self._open[path]

    def _compile(self, release: Published, profile: Profile, path: Path) -> None:
        """In another process, which gives its memory back."""
        with opened(self._registry, release) as stored:
            arguments = stored.path, profile, path, path != self._default
            child = multiprocessing.get_context("spawn").Process(target=_write_table, args=arguments, daemon=True)
            child.start()
            self._children.add(child)
            child.join()
            self._children.discard(child)
        if child.exitcode:
            raise RegistryError(f"compiling {release.version} for the playground failed; see the lines before this one")
        self._evict(path)

    def _evict(self, newest: Path) -> None:
        """Delete what was asked for longest ago, until the folder is within its limit."""
        entries = {}
        for path in self._path("").glob("[!.]*"):
            with suppress(FileNotFoundError):
                entries[path] = path.stat()
        excess = sum(status.st_size for status in entries.values()) - self._limit
        for path in sorted(entries, key=lambda path: entries[path].st_mtime):
            if excess > 0 and path not in (newest, self._default) and path.suffix != ".busy":
                path.unlink(missing_ok=True)
                excess -= entries[path].st_size
                with self._turn:
                    self._open.pop(path, None)


def _write_table(archive: Path, profile: Profile, path: Path, yielding: bool) -> None:
    if yielding:
        os.nice(10)
    with cache.filling(path):
        if not is_intact(path):
            compile_table(Release(archive), profile, path, force=True)
