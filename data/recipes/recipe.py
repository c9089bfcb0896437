"""What a recipe is, and the cache that lets one be rebuilt alone."""

import pickle
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from data.recipes.packages import cache_folder
from lexicode.formats.records import Source
from lexicode.support.files import replacing

# Facts that one source vouches for.
Batch = tuple[Source, list[Any]]


class Recipe(NamedTuple):
    """A deterministic function of pinned packages, of tables in this folder and of earlier recipes' `batches`."""

    name: str
    build: Callable[[], Iterable[tuple[Source, Iterable[Any]]]]

    @property
    def output(self) -> Path:
        return cache_folder() / "facts" / f"{self.name}.pickle"

    def rebuild(self) -> list[Batch]:
        batches = [(source, list(facts)) for source, facts in self.build()]
        self.output.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.output) as scratch:
            scratch.write_bytes(pickle.dumps(batches))
        return batches

    def batches(self) -> list[Batch]:
        return pickle.loads(self.output.read_bytes()) if self.output.exists() else self.rebuild()
