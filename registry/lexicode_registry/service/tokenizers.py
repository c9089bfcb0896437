"""The playground's tokenizers. They are compiled one at a time in another process, and kept in the client's cache."""

import multiprocessing
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import lexicode
from lexicode.errors import RegistryError
from lexicode.pins import cache
from lexicode.support.files import replacing
from lexicode_registry.releases import Published
from lexicode_registry.releases.archives import saved_archive
from lexicode_registry.store.database import Registry

DEFAULT_PROFILE = "words"
# A fixed few, because compiling is costly and anyone may ask.
PROFILES: dict[str, dict[str, Any]] = {
    DEFAULT_PROFILE: {},
    "morphemes": {"split": "morphemes"},
    "concepts": {"share": "concept"},
    "attachments": {"attach": True},
}
_PATIENCE_SECONDS = 1.0
_OPEN_TABLES = 8


class Tokenizers:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._compiler = ThreadPoolExecutor(1)
        self._child: multiprocessing.process.BaseProcess | None = None
        self._tables: dict[tuple[str, str], Future[lexicode.Tokenizer]] = {}
        self._turn = threading.Lock()

    def get(self, release: Published, profile: str) -> lexicode.Tokenizer | None:
        """None while it is being compiled. Only the tables last asked for stay open."""
        name = release.digest, profile
        with self._turn:
            started = name not in self._tables
            table = self._tables.pop(name, None) or self._compiler.submit(self._compile, release, PROFILES[profile])
            self._tables[name] = table
            if len(self._tables) > _OPEN_TABLES:
                self._tables.pop(next(iter(self._tables))).cancel()
        if not wait([table], _PATIENCE_SECONDS if started else 0).done or table.cancelled():
            return None
        if table.exception():
            self._tables.pop(name, None)
        return table.result()

    def close(self) -> None:
        self._compiler.shutdown(wait=False, cancel_futures=True)
        if self._child:
            self._child.terminate()

    def _compile(self, release: Published, profile: dict[str, Any]) -> lexicode.Tokenizer:
        archive = cache.archive_path(release.digest)
        with cache.filling(archive):
            if not archive.exists():
                with replacing(archive) as scratch:
                    saved_archive(self._registry, release.epoch, scratch)
        arguments = {"release": archive, **profile}
        child = multiprocessing.get_context("spawn").Process(target=lexicode.load, kwargs=arguments, daemon=True)
        child.start()
        self._child = child
        child.join()
        if child.exitcode:
            raise RegistryError(f"compiling {release.version} for the playground failed; see the lines before this one")
        return lexicode.load(**arguments)
