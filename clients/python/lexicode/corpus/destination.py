"""The folder that a job writes, on any fsspec filesystem, and what it keeps there until it is done."""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from lexicode.corpus.shard import SHARD_NAME, ShardEntry
from lexicode.errors import InputError
from lexicode.inputs import storage

WORK = "unfinished"


class CorpusFolder:
    def __init__(self, url: str) -> None:
        self.url = url
        self.system, self._root = storage.filesystem(url)

    def path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def names(self) -> list[str]:
        if self.system.isfile(self._root):
            raise InputError(f"{self.url} is a file; name a folder for the corpus")
        listed = self.system.ls(self._root, detail=False) if self.system.exists(self._root) else []
        return [name.rstrip("/").rpartition("/")[2] for name in listed]

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        """A file that appears whole or not at all. What a killed worker leaves goes when the work folder does."""
        scratch = self.path(f"{WORK}/{secrets.token_hex(8)}.part")
        try:
            self.system.makedirs(self.path(WORK), exist_ok=True)
            with self.system.open(scratch, "wb") as file:
                yield file
            self.system.mv(scratch, self.path(name))
        except OSError as error:
            with suppress(OSError):
                self.system.rm_file(scratch)
            raise InputError(
                f"cannot write to {self.url}: {error.strerror or error};"
                " check the folder and its space, then run the same command to resume"
            ) from error

    def note(self, name: str, value: object) -> None:
        with self.writing(f"{WORK}/{name}.json") as file:
            file.write(json.dumps(value).encode())

    def recall(self, name: str) -> Any:
        """What was noted under this name, or None."""
        return self.read_json(f"{WORK}/{name}.json")

    def read_json(self, name: str) -> Any:
        try:
            return json.loads(self.system.cat_file(self.path(name)))
        except (FileNotFoundError, ValueError):
            return None

    def holds(self, shard: ShardEntry) -> bool:
        """Checked by content, since a file renamed just before a power cut may not be whole."""
        try:
            with self.system.open(self.path(shard.name), "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == shard.sha256
        except FileNotFoundError:
            return False

    def clear_work(self) -> None:
        if self.system.exists(self.path(WORK)):
            self.system.rm(self.path(WORK), recursive=True)

    def keep_only(self, shards: list[ShardEntry]) -> None:
        """Remove the shards of an earlier attempt, made before its input was mended."""
        for name in set(self.names()) - {shard.name for shard in shards}:
            if SHARD_NAME.fullmatch(name):
                self.system.rm_file(self.path(name))
