"""The table file: the sections that give it its meaning, their digest, and the layout that is derived from them."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode import _native
from lexicode.errors import InputError, MismatchError
from lexicode.formats.mapped import Bytes, FileKind, MappedFile, write_mapped
from lexicode.formats.sections import ADDED_MEANING, MEANING, Rules
from lexicode.formats.versions import checked_encoder

MAGIC = b"\x89LXC\r\n\x1a\n"
FORMAT = 1
LAYOUT = _native.LAYOUT

_KIND = FileKind("table", MAGIC, FORMAT, "lexicode compile")
_RECORDS = MEANING | ADDED_MEANING


def _digest(encoder: int, sections: dict[str, Bytes]) -> str:
    import hashlib

    digest = hashlib.sha256(f"encoder {encoder}\n".encode())
    for name in sorted(_RECORDS.keys() & sections.keys()):
        digest.update(f"{name} {len(sections[name])}\n".encode())
        digest.update(sections[name].data)
    return digest.hexdigest()


def _with_index(meaning: dict[str, Bytes]) -> dict[str, Bytes]:
    return meaning | {name: np.frombuffer(built, np.uint8) for name, built in _native.build_index(meaning).items()}


def write_table(path: Path, meaning: dict[str, NDArray[Any]], metadata: dict[str, Any]) -> str:
    """Index a table's meaning, write both, and return its digest."""
    sections = _with_index({name: meaning[name].view(np.uint8) for name in _RECORDS if name in meaning})
    digest = _digest(metadata["encoder"], sections)
    write_mapped(path, _KIND, {"digest": digest, "layout": LAYOUT, "metadata": metadata}, sections)
    return digest


class Table(MappedFile):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or "\0" in str(path):
            raise InputError(f"expected a table's path, not {path!r:.60}; `lexicode.load()` gives the default table")
        super().__init__(path, _KIND)
        with self.reading():
            self.digest, self._layout = str(self.directory["digest"]), self.directory["layout"]
            self.metadata: dict[str, Any] = self.directory["metadata"]
            self.encoder = checked_encoder(self.metadata["encoder"], self.path)
            self._meaning = {name: self.stored[name].view(dtype) for name, dtype in MEANING.items()}
            for name, dtype in ADDED_MEANING.items():
                self._meaning[name] = self.stored[name].view(dtype) if name in self.stored else np.zeros(1, dtype)
            self.rules = Rules(*self._meaning["rules"][0].tolist())

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (str(self.path), self.digest)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """The records of a section, without the last, which stands for nothing."""
        return self._meaning[name][:-1]

    @cached_property
    def sections(self) -> dict[str, Bytes]:
        if self._layout == LAYOUT:
            return self.stored
        self.verify()
        return _with_index(self._stored_meaning())

    def _stored_meaning(self) -> dict[str, Bytes]:
        return {name: self.stored[name] for name in _RECORDS if name in self.stored}

    def renewed(self) -> "Table":
        """For a file that Lexicode owns: store the present layout, so that no later opening has to derive it."""
        if self._layout == LAYOUT:
            return self
        self.verify()
        with suppress(OSError, InputError):  # it still works where it cannot be written
            write_table(self.path, self._stored_meaning(), self.metadata)
        return Table(self.path)

    def text(self, offset: int, length: int) -> str:
        return self["text"][offset : int(offset) + int(length)].tobytes().decode("utf-16-le", "replace")

    def margins(self) -> tuple[list[str], list[str]]:
        """The texts of the values of `prefix` and of `ending`."""
        first, prefixes = self.rules.first_margin, self.rules.prefixes
        rows = self["rows"][first : first + prefixes + self.rules.endings]
        texts = [self.text(label, length) for label, length in rows[["label", "label_length"]].tolist()]
        return texts[:prefixes], texts[prefixes:]

    def verify(self) -> None:
        super().verify()
        if (digest := _digest(self.metadata["encoder"], self.stored)) != self.digest:
            raise self.damaged(f"its digest is {digest}, not {self.digest}")


def _reopen(path: str, digest: str) -> Table:
    table = Table(path)
    if table.digest != digest:
        raise MismatchError(f"{path} is now table {table.digest}, not {digest}; compile the pinned one again")
    return table
