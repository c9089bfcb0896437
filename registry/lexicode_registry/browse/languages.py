"""Languages, their modifier schemas and their paradigms."""

from collections import defaultdict

from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.words.tags import resolve_language
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.browse.views import LanguageView, SchemaView
from lexicode_registry.catalogue.facts import Rule


def languages(snapshot: Snapshot) -> list[LanguageView]:
    rows = snapshot.rows(f"SELECT * FROM languages l WHERE {holds('l')} ORDER BY name, tag")
    return [LanguageView(**row._asdict() | {"scripts": row.scripts.split()}) for row in rows]


def schemas(snapshot: Snapshot, language: str | None = None) -> list[SchemaView]:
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
    return [
        SchemaView(
            language=tag, dimensions=values[tag], attachments=attachments[tag], paradigms=paradigms[tag].get("all", [])
        )
        for tag in tags
    ]


def paradigm_rules(snapshot: Snapshot, language: str, name: str) -> list[Rule]:
    query = f"""SELECT language, paradigm, inflection, strip, append FROM paradigm_rules r
        WHERE language = %(language)s AND paradigm = %(name)s AND {holds("r")} ORDER BY inflection, variant, strip"""
    return [Rule(*row) for row in snapshot.rows(query, language=language, name=name)]


def paradigm_names(snapshot: Snapshot, language: str) -> list[str]:
    query = f"SELECT DISTINCT paradigm FROM paradigm_rules r WHERE language = %(language)s AND {holds('r')} ORDER BY 1"
    return [row.paradigm for row in snapshot.rows(query, language=language)]


def optional_tag(snapshot: Snapshot, written: str | None) -> str | None:
    return resolve_language(written, held_tags(snapshot), "this registry") if written else None


def held_tags(snapshot: Snapshot) -> list[str]:
    (held,) = snapshot.rows(f"SELECT string_agg(tag, ' ') AS tags FROM languages l WHERE {holds('l')}")
    return [*(held.tags or "").split(), NO_LANGUAGE, CODE]
