"""What `adapt` and `export` return."""

from pathlib import Path
from typing import NamedTuple

from lexicode.stock.unit_map import Vocabulary


class Figure(NamedTuple):
    """A sample of text with the base and with the adapted model. There are no bits where the model was not run."""

    text: str
    tokens_before: int
    tokens_after: int
    bits_per_byte_before: float | None = None
    bits_per_byte_after: float | None = None


class Report(NamedTuple):
    folder: Path | None  # None after a dry run
    vocabulary: Vocabulary
    figures: list[Figure]
    notes: list[str]  # what could not be done as asked
