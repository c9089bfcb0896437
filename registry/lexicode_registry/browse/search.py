"""Finding units by what someone types: a spelling, its start, another way to write it, a slip, or an id.

After the units that the query spells come those found by its key. `exact` takes equal keys, by frequency. `prefix`
takes those that start with it, by key and then frequency. `near` takes those one slip away, or from six letters on two
edits away if the first three letters are right, by distance and then frequency.

With no `match`, prefixes are taken, and near ones too unless the query spells an active word of frequency 3 or more,
or finds a word and has six letters or more. The five likeliest one slip away come before the prefixes, and two edits
are tried only if nothing else leads. Groups come last. Characters are found by themselves or their ids only.
"""

import json
from contextlib import suppress
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

from lexicode.errors import InputError
from lexicode.formats import ids
from lexicode.formats.records import NO_LANGUAGE, STATUSES
from lexicode.words.order import likelihood
from lexicode_registry.browse.habits import Guess, guesses
from lexicode_registry.browse.languages import held_tags
from lexicode_registry.browse.lookup import Preferences, look_up
from lexicode_registry.browse.respellings import respelled
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, holds, summary
from lexicode_registry.browse.views import Found, ReadingView, UnitSummary
from lexicode_registry.store.keys import neighbours, search_key, swaps
from lexicode_registry.support.paging import Page, page, place

Match = Literal["exact", "prefix", "near"]

MAX_QUERY = 200
_MAX_ALIKE = 200
_MAX_RESPELLED = 100
_STATUSES = json.dumps({status: likelihood(NO_LANGUAGE, 0, status) for status in STATUSES})
# Hundreds of words and forms share each shorter key, so those are looked for only within a language.
_SHORTEST_ALIKE = 3
_MAX_NEAR_KEY = 32
# Two slips are forgiven in a key this long, if its first letters are right.
_LONG_KEY, _TRUSTED_START = 6, 3
# A query that spells an active word at least this frequent is taken to be no slip.
_COMMON_ZIPF = 3
# For any other, this many of the likeliest words one slip away come before the words that it starts.
_LIKELY_SLIPS = 5
_LAST = chr(0x10FFFF)
_TOP_BAND = 1_000
_BY_FREQUENCY = "''::text"
_WORD, _PIECE = "u.kind <> 'group'", "u.kind = 'group'"

