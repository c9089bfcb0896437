"""How much of each language the catalogue holds, and the words for which a speaker's help counts most."""

from collections import Counter, defaultdict
from typing import Literal

from lexicode_registry.browse.figures import Figures, is_stored
from lexicode_registry.browse.languages import languages
from lexicode_registry.browse.snapshot import DRAFT_EPOCH, SUMMARY, Snapshot, holds, only_in, summary
from lexicode_registry.browse.views import Coverage, LanguageView, UnitSummary

Task = Literal["provisional", "formless", "untranslated"]
# For each language, a number for each kind of unit and for each of _TOTALS.
Counts = dict[str, dict[str, int]]

# A task looks at this many of a language's commonest words.
COMMON_WORDS = 1_000

_TOTALS = ("provisional", "forms", "concepts", "with_frequency", "with_forms", "with_concept")
# If more than this differs from the release before, counting everything again is quicker.
_MAX_TOUCHED = 50_000
_IS_WORD = "u.kind IN ('lemma', 'phrase') AND u.status <> 'deprecated'"

_BY_UNIT = f"""
SELECT language, kind, count(*) FILTER (WHERE status <> 'deprecated') AS units,
    count(*) FILTER (WHERE status = 'provisional') AS provisional,
    coalesce(sum(f.total), 0)::integer AS forms,
    count(*) FILTER (WHERE {_IS_WORD} AND zipf > 0) AS with_frequency,
    count(*) FILTER (WHERE {_IS_WORD} AND f.inflected) AS with_forms,
    count(l.unit) FILTER (WHERE {_IS_WORD}) AS with_concept
FROM units u
LEFT JOIN (SELECT unit, count(*) AS total, bool_or(inflection <> '') AS inflected FROM forms f
           WHERE {holds("f")} AND {{unit}} GROUP BY unit) f ON f.unit = u.id
LEFT JOIN (SELECT DISTINCT unit FROM links l WHERE relation = 'concept' AND {holds("l")} AND {{unit}}) l
    ON l.unit = u.id
WHERE {holds("u")} AND {{id}} GROUP BY 1, 2
"""
_BY_CONCEPT = f"""
SELECT language, count(DISTINCT target) FROM links l JOIN units u ON u.id = l.unit
WHERE relation = 'concept' AND {holds("l", "u")} AND {{target}} GROUP BY 1
"""
_LACKS: dict[Task, str] = {
    "provisional": "true",
    "formless": f"""NOT EXISTS (SELECT FROM forms f WHERE f.unit = u.id AND {holds("f")}
        AND f.inflection <> '' AND f.text <> u.text OFFSET 0)""",
    "untranslated": f"""NOT EXISTS (SELECT FROM links l WHERE l.unit = u.id AND {holds("l")}
        AND l.relation = 'concept' OFFSET 0)""",
}


def coverage(figures: Figures, snapshot: Snapshot) -> list[Coverage]:
    counts = _counts(figures, snapshot)

    def covered(language: LanguageView) -> Coverage:
        counted = counts.get(language.tag, {})
        units = {kind: total for kind, total in counted.items() if total and kind not in _TOTALS}
        totals = {name: counted.get(name, 0) for name in _TOTALS}
        return Coverage.model_validate({**dict(language), **totals, "units": units, "total": sum(units.values())})

    return list(map(covered, languages(snapshot)))


def in_need(snapshot: Snapshot, language: str, task: Task) -> list[UnitSummary]:
    """A language's commonest provisional words, or those of its commonest other words that lack something."""
    query = f"""SELECT {SUMMARY} FROM (
            SELECT * FROM units u WHERE language = %(language)s AND status = %(status)s AND {_IS_WORD} AND {holds("u")}
            ORDER BY zipf DESC, id LIMIT {COMMON_WORDS}
        ) u WHERE {_LACKS[task]} ORDER BY zipf DESC, id"""
    status = "provisional" if task == "provisional" else "active"
    return [
        UnitSummary(**summary(row)) for row in snapshot.rows(query, prepare=False, language=language, status=status)
    ]


def _counts(figures: Figures, snapshot: Snapshot) -> Counts:
    """From the counts of the release before and the few units that differ, where that can be done."""

    def count() -> Counts:
        before = snapshot.release_before()
        # The draft is counted again and again, so its release is counted first. A release waits for no other.
        usable = before and (snapshot.epoch == DRAFT_EPOCH or is_stored("coverage", before))
        touched = _touched(before, snapshot) if before and usable else None
        if before is None or touched is None:
            return _count(snapshot)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sign, part in (
            (1, _counts(figures, before)),
            (1, _count(snapshot, touched)),
            (-1, _count(before, touched)),
        ):
            for language, counted in part.items():
                counts[language].update({what: sign * total for what, total in counted.items()})
        return {language: dict(counted) for language, counted in counts.items()}

    return figures.get("coverage", count, snapshot)


def _touched(old: Snapshot, new: Snapshot) -> list[int] | None:
    """The units and concepts of which anything that is counted differs; None if they are too many."""
    parts = (
        f"SELECT {column} AS id FROM {table} t WHERE {only_in('t', one, other)}"
        for table, column in (("units", "id"), ("forms", "unit"), ("links", "unit"), ("links", "target"))
        for one, other in ((new, old), (old, new))
    )
    # No LIMIT in sight of the planner, which would then hope to find the rows early in a pass over the table.
    query = f"WITH touched AS MATERIALIZED ({' UNION ALL '.join(parts)}) SELECT id FROM touched LIMIT {_MAX_TOUCHED}"
    rows = new.rows(query, prepare=False)
    return sorted({row.id for row in rows}) if len(rows) < _MAX_TOUCHED else None


def _count(snapshot: Snapshot, only: list[int] | None = None) -> Counts:
    among = {
        name: "true" if only is None else f"{name} = ANY(%(only)s::integer[])" for name in ("id", "unit", "target")
    }
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in snapshot.rows(_BY_UNIT.format_map(among), prepare=False, only=only):
        totals = {name: total for name, total in row._asdict().items() if name in _TOTALS}
        counts[row.language].update({row.kind: row.units, **totals})
    for language, total in snapshot.rows(_BY_CONCEPT.format_map(among), prepare=False, only=only):
        counts[language]["concepts"] = total
    return {language: dict(counted) for language, counted in counts.items()}
