"""From a surface string to the units that spell it, with or without modifiers."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lexicode.words.casing import case_modifier
from lexicode.words.order import likelihood, precedence
from lexicode.words.tags import find_language
from lexicode_registry.browse.snapshot import SUMMARY, Snapshot, character, holds, summary
from lexicode_registry.browse.views import ReadingView
from lexicode_registry.catalogue.spelling import composed

MAX_TEXT = 1_000
MAX_TEXTS = 1_000

# By language, how many bands likelier its words are to be meant by this reader.
Preferences = Mapping[str, int]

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


def preferences(accept_language: str, chosen: str, held: Collection[str]) -> Preferences:
    """From a browser's languages, and the one that its user chose last."""
    named = (find_language(item.partition(";")[0].strip(), held) for item in accept_language.split(",")[:8])
    # Most browsers name English whoever uses them, and its many speakers count for it already.
    found = {tag: 20 for tag in named if tag and tag != "en"}
    return found | ({chosen: 30} if chosen in held else {})


def look_up(
    snapshot: Snapshot, texts: Sequence[str], language: str | None = None, preferred: Preferences | None = None
) -> list[list[ReadingView]]:
    """The readings of each text. Those of one language are together, in the order in which an encoder takes them."""
    spellings = {spelling for text in texts for spelling in _spellings(text)}
    found: dict[str, list[Any]] = {}
    for row in snapshot.rows(_READINGS, prepare=True, texts=list(spellings)):
        if language in (None, row.language):
            found.setdefault(row.asked, []).append(row)
    return [_readings(text, found, language, preferred or {}) for text in texts]


def _spellings(text: str) -> dict[str, dict[str, str]]:
    """What the registry might list, and the modifiers other than case that would turn it into the text."""
    spellings: dict[str, dict[str, str]] = {}
    for bare, space in ((text, {}), (text.removeprefix(" "), {"space": "leading"})):
        if bare and "\0" not in bare:
            spellings.setdefault(bare, space)
            spellings.setdefault(composed(bare), space | {"composition": "decomposed"})
    return spellings


def _readings(
    text: str, found: dict[str, list[Any]], language: str | None, preferred: Preferences
) -> list[ReadingView]:
    matches = []
    for spelling, modifiers in _spellings(text).items():
        for row in found.get(spelling, ()):
            if (case := case_modifier(row.surface, spelling, row.language)) is not None:
                cell = {"case": case, "inflection": row.inflection, "variant": str(row.variant or "")}
                matches.append((row, modifiers | {name: value for name, value in cell.items() if value}))
    weights: dict[str, float] = {}
    for row, _ in matches:
        weight = likelihood(row.language, row.band, row.status) + preferred.get(row.language, 0)
        weights[row.language] = max(weights.get(row.language, weight), weight)

    def order(match: tuple[Any, object]) -> tuple[object, ...]:
        row = match[0]
        language = row.kind == "group", -weights[row.language], row.language
        within = precedence(row.rank, -row.band, row.surface != row.text, row.id)
        return row.status == "deprecated", *language, *within, row.inflection

    readings = [
        ReadingView(**summary(row), surface=row.surface, modifiers=used) for row, used in sorted(matches, key=order)
    ]
    if len(text) == 1 and language in (None, "und"):
        readings.append(ReadingView(**dict(character(ord(text))), surface=text, modifiers={}))
    return readings
