"""What `adapt` and `export` leave: a folder that appears whole or not at all, its model card, and a report."""

import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from lexicode.errors import InputError
from lexicode.stock import unit_map
from lexicode.stock.unit_map import UnitMap
from lexicode.support.files import PathLike, checked_path

_CARD = """---
library_name: {library}
language: {languages}
---

# {title}

Made with Lexicode from release {release}. `lexicode-units.json` gives each token's word, and the notices beside it give
the licences of the words' sources.{base}

Load the tokenizer with `AutoTokenizer`. In transformers 5 a model's own class builds its own splitting rule and
normalizer. `GPT2TokenizerFast` then fails on this folder, but others, such as `Qwen2TokenizerFast` and
`BertTokenizerFast`, give other ids with no warning.
{notes}"""


class Figure(NamedTuple):
    """A sample of text with the base and with the adapted model. There are no bits where the model was not run."""

    text: str
    tokens_before: int
    tokens_after: int
    bits_per_byte_before: float | None = None
    bits_per_byte_after: float | None = None


class Report(NamedTuple):
    folder: Path | None  # None after a dry run
    vocabulary: UnitMap
    figures: list[Figure]
    notes: list[str]  # what could not be done as asked


class Destination:
    """Making one only checks. `force` lets it replace an earlier output, though never an input or another folder."""

    def __init__(self, folder: PathLike, inputs: Iterable[PathLike | None], force: bool) -> None:
        self.folder, self._force = checked_path(folder), force
        self._real = self.folder.resolve()
        for given in inputs:
            if given is not None and Path(given).exists() and Path(given).resolve().is_relative_to(self._real):
                raise InputError(
                    f"{self.folder} holds the input {given}, which is never overwritten; name a new folder"
                )
        self._check()

    def _check(self) -> None:
        if Path.cwd().is_relative_to(self._real):
            raise InputError(f"{self.folder} holds the current folder; name a new folder inside it")
        if not self._real.parent.is_dir():
            raise InputError(f"there is no folder {self.folder.parent} to hold {self.folder.name}; make it first")
        if not self._real.exists() or (self._real.is_dir() and not any(self._real.iterdir())):
            return
        if not (self._real / unit_map.NAME).is_file():
            raise InputError(f"{self.folder} exists, and neither adapt nor export made it; name a new folder")
        if not self._force:
            raise InputError(f"{self.folder} holds an earlier output; name a new folder, or replace it with --force")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        name = f".{self._real.name}.{secrets.token_hex(6)}"
        scratch, earlier = self._real.with_name(f"{name}.part"), self._real.with_name(f"{name}.old")
        try:
            scratch.mkdir()
            yield scratch
            self._check()
            if self._real.exists():
                self._real.rename(earlier)
            scratch.rename(self._real)
            shutil.rmtree(earlier, ignore_errors=True)
        except OSError as error:
            raise InputError(
                f"cannot write {self.folder}: {error.strerror or error}; check the folder and its space"
            ) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def write_card(folder: Path, record: UnitMap, notes: list[str]) -> None:
    added = len([token for token in record.tokens if token.id >= record.first_new])
    fields: dict[str, Any] = {
        "library": "sentence-transformers" if (folder / "modules.json").exists() else "transformers",
        "languages": str(sorted(record.languages)),
        "title": f"A model with {added:,} more tokens" if record.base else f"A tokenizer of {added:,} tokens",
        "release": record.release,
        "base": f" The base is `{record.base}`, whose licence still holds." if record.base else "",
        "notes": "".join(f"\n- {note[0].upper()}{note[1:]}." for note in notes) + "\n" * bool(notes),
    }
    (folder / "README.md").write_text(_CARD.format(**fields), "utf-8")
