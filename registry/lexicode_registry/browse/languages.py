"""Languages, their modifier schemas, and how much of each the catalogue holds."""

import threading
import time
from collections import defaultdict
from typing import Any

from lexicode_registry.browse.snapshot import DRAFT_EPOCH, Snapshot, holds
from lexicode_registry.browse.views import Coverage, LanguageView, Schema
from lexicode_registry.catalogue.facts import Rule
from lexicode_registry.catalogue.languages import canonical_tag
from lexicode_registry.support.refusals import RefusalError

_DRAFT_COUNTS_SECONDS = 60

_COUNTS = f"""
SELECT language, kind AS what, count(*) AS total FROM units u
    WHERE status <> 'deprecated' AND {holds("u")} GROUP BY 1, 2
UNION ALL SELECT language, 'provisional', count(*) FROM units u WHERE status = 'provisional' AND {holds("u")} GROUP BY 1
UNION ALL SELECT language, 'forms', count(*) FROM forms f JOIN units u ON u.id = f.unit
    WHERE {holds("f", "u")} GROUP BY 1
UNION ALL SELECT language, 'concepts', count(DISTINCT target) FROM links l JOIN units u ON u.id = l.unit
    WHERE relation = 'concept' AND {holds("l", "u")} GROUP BY 1
"""


def languages(snapshot: Snapshot) -> list[LanguageView]:
    rows = snapshot.rows(f"SELECT * FROM languages l WHERE {holds('l')} ORDER BY name, tag")
    return [LanguageView(**row._asdict() | {"scripts": row.scripts.split()}) for row in rows]


def schemas(snapshot: Snapshot, language: str | None = None) -> list[Schema]:
    def grouped(table: str, name: str, value: str) -> dict[str, dict[str, list[str]]]:
        query = f"""SELECT language, {name}, array_agg(DISTINCT {value}) FROM {table} t
            WHERE {holds("t")} AND language = coalesce(%(language)s, language) GROUP BY 1, 2 ORDER BY 1, 2"""
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for tag, key, values in snapshot.rows(query, language=language):
            found[tag][key] = values
        return found

    values = grouped("modifier_values", "dimension", "value")
    attachments = grouped("attachments", "slot", "text")
    paradigms = grouped("paradigm_rules", "'all'::text", "paradigm")
    tags = sorted(tag for tag in {known.tag for known in languages(snapshot)} | set(values) if language in (None, tag))
    if language and not tags:
        raise RefusalError(404, "unknown-language", f"this registry lacks the language {language}; see /v1/languages")
    return [
        Schema(
            language=tag, dimensions=values[tag], attachments=attachments[tag], paradigms=paradigms[tag].get("all", [])
        )
        for tag in tags
    ]


def paradigm_rules(snapshot: Snapshot, language: str, name: str) -> list[Rule]:
    query = f"""SELECT language, paradigm, inflection, strip, append FROM paradigm_rules r
        WHERE language = %(language)s AND paradigm = %(name)s AND {holds("r")} ORDER BY inflection, variant, strip"""
    return [Rule(*row) for row in snapshot.rows(query, language=language, name=name)]


def paradigm_names(snapshot: Snapshot) -> list[tuple[str, str]]:
    return snapshot.rows(f"SELECT DISTINCT language, paradigm FROM paradigm_rules r WHERE {holds('r')} ORDER BY 1, 2")


def optional_tag(written: str | None) -> str | None:
    return canonical_tag(written) if written else None


class Census:
    """Counting reads every table, so a release is counted once and the draft at most once a minute."""

    def __init__(self) -> None:
        self._counted: dict[int, tuple[float, list[Any]]] = {}
        self._turn = threading.Lock()

    def coverage(self, snapshot: Snapshot) -> list[Coverage]:
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for language, what, total in self._counts(snapshot):
            counts[language][what] = total

        def covered(language: LanguageView) -> Coverage:
            units = counts[language.tag]
            totals = {name: units.pop(name, 0) for name in ("provisional", "forms", "concepts")}
            return Coverage.model_validate({**dict(language), **totals, "units": units, "total": sum(units.values())})

        return list(map(covered, languages(snapshot)))

    def _counts(self, snapshot: Snapshot) -> list[Any]:
        with self._turn:
            expires, rows = self._counted.get(snapshot.epoch, (0.0, []))
            if time.monotonic() >= expires:
                rows = snapshot.rows(_COUNTS, prepare=False)
                lifetime = _DRAFT_COUNTS_SECONDS if snapshot.epoch == DRAFT_EPOCH else float("inf")
                self._counted[snapshot.epoch] = time.monotonic() + lifetime, rows
            return rows
