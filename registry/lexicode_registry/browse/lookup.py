"""From a surface string to the units that spell it, with or without modifiers."""

from collections.abc import Sequence
from typing import Any

import icu

from lexicode.words.casing import lower
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, character, holds, summary
from lexicode_registry.browse.views import Reading
from lexicode_registry.catalogue.spelling import composed

MAX_TEXT = 1_000
MAX_TEXTS = 1_000

# As in the default profile: `bus` alone is English, though Indonesian uses it more. In bands, so ten times.
_PREFERENCE = {"en": 10}

# The inner SELECT hides the number of texts from the planner, which would otherwise plan each look-up anew.
_READINGS = f"""
SELECT {SUMMARY}, r.surface, r.inflection, r.variant, r.zipf AS band, r.rank, asked
FROM unnest((SELECT %(texts)s::text[])) asked
CROSS JOIN LATERAL (
    SELECT id, text AS surface, '' AS inflection, 0 AS variant, zipf, rank FROM units h
    WHERE fold(text) = fold(asked) AND kind NOT IN ('concept', 'class', 'control') AND {holds("h")}
    UNION ALL
    SELECT unit, text, inflection, variant, zipf, rank FROM forms f WHERE fold(text) = fold(asked) AND {holds("f")}
) r
CROSS JOIN LATERAL (SELECT * FROM units u WHERE u.id = r.id AND {holds("u")} LIMIT 1) u
"""


def look_up(snapshot: Snapshot, texts: Sequence[str], language: str | None = None) -> list[list[Reading]]:
    """The readings of each text. Those of one language are together, in the order in which an encoder takes them."""
    spellings = {spelling for text in texts for spelling in _spellings(text)}
    found: dict[str, list[Any]] = {}
    for row in snapshot.rows(_READINGS, prepare=True, texts=list(spellings)):
        if language in (None, row.language):
            found.setdefault(row.asked, []).append(row)
    return [_readings(text, found, language) for text in texts]


def _spellings(text: str) -> dict[str, dict[str, str]]:
    """What the registry might list, and the modifiers other than case that would turn it into the text."""
    spellings: dict[str, dict[str, str]] = {}
    for bare, space in ((text, {}), (text.removeprefix(" "), {"space": "leading"})):
        if bare and "\0" not in bare:
            spellings.setdefault(bare, space)
            spellings.setdefault(composed(bare), space | {"composition": "decomposed"})
    return spellings


def _readings(text: str, found: dict[str, list[Any]], language: str | None) -> list[Reading]:
    matches = []
    for spelling, modifiers in _spellings(text).items():
        for row in found.get(spelling, ()):
            if (case := _case(row.surface, spelling, row.language)) is not None:
                cell = {"case": case, "inflection": row.inflection, "variant": str(row.variant or "")}
                matches.append((row, modifiers | {name: value for name, value in cell.items() if value}))
    weights: dict[str, int] = {}
    for row, _ in matches:
        weights[row.language] = max(weights.get(row.language, 0), row.band + _PREFERENCE.get(row.language, 0))

    def order(match: tuple[Any, object]) -> tuple[object, ...]:
        row = match[0]
        language = row.kind == "group", -weights[row.language], row.language
        return row.status == "deprecated", *language, row.rank, -row.band, row.inflection != "", row.id, row.inflection

    readings = [
        Reading(**summary(row), surface=row.surface, modifiers=used) for row, used in sorted(matches, key=order)
    ]
    if len(text) == 1 and language in (None, "und"):
        readings.append(Reading(**dict(character(ord(text))), surface=text, modifiers={}))
    return readings


def _case(listed: str, text: str, language: str) -> str | None:
    """The case modifier that turns the listed spelling into the text: "" for none, None if there is no such value."""
    if listed == text:
        return ""
    locale = icu.Locale(language)

    def upper(part: str) -> str:
        return str(icu.UnicodeString(part).toUpper(locale))

    cased = {
        "lower": lower(listed, language),
        "first": upper(listed[0]) + listed[1:],
        "each": " ".join(upper(word[:1]) + word[1:] for word in listed.split(" ")),
        "upper": upper(listed),
    }
    return next((name for name, spelling in cased.items() if spelling == text), None)
