"""Writing the catalogue in the field's formats. Each writer returns how many entries it wrote."""

from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection

from lexicode_registry.exporters import jsonl, lift, unimorph, wn_lmf


class Writer(Protocol):
    def __call__(
        self, connection: Connection, path: Path, language: str | None, epoch: int | None, force: bool = False
    ) -> int:
        """None stands for all languages, and for the draft in place of a release's epoch."""


FORMATS: dict[str, Writer] = {
    "unimorph": unimorph.write,
    "wn-lmf": wn_lmf.write,
    "lift": lift.write,
    "jsonl": jsonl.write,
}
