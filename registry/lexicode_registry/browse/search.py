"""Finding units by what someone types: a spelling, its start, another way to write it, a slip, or an id."""

from contextlib import suppress
from typing import Any, Literal, NamedTuple

from lexicode.errors import InputError
from lexicode.formats import ids
from lexicode.formats.records import NO_LANGUAGE
from lexicode_registry.browse.habits import Guess, guesses
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, holds, summary
from lexicode_registry.browse.views import Found, UnitSummary
from lexicode_registry.store.keys import neighbours, search_key
from lexicode_registry.support.paging import Listing, Page, joined, page, place

Match = Literal["exact", "prefix", "near"]

MAX_QUERY = 200
# A list's total is counted this far past the page that is shown.
_MAX_COUNTED = 10_000
_MAX_ALIKE = 200
_MAX_NEAR_KEY = 32
# Two slips are forgiven in a key this long, if its first letters are right.
_TWO_SLIPS, _TRUSTED_START = 6, 3
# A query that spells a word at least this frequent is taken to be no slip.
_COMMON_ZIPF = 3
# Of any other, this many of the commonest words one slip away come before the words that it starts.
_LIKELY_SLIPS = 5
_LAST = chr(0x10FFFF)
_TOP_BAND = 1_000
_WORD, _PIECE = "u.kind <> 'group'", "u.kind = 'group'"

# The inner SELECTs keep the planner to one index look-up a key.
_ALIKE = f"""
SELECT {SUMMARY}, m.form FROM (
    SELECT DISTINCT ON (m.id) m.*, asked.key <> %(key)s AS guessed
    FROM unnest(%(keys)s::text[], %(firsts)s::integer[], %(lasts)s::integer[]) asked (key, first, last),
    LATERAL (
        (SELECT id, text AS spelling, '' AS form, zipf FROM units h WHERE key = asked.key AND {holds("h")} OFFSET 0)
        UNION ALL
        SELECT f.* FROM (SELECT spelling FROM form_keys WHERE key = asked.key UNION SELECT asked.key) k,
        LATERAL (SELECT unit, text, text, zipf FROM forms f
                 WHERE fold(text) = fold(k.spelling) AND {holds("f")} OFFSET 0) f
    ) m
    WHERE ascii(m.spelling) BETWEEN asked.first AND asked.last ORDER BY m.id, guessed, m.form
) m, LATERAL (SELECT * FROM units u WHERE u.id = m.id AND {holds("u")} LIMIT 1) u
WHERE {_WORD} AND u.kind = coalesce(%(kind)s, u.kind) AND u.language = coalesce(%(language)s, u.language)
    AND u.status = coalesce(%(status)s, u.status)
ORDER BY u.status = 'deprecated', u.kind = 'concept', m.guessed, m.form <> '', m.zipf DESC, u.id
LIMIT {_MAX_ALIKE}
"""


class Filters(NamedTuple):
    kind: str | None = None
    language: str | None = None
    status: str | None = None


class _Stage(NamedTuple):
    """The units that meet a condition in SQL, in the order of an expression, then by frequency."""

    condition: str
    order: str = "u.key"


class _Place(NamedTuple):
    """Where a result stands in its stage."""

    order: str = ""
    rarity: int = 0
    id: int = 0


def search(
    snapshot: Snapshot, query: str, match: Match | None, filters: Filters, cursor: str | None, limit: int
) -> Page[Found]:
    """A page for the API. A cursor is the number of a stage, or 0 for the leading results, and a place in it."""
    reached, *after = place(cursor, 0, *_Place())
    results = _Results(snapshot, query, match, filters)
    placed = [((0, *_Place(id=number)), unit) for number, unit in enumerate(results.leading, 1)]
    found = [(at, unit) for at, unit in placed if at > (reached, *after)]
    for number, stage in enumerate(results.stages, 1):
        if number >= reached and len(found) <= limit:
            start = _Place(*after) if number == reached else _Place()
            rows = results.rows(stage, limit + 1 - len(found), after=start)
            found += [((number, row.place, _TOP_BAND - row.zipf, row.id), Found(**summary(row))) for row in rows]
    return page(found, limit)


def search_listing(
    snapshot: Snapshot, query: str, match: Match | None, filters: Filters, number: int, size: int
) -> Listing[Found]:
    """A numbered page, with the total."""
    results = _Results(snapshot, query, match, filters)
    most = number * size + _MAX_COUNTED
    totals = [len(results.leading), *(results.count(stage, most) for stage in results.stages)]

    def read(part: int, skipped: int, wanted: int) -> list[Found]:
        if part == 0:
            return results.leading[skipped : skipped + wanted]
        return [Found(**summary(row)) for row in results.rows(results.stages[part - 1], wanted, skipped)]

    return joined(totals, read, number, size)._replace(uncounted=most in totals)


