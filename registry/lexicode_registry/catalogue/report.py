"""What a write did, counted by table and by row of its input."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from lexicode_registry.catalogue.facts import Omission, Refusal


class Notice(NamedTuple):
    """A spelling that was written, but not as it stood or not without doubt, at the first line that has it."""

    line: int
    code: str  # cleaned or suspect
    message: str


@dataclass
class RowCounts:
    """What became of the input's rows: read = added + matched + refused + left out."""

    read: int = 0
    added: int = 0  # those that added or changed anything
    matched: int = 0
    refused: int = 0
    left_out: dict[str, Omission] = field(default_factory=dict)  # by rule, with its first line
    suspect: int = 0  # of those added or matched

    def leave_out(self, omission: Omission) -> None:
        earlier = self.left_out.get(omission.rule, omission._replace(rows=0))
        self.left_out[omission.rule] = earlier._replace(rows=earlier.rows + omission.rows)


@dataclass
class WriteReport:
    """By table, a fact that is stated several times counts once."""

    added: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    matched: Counter[str] = field(default_factory=Counter)
    refusals: list[Refusal] = field(default_factory=list)
    minted: range = range(0)
    rows: RowCounts = field(default_factory=RowCounts)
    notices: dict[str, Notice] = field(default_factory=dict)  # by their messages
    # Facts that gave way to what the catalogue, or an earlier row, says of the same thing.
    overruled: Counter[str] = field(default_factory=Counter)
    refilings: set[str] = field(default_factory=set)  # of languages, as messages

    @property
    def refused(self) -> int:
        return len(self.refusals)

    def noticed(self, code: str) -> list[Notice]:
        return [notice for notice in self.notices.values() if notice.code == code]

    def count(self, table: str, stated: int, added: int, changed: int = 0) -> None:
        for counter, rows in ((self.added, added), (self.changed, changed), (self.matched, stated - added - changed)):
            if rows:
                counter[table] += rows