# The inner SELECTs and OFFSET 0 hide the keys from the planner, which would take longer over them than the search.
_ASKED = "ANY(ARRAY(SELECT key FROM asked))"
_ONE_SLIP = "u.key = ANY((SELECT string_to_array(%(neighbours)s, ' '))::text[])"
_TWO_SLIPS = "u.key >= %(start)s AND u.key < %(start_end)s AND levenshtein_less_equal(u.key, %(key)s, 2) = 2"
# How likely a word is to be meant, in bands of frequency: ten less is ten times less likely. As in a look-up, its
# language and its status count. Few words are a swap of two letters away, so such a one is likelier than other slips.
_STANDING = "(%(statuses)s::jsonb -> u.status)::real + coalesce((%(languages)s::jsonb -> u.language)::real, 0)"
_ALIKE_SCORE = f"m.zipf + {_STANDING} - 8 * m.edits - 10 * (m.form <> '')::integer"
_SLIP_SCORE = f"u.zipf + {_STANDING} - CASE WHEN u.key = ANY(%(swaps)s::text[]) THEN 15 ELSE 35 END"
_ALIKE = f"""
WITH asked (key, first, last) AS (SELECT g ->> 0, (g -> 1)::integer, (g -> 2)::integer
    FROM jsonb_array_elements(%(guesses)s::jsonb) g),
spellings AS (
    SELECT key, spelling FROM (SELECT * FROM form_keys WHERE key = {_ASKED} OFFSET 0) k JOIN asked USING (key)
    WHERE ascii(spelling) BETWEEN first AND last
    UNION SELECT key, key FROM asked WHERE ascii(key) BETWEEN first AND last
), matches AS (
    SELECT key, id, '' AS form, zipf
    FROM (SELECT * FROM units h WHERE key = {_ASKED} AND kind <> 'group' AND {holds("h")} OFFSET 0) h
    JOIN asked USING (key)
    WHERE ascii(text) BETWEEN first AND last
    UNION ALL SELECT key, unit, text, zipf
    FROM spellings, LATERAL (SELECT * FROM forms f WHERE fold(text) = fold(spelling) AND {holds("f")} OFFSET 0) f
)
SELECT {SUMMARY}, m.form, {_ALIKE_SCORE} AS score
FROM (SELECT DISTINCT ON (id) *, levenshtein(key, %(key)s) AS edits FROM matches ORDER BY id, edits, form) m,
LATERAL (SELECT * FROM units u WHERE u.id = m.id AND {holds("u")} LIMIT 1) u
WHERE {_WORD} AND u.kind = coalesce(%(kind)s, u.kind) AND u.language = coalesce(%(language)s, u.language)
    AND u.status = coalesce(%(status)s, u.status)
ORDER BY score DESC, u.id LIMIT {_MAX_ALIKE}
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
    snapshot: Snapshot,
    query: str,
    match: Match | None,
    filters: Filters,
    cursor: str | None,
    limit: int,
    preferred: Preferences | None = None,
) -> Page[Found]:
    """A cursor is the number of a stage, or 0 for the leading results, and a place in it."""
    reached, *after = place(cursor, 0, *_Place())
    results = _Results(snapshot, query, match, filters, preferred or {})
    placed = [((0, *_Place(id=number)), unit) for number, unit in enumerate(results.leading, 1)]
    found = [(at, unit) for at, unit in placed if at > (reached, *after)]
    for number, stage in enumerate(results.stages, 1):
        if number >= reached and len(found) <= limit:
            start = _Place(*after) if number == reached else _Place()
            rows = results.rows(stage, limit + 1 - len(found), after=start)
            found += [((number, row.place, _TOP_BAND - row.zipf, row.id), Found(**summary(row))) for row in rows]
    return page(found, limit)


def _is_common(unit: Found) -> bool:
    return unit.status == "active" and unit.zipf >= _COMMON_ZIPF


class _Results:
    """First `leading`, the few units that the query most likely means. Then the stages, which may be long."""

    def __init__(
        self, snapshot: Snapshot, query: str, match: Match | None, filters: Filters, preferred: Preferences
    ) -> None:
        self._snapshot, self._filters, self._preferred = snapshot, filters, preferred
        query = query.strip() or query
        key = search_key(query)
        self._parameters: dict[str, object] = {"key": key, "end": key + _LAST, **filters._asdict()}
        standings = {tag: round(likelihood(tag, 0)) + preferred.get(tag, 0) for tag in held_tags(snapshot)}
        self._parameters |= {"languages": json.dumps(standings), "statuses": _STATUSES}
        named = self._named(query)
        is_meant = any(_is_common(unit) or query.upper() in (unit.code, str(unit.id)) for unit in named)
        self._scored: list[Any] = []
        shortest = 1 if filters.language else _SHORTEST_ALIKE
        if len(key) >= shortest:
            guessed = guesses(key) if query.isascii() else []
            self._scored += self._alike(key, [guess for guess in guessed if len(guess.key) >= shortest])
        # Some language has a word for almost any few letters, but a slip seldom makes another long word.
        is_meant |= len(key) >= _LONG_KEY and bool(named or self._scored)
        by_key = "u.key = %(key)s" if match in ("exact", "near") else "u.key >= %(key)s AND u.key < %(end)s"
        words = [_Stage(f"{by_key} AND {_WORD}")]
        if (match == "near" or not (match or is_meant)) and 0 < len(key) <= _MAX_NEAR_KEY:
            words += self._near(key, f"NOT ({by_key}) AND {_WORD}", asked=match == "near")
        ranked = (Found(**summary(row), form=row.form) for row in sorted(self._scored, key=lambda row: -row.score))
        first: dict[int, Found] = {}
        for unit in (*named, *ranked):
            first.setdefault(unit.id, unit)
        self.leading = list(first.values())
        has_pieces = filters.kind in (None, "group") and filters.language in (None, NO_LANGUAGE)
        pieces = [_Stage(f"{by_key} AND {_PIECE}")] if has_pieces else []
        self.stages = pieces if filters.kind == "group" else words + pieces

    def _near(self, key: str, unlisted: str, *, asked: bool) -> list[_Stage]:
        """Unasked, the likeliest slips lead, and two slips are forgiven only if one finds nothing."""
        start = key[:_TRUSTED_START]
        self._parameters |= {"neighbours": " ".join(neighbours(key)), "start": start, "start_end": start + _LAST}
        stages = [_Stage(f"{_ONE_SLIP} AND {unlisted}", _BY_FREQUENCY)]
        if not asked and len(key) >= _TRUSTED_START:
            query = f"""SELECT {SUMMARY}, '' AS form, {_SLIP_SCORE} AS score FROM units u
                WHERE {_ONE_SLIP} AND {_WORD} AND {self._wanted()} ORDER BY score DESC, u.id LIMIT {_LIKELY_SLIPS}"""
            self._scored += (likely := self._snapshot.rows(query, prepare=False, swaps=swaps(key), **self._parameters))
            if len(likely) < _LIKELY_SLIPS:
                stages = []
        if len(key) >= _LONG_KEY and (asked or not self._scored):
            stages.append(_Stage(f"{_TWO_SLIPS} AND NOT {_ONE_SLIP} AND {unlisted}", _BY_FREQUENCY))
        return stages

    def rows(self, stage: _Stage, wanted: int, after: _Place) -> list[Any]:
        return self._select(
            f"""SELECT {SUMMARY}, u.place FROM (
                SELECT *, {stage.order} AS place FROM {self._matching(stage)} AND {stage.order} >= %(order)s
                    AND ({stage.order}, {_TOP_BAND} - u.zipf, u.id) > (%(order)s, %(rarity)s, %(id)s)
                ORDER BY place, u.zipf DESC, u.id LIMIT {wanted:d}
            ) u ORDER BY place, u.zipf DESC, u.id""",
            **after._asdict(),
        )

    def _matching(self, stage: _Stage) -> str:
        return f"units u WHERE {stage.condition} AND {self._wanted()} AND u.id <> ALL(%(leading)s::integer[])"

    def _wanted(self) -> str:
        chosen = (f"u.{name} = %({name})s" for name, value in self._filters._asdict().items() if value)
        return " AND ".join([holds("u"), *chosen])

    def _select(self, query: str, **more: object) -> list[Any]:
        # Not prepared: the best plan depends on the key and the filters.
        return self._snapshot.rows(
            query, prepare=False, leading=[unit.id for unit in self.leading], **self._parameters, **more
        )

    def _named(self, query: str) -> list[Found]:
        """The words that the query spells in any of their forms, and the unit whose id it is."""
        by_id: list[UnitSummary] = []
        with suppress(InputError):
            by_id += self._snapshot.units([ids.parse_id(query)]).values()
        # Accents and Latin letters for other scripts are the search key's work, so an ASCII query needs no rules.
        others = {} if query.isascii() else dict(islice(respelled(self._snapshot, query).items(), _MAX_RESPELLED))
        exact, *alike = look_up(self._snapshot, [query, *others], self._filters.language, self._preferred)
        alike = [
            [unit for unit in found if unit.language in tags]
            for found, tags in zip(alike, others.values(), strict=True)
        ]

        def distance(unit: ReadingView) -> tuple[bool, float]:
            """A spelling that only lacks marks comes before one with another letter."""
            odds = likelihood(unit.language, round(10 * unit.zipf), unit.status) + self._preferred.get(unit.language, 0)
            return not set(unit.surface) <= set(query), -odds

        words = (unit for unit in (*exact, *sorted(chain(*alike), key=distance)) if unit.kind != "group")
        units = [Found(**dict(unit), form=unit.surface if unit.surface != unit.text else "") for unit in words]
        return [
            unit
            for unit in (*units, *(Found(**dict(unit)) for unit in by_id))
            if all(value in (None, getattr(unit, name)) for name, value in self._filters._asdict().items())
        ]

    def _alike(self, key: str, guessed: list[Guess]) -> list[Any]:
        """The words that have the key or a guessed one, or have a form that does."""
        asked = json.dumps([Guess(key, 0, ord(_LAST)), *guessed], ensure_ascii=False)
        return self._snapshot.rows(_ALIKE, prepare=True, guesses=asked, **self._parameters)
