"""Moving from one table to another: which rows match, and where a new row's vector comes from."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lexicode.compiler.links import read_links, targets_by_unit
from lexicode.encoder.schema import NONE
from lexicode.encoder.tokenizer import Tokenizer
from lexicode.encoder.tokens import Row
from lexicode.errors import MismatchError
from lexicode.formats.ids import REGISTRY_PRIVATE
from lexicode.formats.release import Release
from lexicode.pins.releases import at_hand, release_at
from lexicode.support.files import PathLike
from lexicode.words.listing import line_of_descent

ReleaseLike = PathLike | Release | None


@dataclass(frozen=True)
class Upgrade:
    """How the rows of `new` relate to those of `old`.

    Rows match by unit and baked-in modifiers, and private units by kind, language and spelling. A row without a match
    starts as the mean of the first of these that it has: its predecessors, its unit's other row, its components, or
    the old table's tokens for its spelling.
    """

    old: Tokenizer
    new: Tokenizer
    kept: dict[int, int]  # A new row, and the old row of the same unit and baked-in modifiers.
    succeeded: dict[int, list[int]]  # An old row whose unit is deprecated, and the rows of its successors.
    release: Release | None  # Without it no successor or component is known.

    @classmethod
    def between(cls, old: Tokenizer, new: Tokenizer, release: ReleaseLike = None) -> "Upgrade":
        """`release` is the archive or folder of `new`'s. The bundled one and a downloaded one need not be named."""
        release = release_of(new, release)
        before, after = _rows(old), _rows(new)
        standard = {_by_id(row): number for number, row in enumerate(before) if not _is_private(row)}
        named = {_by_identity(row): number for number, row in enumerate(before)}
        kept = {}
        for number, row in enumerate(after):
            twin = named.get(_by_identity(row))
            if _by_id(row) in standard:
                kept[number] = standard[_by_id(row)]
            elif twin is not None and (_is_private(row) or _is_private(before[twin])):
                kept[number] = twin

        if old.profile.share == new.profile.share == "surface":
            kept |= _by_spelling(old, new)

        successors, rows = _links(release, "successor"), {_by_id(row): number for number, row in enumerate(after)}
        succeeded = {}
        for number in sorted(set(range(len(before))) - set(kept.values())):
            units = line_of_descent(before[number].unit_id, successors)[1:]
            if heirs := [rows[key] for u in units if (key := _by_id(before[number]._replace(unit_id=u))) in rows]:
                succeeded[number] = heirs
        return cls(old, new, kept, succeeded, release)

    @property
    def added(self) -> list[int]:
        """Rows of `new` that neither match nor succeed an old one."""
        heirs = {row for rows in self.succeeded.values() for row in rows}
        return [row for row in range(self.new.vocab_size) if row not in self.kept and row not in heirs]

    @property
    def dropped(self) -> list[int]:
        """Rows of `old` with neither a match nor a successor."""
        return sorted(set(range(self.old.vocab_size)) - set(self.kept.values()) - set(self.succeeded))

    def carry(self, matrix: ArrayLike) -> NDArray[Any]:
        """A matrix with a line for each old row, as one for the new rows. A row without a match starts as a mean."""
        lines = np.asarray(matrix)
        if lines.shape[:1] != (self.old.vocab_size,):
            raise MismatchError(
                f"a matrix of shape {lines.shape} is not of table {self.old.digest}, which has {self.old.vocab_size}"
                f" rows, and cannot move to {self.new.digest}; pass the table that it was trained with"
            )
        carried = np.full((self.new.vocab_size, *lines.shape[1:]), lines.mean(0), lines.dtype)
        carried[list(self.kept)] = lines[list(self.kept.values())]
        for row, sources in self._sources().items():
            if sources:
                carried[row] = lines[sources].mean(0)
        return carried

    def _sources(self) -> dict[int, list[int]]:
        """For each row without a match: its predecessors, else its components, else how the old table spells it."""
        sources = defaultdict(list)
        for predecessor, heirs in self.succeeded.items():
            for heir in set(heirs) - self.kept.keys():
                sources[heir].append(predecessor)
        components, old_rows = _links(self.release, "component"), dict[int, int]()
        for number, row in enumerate(_rows(self.old)):
            if not _is_private(row):
                old_rows.setdefault(row.unit_id, number)
        for number in self.added:
            row = self.new.row(number)
            parts = [row.unit_id] if row.unit_id in old_rows else components.get(row.unit_id, [])
            if parts and all(part in old_rows for part in parts):
                sources[number] = [old_rows[part] for part in parts]
            elif row.kind != "control":
                headwords = {form.unit_id: form for form in reversed(self.new.forms(number))}
                for form in headwords.values():
                    language = form.language if form.language in self.old.languages else None
                    sources[number] += self.old.encode(form.text, language).ids.tolist()
        return sources


def carry_embedding(matrix: ArrayLike, old: Tokenizer, new: Tokenizer, release: ReleaseLike = None) -> NDArray[Any]:
    """Move an embedding matrix from one table to another. See `Upgrade`.

    Examples:
        >>> old, new = load(release="2.0.0", languages=["en"], size=8000), load(languages=["en"], size=8000)
        >>> carry_embedding(np.ones((old.vocab_size, 4)), old, new).shape == (new.vocab_size, 4)
        True
    """
    return Upgrade.between(old, new, release).carry(matrix)


def release_of(tokenizer: Tokenizer, given: ReleaseLike = None) -> Release | None:
    """The release that a table was compiled from, if it is at hand."""
    if given is not None and not isinstance(given, Release):
        given = release_at(given)
    digest = tokenizer.metadata["release_digest"]
    if given is not None and given.digest != digest:
        raise MismatchError(f"the table is of release {digest}, not {given.digest}; pass its own as release=")
    return given or at_hand(digest)


def _rows(tokenizer: Tokenizer) -> list[Row]:
    return [tokenizer.row(number) for number in range(tokenizer.vocab_size)]


def _by_spelling(old: Tokenizer, new: Tokenizer) -> dict[int, int]:
    """Rows of one spelling of one unit, whose inflection a newer release may name otherwise."""

    def rows(tokenizer: Tokenizer) -> dict[tuple[int, str], int]:
        forms = ((number, form) for number in range(tokenizer.vocab_size) for form in tokenizer.forms(number)[:1])
        return {(form.unit_id, form.text): number for number, form in forms if form.unit_id < REGISTRY_PRIVATE.start}

    before = rows(old)
    return {number: before[key] for key, number in rows(new).items() if key in before}


def _is_private(row: Row) -> bool:
    return row.unit_id >= REGISTRY_PRIVATE.start


def _cell(row: Row) -> tuple[str, str]:
    """A row that bakes nothing in stands for its headword."""
    return row.baked.get("inflection", NONE), row.baked.get("variant", "0")


def _by_id(row: Row) -> Hashable:
    return row.unit_id, _cell(row)


def _by_identity(row: Row) -> Hashable:
    return row.kind, row.language, row.label, _cell(row)


def _links(release: Release | None, relation: str) -> dict[int, list[int]]:
    if release is None:
        return {}
    links = [links for language in release.folders for links in read_links(release, language, [relation]).values()]
    return targets_by_unit(np.concatenate(links))
