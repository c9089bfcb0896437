"""Finding units by what someone types: exactly, by its start, or despite a slip."""

from contextlib import suppress
from typing import Literal, NamedTuple

from lexicode.errors import InputError
from lexicode.formats import ids
from lexicode_registry.browse.lookup import look_up
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, holds, summary
from lexicode_registry.browse.views import UnitSummary
from lexicode_registry.store.keys import neighbours, search_key
from lexicode_registry.support.paging import Page, page, place

Match = Literal["exact", "prefix", "near"]

MAX_QUERY = 200
_MAX_NEAR_KEY = 32
# Two slips are forgiven in a key this long, if its first letters are right.
_TWO_SLIPS, _TRUSTED_START = 6, 3
_LAST = chr(0x10FFFF)
_TOP_BAND = 1_000

# A result's place is its stage, its key or distance, its rarity and its id.
_READINGS, _BY_KEY, _NEAR = range(3)
_Placed = tuple[tuple[int, str, int, int], UnitSummary]


class Filters(NamedTuple):
    kind: str | None = None
    language: str | None = None
    status: str | None = None


def search(
    snapshot: Snapshot, query: str, match: Match | None, filters: Filters, cursor: str | None, limit: int
) -> Page[UnitSummary]:
    """First the units that spell the query, then those with its key in dictionary order, or the nearest ones.

    Without `match`, by prefix; and if that finds nothing, by near match.
    """
    after = tuple(place(cursor, _READINGS, "", 0, 0))
    query = query.strip() or query
    key = search_key(query.replace("\0", "\ufffd"))
    named = _named(snapshot, query, filters)
    found: list[_Placed] = [((_READINGS, "", 0, n), unit) for n, unit in enumerate(named, 1)]
    found = [placed for placed in found if placed[0] > after]

    def stage(number: int, order: str, condition: str, **parameters: object) -> list[_Placed]:
        if after[0] > number:
            return []
        start = after[1:] if after[0] == number else ("", 0, 0)
        wanted = "".join(f" AND u.{name} = %({name})s" for name, value in filters._asdict().items() if value)
        rows = snapshot.rows(
            f"""SELECT {SUMMARY}, u.place FROM (
                SELECT *, {order} AS place FROM units u
                WHERE ({condition}) AND {holds("u")} {wanted} AND u.id <> ALL(%(named)s::integer[])
                    AND {order} >= %(place)s AND ({order}, {_TOP_BAND} - u.zipf, u.id) > (%(place)s, %(rarity)s, %(id)s)
                ORDER BY place, u.zipf DESC, u.id LIMIT {limit + 1:d}
            ) u ORDER BY place, u.zipf DESC, u.id""",
            # The best plan depends on the key and the filters.
            prepare=False,
            key=key,
            named=[unit.id for unit in named],
            **dict(zip(("place", "rarity", "id"), start, strict=True)),
            **filters._asdict(),
            **parameters,
        )
        return [((number, row.place, _TOP_BAND - row.zipf, row.id), UnitSummary(**summary(row))) for row in rows]

    if match in ("exact", "near"):
        found += stage(_BY_KEY, "u.key", "u.key = %(key)s")
    else:
        found += stage(_BY_KEY, "u.key", "u.key >= %(key)s AND u.key < %(end)s", end=key + _LAST)
    fruitless = match is None and (after[0] == _NEAR or not (found or cursor))
    if (match == "near" or fruitless) and 0 < len(key) <= _MAX_NEAR_KEY:
        one_slip = "u.key = ANY(%(neighbours)s::text[])"
        two_slips = "u.key >= %(start)s AND u.key < %(end)s AND levenshtein_less_equal(u.key, %(key)s, 2) = 2"
        found += stage(
            _NEAR,
            f"CASE WHEN {one_slip} THEN '1' ELSE '2' END",
            f"{one_slip} OR {two_slips}" if len(key) >= _TWO_SLIPS else one_slip,
            neighbours=neighbours(key),
            start=key[:_TRUSTED_START],
            end=key[:_TRUSTED_START] + _LAST,
        )
    return page(found, limit)


def _named(snapshot: Snapshot, query: str, filters: Filters) -> list[UnitSummary]:
    """The units that the query spells, in any of their forms, or whose id it is."""
    units: list[UnitSummary] = list(look_up(snapshot, [query], filters.language)[0])
    if query[:2].upper() == "L+":
        with suppress(InputError):
            units += snapshot.units([ids.parse_id(query)]).values()
    return [
        UnitSummary(**dict(unit))
        for unit in {unit.id: unit for unit in units}.values()
        if all(value in (None, getattr(unit, name)) for name, value in filters._asdict().items())
    ]