class _Results:
    """First `leading`, the few units that the query most likely means. Then the stages, which may be long."""

    def __init__(self, snapshot: Snapshot, query: str, match: Match | None, filters: Filters) -> None:
        self._snapshot, self._filters = snapshot, filters
        query = query.strip() or query
        key = search_key(query)
        start = key[:_TRUSTED_START]
        self._parameters: dict[str, object] = {"key": key, "end": key + _LAST, **filters._asdict()}
        self.leading: list[Found] = []
        self._lead(self._named(query))
        doubtful = not any(unit.zipf >= _COMMON_ZIPF or unit.code == query.upper() for unit in self.leading)
        if key:
            self._lead(self._alike(key, guesses(key) if query.isascii() else []))
        by_key = "u.key = %(key)s" if match in ("exact", "near") else "u.key >= %(key)s AND u.key < %(end)s"
        words = [_Stage(f"{by_key} AND {_WORD}")]
        pieces = [_Stage(f"{by_key} AND {_PIECE}")]
        if (match == "near" or (match is None and doubtful)) and 0 < len(key) <= _MAX_NEAR_KEY:
            self._parameters |= {"neighbours": neighbours(key), "start": start, "start_end": start + _LAST}
            near = one_slip = "u.key = ANY(%(neighbours)s::text[])"
            if len(key) >= _TWO_SLIPS:
                near += " OR u.key >= %(start)s AND u.key < %(start_end)s"
                near += " AND levenshtein_less_equal(u.key, %(key)s, 2) = 2"
            if match is None and len(key) >= _TRUSTED_START:
                likely = self.rows(_Stage(f"{one_slip} AND {_WORD}", "''::text"), _LIKELY_SLIPS)
                self._lead([Found(**summary(row)) for row in likely])
            distance = f"CASE WHEN {one_slip} THEN '1' ELSE '2' END"
            words.append(_Stage(f"({near}) AND NOT ({by_key}) AND {_WORD}", distance))
        has_pieces = filters.kind in (None, "group") and filters.language in (None, NO_LANGUAGE)
        self.stages = (words if filters.kind != "group" else []) + (pieces if has_pieces else [])

    def rows(self, stage: _Stage, wanted: int, skipped: int = 0, after: _Place | None = None) -> list[Any]:
        after = after or _Place()
        return self._select(
            f"""SELECT {SUMMARY}, u.place FROM (
                SELECT *, {stage.order} AS place FROM {self._matching(stage)} AND {stage.order} >= %(order)s
                    AND ({stage.order}, {_TOP_BAND} - u.zipf, u.id) > (%(order)s, %(rarity)s, %(id)s)
                ORDER BY place, u.zipf DESC, u.id OFFSET {skipped:d} LIMIT {wanted:d}
            ) u ORDER BY place, u.zipf DESC, u.id""",
            **after._asdict(),
        )

    def count(self, stage: _Stage, most: int) -> int:
        query = f"SELECT count(*) AS total FROM (SELECT FROM {self._matching(stage)} ORDER BY key LIMIT {most:d}) u"
        return int(self._select(query)[0].total)

    def _matching(self, stage: _Stage) -> str:
        wanted = "".join(f" AND u.{name} = %({name})s" for name, value in self._filters._asdict().items() if value)
        return f"units u WHERE {stage.condition} AND {holds('u')} {wanted} AND u.id <> ALL(%(leading)s::integer[])"

    def _select(self, query: str, **more: object) -> list[Any]:
        # Not prepared: the best plan depends on the key and the filters.
        return self._snapshot.rows(
            query, prepare=False, leading=[unit.id for unit in self.leading], **self._parameters, **more
        )

    def _lead(self, units: list[Found]) -> None:
        first = {unit.id: unit for unit in self.leading}
        for unit in units:
            first.setdefault(unit.id, unit)
        self.leading = list(first.values())

    def _named(self, query: str) -> list[Found]:
        """The words that the query spells in any of their forms, and the unit whose id it is."""
        by_id: list[UnitSummary] = []
        with suppress(InputError):
            by_id += self._snapshot.units([ids.parse_id(query)]).values()
        readings = look_up(self._snapshot, [query], self._filters.language)[0]
        words = (unit for unit in readings if unit.kind != "group")
        units = [Found(**dict(unit), form=unit.surface if unit.surface != unit.text else "") for unit in words]
        return [
            unit
            for unit in (*units, *(Found(**dict(unit)) for unit in by_id))
            if all(value in (None, getattr(unit, name)) for name, value in self._filters._asdict().items())
        ]

    def _alike(self, key: str, guessed: list[Guess]) -> list[Found]:
        """The words that have the key or a guessed one, or have a form that does."""
        keys, firsts, lasts = map(list, zip(Guess(key, 0, ord(_LAST)), *guessed, strict=True))
        rows = self._snapshot.rows(_ALIKE, prepare=True, keys=keys, firsts=firsts, lasts=lasts, **self._parameters)
        return [Found(**summary(row), form=row.form) for row in rows]
