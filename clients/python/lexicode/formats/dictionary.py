"""The dictionary file: named parts, each a few sections. native/dictionary.hpp declares the same records."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexicode.formats.mapped import Bytes, FileKind, MappedFile, with_end, write_mapped

MAGIC = b"\x89LXD\r\n\x1a\n"
FORMAT = 1
SUFFIX = ".lxd"
ALPHABET = "alphabet"  # the part that all languages share. The others are named by their language's tag

_KIND = FileKind("dictionary", MAGIC, FORMAT, "lexicode dictionary")
_U32, _U16, _U8 = "<u4", "<u2", "u1"
_TEXT = [("text", _U32), ("size", _U16), ("source", _U16)]  # a place in the section `text`, which is UTF-8
_LINK = np.dtype([("unit", _U32), ("target", _U32), ("position", _U32), ("relation", _U16), ("source", _U16)])

RECORDS: dict[str, np.dtype[Any]] = {
    "about": np.dtype(_U8),  # JSON
    "letters": np.dtype(_U32),
    "foldings": np.dtype(_U32),
    "units": np.dtype(
        [("id", _U32), ("first_form", _U32), *_TEXT, ("homograph", _U8), ("kind", _U8), ("status", _U8), ("band", _U8)]
    ),
    "forms": np.dtype([*_TEXT, ("inflection", _U16), ("variant", _U8), ("band", _U8)]),
    "text": np.dtype(_U8),
    "entries": np.dtype(
        [(name, _U32) for name in ("bare", "variant", "exact", "unit", "terms")]
        + [("inflection", _U16), ("band", _U8), ("flags", _U8)]
    ),
    "buckets": np.dtype([("first", _U32), ("present", _U32)]),
    "terms": np.dtype(_U8),
    "links": _LINK,
    "members": _LINK,
    "notes": np.dtype([("unit", _U32), *_TEXT, ("name", _U32)]),
    # Only in the cache: which languages have a spelling, and which has an id.
    "keys": np.dtype("<u8"),
    "runs": np.dtype([("first", _U32), ("language", _U32)]),
}
RELATIONS = ("component", "concept", "class", "successor")

# A letter is its kind, its flags, its combining class from bit 5, and from bit 13 where its folding starts, or 0.
OTHER, BLANK, LETTER, DIGIT, MARK, INVISIBLE, UNSPACED, CONNECTOR = range(8)
CAPITAL, HOLDS_NEXT, COMBINING_SHIFT, FOLDING_SHIFT = 8, 16, 5, 13
# The flags of an entry, above two bits that say where its capitals are.
GUESS, HEADWORD, AFFIX = 4, 8, 16

Part = dict[str, NDArray[Any]]


def finished(about: Mapping[str, Any], **sections: NDArray[Any]) -> Part:
    """A part, of its settings and its records."""
    settings = np.frombuffer(json.dumps(about, ensure_ascii=False, separators=(",", ":")).encode(), np.uint8)
    typed = {name: np.asarray(records, RECORDS[name]) for name, records in {"about": settings, **sections}.items()}
    return {name: with_end(records) for name, records in typed.items()}


def as_bytes(part: Part) -> dict[str, Bytes]:
    return {name: records.view(np.uint8) for name, records in part.items()}


def about(part: Part) -> dict[str, Any]:
    return dict(json.loads(part["about"][:-1].tobytes()))


def write_dictionary(path: Path, parts: Mapping[str, Part], metadata: Mapping[str, Any]) -> None:
    sections = {f"{tag}/{name}": each for tag, part in parts.items() for name, each in as_bytes(part).items()}
    write_mapped(path, _KIND, {"metadata": metadata}, sections)


class DictionaryFile(MappedFile):
    def __init__(self, path: str | os.PathLike[str]) -> None:
        super().__init__(path, _KIND)
        self.parts: dict[str, Part] = {}
        with self.reading():
            self.metadata: dict[str, Any] = self.directory["metadata"]
            for key, section in self.stored.items():
                tag, _, name = key.partition("/")
                self.parts.setdefault(tag, {})[name] = section.view(RECORDS[name])

    @property
    def digest(self) -> str:
        return bytes(self._checksum).hex()
