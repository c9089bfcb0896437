"""One state of the catalogue, and the queries that every way of reading it shares."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import icu
import psycopg.rows
from sqlalchemy import Connection

from lexicode.formats import ids
from lexicode_registry import releases
from lexicode_registry.browse.views import UnitSummary
from lexicode_registry.store.database import driver
from lexicode_registry.store.models import OPEN

DRAFT = "draft"
# Later than every release, and before the end of every fact that still holds.
DRAFT_EPOCH = OPEN - 1


def holds(*aliases: str, epoch: str = "epoch") -> str:
    return " AND ".join(f"{alias}.since <= %({epoch})s AND {alias}.until > %({epoch})s" for alias in aliases)


def only_in(alias: str, state: "Snapshot", other: "Snapshot") -> str:
    """The rows that hold in one state and not in another, in terms that the indexes on their epochs serve."""
    held = f"{alias}.since <= {state.epoch:d} AND {alias}.until > {state.epoch:d}"
    if state.epoch > other.epoch:
        return f"{held} AND {alias}.since > {other.epoch:d}"
    return f"{held} AND {alias}.until <= {other.epoch:d} AND {alias}.until <> {OPEN}"


# The columns that `summary` takes, from the units aliased as `u`.
SUMMARY = f"""u.id, u.kind, u.language, u.text, u.homograph, u.status, u.zipf,
    (SELECT n.text FROM notes n WHERE n.unit = u.id AND n.field = 'gloss' AND {holds("n")}) AS gloss"""


class Snapshot(NamedTuple):
    connection: Connection
    epoch: int = DRAFT_EPOCH

    @classmethod
    def of(cls, connection: Connection, release: str | None) -> "Snapshot":
        if not release or release == DRAFT:
            return cls(connection)
        # A query turns the `+` of a mirror's version into a space.
        return cls(connection, releases.find(connection, release.replace(" ", "+")).epoch)

    def release_before(self) -> "Snapshot | None":
        (found,) = self.rows("SELECT max(epoch) AS epoch FROM releases WHERE epoch < %(epoch)s")
        return None if found.epoch is None else Snapshot(self.connection, found.epoch)

    def rows(self, query: str, *, prepare: bool | None = None, **parameters: object) -> list[Any]:
        """Named tuples, straight from the driver: a look-up has about a millisecond to spend in all."""
        with driver(self.connection).cursor(row_factory=psycopg.rows.namedtuple_row) as cursor:
            return cursor.execute(query.encode(), {"epoch": self.epoch, **parameters}, prepare=prepare).fetchall()

    def units(self, unit_ids: Iterable[int]) -> dict[int, UnitSummary]:
        wanted = set(unit_ids)
        found = {unit_id: character(unit_id) for unit_id in wanted if unit_id in ids.CHARACTERS}
        if others := sorted(wanted - found.keys()):
            query = f"SELECT {SUMMARY} FROM units u WHERE u.id = ANY(%(ids)s::integer[]) AND {holds('u')}"
            found |= {row.id: UnitSummary(**summary(row)) for row in self.rows(query, ids=others)}
        return found


def summary(row: Sequence[Any]) -> dict[str, Any]:
    unit_id, kind, language, text, homograph, status, zipf, gloss, *_ = row
    return {
        "id": unit_id,
        "code": ids.format_id(unit_id),
        "kind": kind,
        "language": language,
        "text": text,
        "homograph": homograph,
        "status": status,
        "zipf": zipf / 10,
        "gloss": gloss or "",
    }


def character(code_point: int) -> UnitSummary:
    """Characters have no rows. A surrogate has no text either, since JSON in UTF-8 cannot hold one."""
    text = "" if 0xD800 <= code_point < 0xE000 else chr(code_point)
    name = icu.Char.charName(code_point, icu.UCharNameChoice.EXTENDED_CHAR_NAME)
    return UnitSummary(**summary((code_point, "character", "und", text, 1, "active", 0, name)))
