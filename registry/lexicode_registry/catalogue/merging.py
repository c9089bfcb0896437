"""Set-based SQL that merges staged rows into the catalogue. Of several statements of one fact, the first counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from lexicode.errors import InputError
from lexicode.formats.ids import format_id
from lexicode.words.features import INVENTORY
from lexicode.words.problems import quoted
from lexicode_registry.catalogue.report import WriteReport
from lexicode_registry.catalogue.staging import ENTRY_SHIFT, Staging
from lexicode_registry.store.models import OPEN, Model

MAX_VARIANTS = 256

# Tables that are not listed here are staged with the columns that they have in the catalogue.
_COLUMNS = {
    "units": "unit int, active bool, zipf int, rank int, source text",
    "forms": "unit int, inflection text, text text, zipf int, rank int, source text",
    "senses": "unit int, target int, rank int, language text, source text",
    "members": "unit int, target int, source text",
    "components": "unit int, targets int[], source text",
    "deprecations": "unit int, targets int[], source text",
    "frequencies": "language text, text text, zipf int, source text",
    "paradigm_rules": "language text, paradigm text, inflection text, strip text, append text, source text",
}
# These come with other facts, and are nobody's row.
_IMPLIED = ("sources", "languages", "features", "modifier_values")


def _first(column: str, condition: str = "") -> str:
    return f"(array_agg({column} ORDER BY place) FILTER (WHERE {condition or column + ' IS NOT NULL'}))[1] AS {column}"


class UnitMerger:
    def __init__(self, staging: Staging, report: WriteReport, replace: bool, skip_bad: bool) -> None:
        self._staging = staging
        self._report = report
        self._replace = replace
        self._skip_bad = skip_bad
        self.crowded: dict[int, str] = {}  # why each of these entries has lost a form
        # The entries that added or changed anything.
        staging.run("DROP TABLE IF EXISTS pg_temp.effective; CREATE TEMP TABLE effective (entry bigint) ON COMMIT DROP")

    def stage(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            columns = _COLUMNS.get(table) or ", ".join(f"{name} {kind}" for name, kind in _own_columns(table).items())
            self._staging.add(table, columns, rows)

    def merge(self, *tables: str) -> None:
        for table in tables:
            if table in self._staging.rows:
                getattr(self, f"_{table}")() if table in _COLUMNS else self._keyed(table)

    def note_effective(self, entries: Iterable[int]) -> None:
        self._staging.copy("effective", ((entry,) for entry in entries))

    def count_effective(self) -> int:
        query = "SELECT count(DISTINCT entry) FROM effective WHERE entry <> ALL(%(crowded)s::bigint[])"
        return int(self._staging.run(query, {"crowded": list(self.crowded)}).fetchall()[0][0])

    def _note_effective(self, rows: str) -> None:
        self._staging.run(f"INSERT INTO effective SELECT s.place >> {ENTRY_SHIFT} FROM stated s {rows}")

    def _changes(self, sql: str) -> int:
        return self._staging.run(sql).rowcount

    def _keyed(self, table: str) -> None:
        columns = ", ".join(_own_columns(table))
        key = [f'"{column.name}"' for column in Model.metadata.tables[table].primary_key if column.name != "until"]
        others = [name for name in _own_columns(table) if name not in key]
        compared = [name for name in others if name != '"source"']
        same = " AND ".join([f"t.until = {OPEN}", *(f"t.{name} = s.{name}" for name in key)])
        equal = " AND ".join([same, *(f"t.{name} = s.{name}" for name in compared)])
        said = 0
        if table == "notes":
            distinct = "SELECT count(*) FROM (SELECT DISTINCT unit, field, text FROM staged_notes) said"
            ((said,),) = self._staging.run(distinct).fetchall()
        stated = self._staging.reduce(
            table, f"SELECT DISTINCT ON ({', '.join(key)}) * FROM staged_{table} ORDER BY {', '.join(key)}, place"
        )
        if table not in _IMPLIED:
            held = f"SELECT FROM {table} t WHERE {equal if self._replace else same} OFFSET 0"
            self._note_effective(f"WHERE NOT EXISTS ({held})")
        changed = 0
        if self._replace and compared:
            changed = self._changes(f"""
                UPDATE {table} t SET {", ".join(f"{name} = s.{name}" for name in others)} FROM stated s
                WHERE {same} AND NOT ({equal})""")
        added = self._changes(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM stated ON CONFLICT DO NOTHING")
        if table == "identifiers":
            self._staging.note_growth(table, added, "unit, value")
        if said:
            ((taken,),) = self._staging.run(f"SELECT count(*) FROM stated s JOIN notes t ON {equal}").fetchall()
            self._report.overruled += Counter({table: said - taken})
        self._report.count(table, stated, added, changed)

    def _units(self) -> None:
        """The units exist by now, so this only settles what was said of them in other batches or other writes."""
        self._staging.reduce(
            "units",
            f"""SELECT unit, min(place) AS place, bool_or(active) AS active, {_first("zipf")}, {_first("rank")},
                {_first("source", "active")} FROM staged_units GROUP BY unit""",
        )
        minted = self._report.minted
        new = f"(s.unit >= {minted.start} AND s.unit < {minted.stop})"
        promoted = "s.active AND u.status = 'provisional'"
        zipf = f"coalesce(CASE WHEN {self._replace} OR u.zipf = 0 THEN s.zipf END, u.zipf)"
        rank = f"coalesce(CASE WHEN {self._replace} OR {new} THEN s.rank END, u.rank)"
        changed, stated = self._staging.run(f"""
            WITH changed AS (
                UPDATE units u SET zipf = {zipf}, rank = {rank},
                    status = CASE WHEN {promoted} THEN 'active' ELSE u.status END,
                    source = CASE WHEN {promoted} THEN s.source ELSE u.source END
                FROM stated s WHERE u.id = s.unit AND u.until = {OPEN}
                AND ({promoted} OR u.zipf <> {zipf} OR u.rank <> {rank}) RETURNING {new} AS new, s.place),
            noted AS (INSERT INTO effective SELECT place >> {ENTRY_SHIFT} FROM changed WHERE NOT new)
            SELECT (SELECT count(*) FROM changed WHERE NOT new), count(*)
            FROM stated s WHERE NOT {new}""").fetchall()[0]
        self._report.count("units", stated, 0, changed)

    def _forms(self) -> None:
        # Features with no part of speech, such as PL, say nothing new of a spelling that is filed as N;PL.
        self._staging.run(
            f"""DELETE FROM staged_forms s
                WHERE s.inflection ~ '^[^-]' AND split_part(s.inflection, ';', 1) <> ALL(%(parts)s)
                AND EXISTS (SELECT FROM forms f WHERE (f.unit, f.text, f.until) = (s.unit, s.text, {OPEN})
                    AND f.inflection <> s.inflection
                    AND string_to_array(f.inflection, ';') @> string_to_array(s.inflection, ';') OFFSET 0)""",
            {"parts": [feature.tag for feature in INVENTORY if feature.category == "part of speech"]},
        )
        # A spelling that was withdrawn gets its number back, and a new one the next that the cell has never had.
        stated = self._staging.reduce(
            "forms",
            f"""SELECT s.*, cell.held, coalesce(cell.held, cell.former,
                    coalesce(cell.last, (s.inflection = '')::int - 1)
                    + count(*) FILTER (WHERE cell.former IS NULL) OVER (PARTITION BY unit, inflection ORDER BY place)
                ) AS variant
                FROM (SELECT unit, inflection, text, min(place) AS place, {_first("zipf")}, {_first("rank")},
                      {_first("source")} FROM staged_forms GROUP BY unit, inflection, text) s,
                LATERAL (SELECT min(variant) FILTER (WHERE f.text = s.text AND until = {OPEN}) AS held,
                         min(variant) FILTER (WHERE f.text = s.text) AS former, max(variant) AS last
                         FROM forms f WHERE f.unit = s.unit AND f.inflection = s.inflection) cell""",
        )
        stated -= self._drop_crowded()
        zipf = f"coalesce(CASE WHEN {self._replace} OR f.zipf = 0 THEN s.zipf END, f.zipf)"
        rank = f"coalesce(CASE WHEN {self._replace} THEN s.rank END, f.rank)"
        self._note_effective("WHERE held IS NULL")
        changed = self._changes(f"""
            WITH changed AS (UPDATE forms f SET zipf = {zipf}, rank = {rank} FROM stated s
            WHERE (f.unit, f.inflection, f.variant, f.until) = (s.unit, s.inflection, s.held, {OPEN})
            AND s.held IS NOT NULL AND coalesce(s.zipf, s.rank) IS NOT NULL
            AND (f.zipf <> {zipf} OR f.rank <> {rank}) RETURNING s.place)
            INSERT INTO effective SELECT place >> {ENTRY_SHIFT} FROM changed""")
        added = self._changes("""
            INSERT INTO forms (unit, inflection, variant, text, zipf, rank, source)
            SELECT unit, inflection, variant, text, coalesce(zipf, 0), coalesce(rank, 0), source
            FROM stated WHERE held IS NULL""")
        self._staging.note_growth("forms", added, "unit")
        self._report.count("forms", stated, added, changed)

    def _drop_crowded(self) -> int:
        crowded = f"DELETE FROM stated WHERE variant >= {MAX_VARIANTS} AND held IS NULL"
        dropped = self._staging.run(f"{crowded} RETURNING place, unit, inflection, text").fetchall()
        for place, unit, inflection, text in dropped:
            message = (
                f"the cell {quoted(inflection)} of {format_id(unit)} would have over {MAX_VARIANTS} spellings, "
                f"such as {quoted(text)}; check that each form stands beside its own lemma"
            )
            if not self._skip_bad:
                raise InputError(f"{message}, or pass --skip-bad")
            self.crowded[place >> ENTRY_SHIFT] = message
        return len(dropped)

    def _senses(self) -> None:
        last = f"""SELECT max(l.position) FROM links l JOIN units u ON (u.id, u.until) = (l.unit, {OPEN})
            WHERE (l.target, l.relation, l.until, u.language) = (lists.target, 'concept', {OPEN}, lists.language)"""
        self._listed("senses", "concept", "target, language", _first("rank") + ", min(language) AS language", last)

    def _members(self) -> None:
        last = f"SELECT max(position) FROM links l WHERE (l.unit, l.relation, l.until) = (lists.unit, 'class', {OPEN})"
        self._listed("members", "class", "unit", "NULL::int AS rank", last)

    def _listed(self, table: str, relation: str, list_key: str, columns: str, last: str) -> None:
        """Links that join a list: at their stated rank, or else at its end."""
        stated = self._staging.reduce(
            table,
            f"""WITH pairs AS MATERIALIZED (
                    SELECT s.*, (SELECT min(position) FROM links l WHERE (l.unit, l.relation, l.target, l.until)
                                 = (s.unit, '{relation}', s.target, {OPEN})) AS held
                    FROM (SELECT unit, target, min(place) AS place, {columns}, {_first("source")}
                          FROM staged_{table} GROUP BY unit, target) s),
                ends AS MATERIALIZED (
                    SELECT {list_key}, greatest(0, top, ({last})) AS last
                    FROM (SELECT {list_key}, max(rank) AS top FROM pairs WHERE held IS NULL GROUP BY {list_key}) lists)
                SELECT place, unit, target, held, source, coalesce(rank, held, last + count(*)
                    FILTER (WHERE coalesce(rank, held) IS NULL) OVER (PARTITION BY {list_key} ORDER BY place)
                ) AS position
                FROM pairs FULL JOIN ends USING ({list_key})""",
        )
        self._note_effective(f"WHERE held IS NULL OR ({self._replace} AND position <> held)")
        changed = self._changes(f"""
            UPDATE links l SET position = s.position FROM stated s WHERE {self._replace} AND s.position <> s.held
            AND (l.unit, l.relation, l.position, l.target, l.until)
                = (s.unit, '{relation}', s.held, s.target, {OPEN})""")
        added = self._changes(f"""
            INSERT INTO links (unit, relation, position, target, source)
            SELECT unit, '{relation}', position, target, source FROM stated WHERE held IS NULL""")
        self._report.count(table, stated, added, changed)

    def _components(self) -> None:
        self._sequences("components", "component")

    def _deprecations(self) -> None:
        self._sequences("deprecations", "successor")
        self._changes(f"UPDATE units SET status = 'deprecated' FROM stated WHERE id = unit AND until = {OPEN}")

    def _sequences(self, table: str, relation: str) -> None:
        """Links of which a unit has one whole sequence."""
        own = f"(l.unit, l.relation, l.until) = (s.unit, '{relation}', {OPEN})"
        stated = self._staging.reduce(
            table,
            f"""SELECT *, ARRAY(SELECT target FROM links l WHERE {own} ORDER BY position) AS held
                FROM (SELECT DISTINCT ON (unit) * FROM staged_{table} ORDER BY unit, place) s""",
        )
        replaced = f"{self._replace} AND held <> targets AND held <> '{{}}'"
        self._note_effective(f"WHERE held = '{{}}' OR {replaced}")
        self._changes(f"DELETE FROM links l USING stated s WHERE {own} AND {replaced}")
        self._changes(f"""
            INSERT INTO links (unit, relation, position, target, source)
            SELECT unit, '{relation}', position, target, source
            FROM stated, unnest(targets) WITH ORDINALITY parts (target, position) WHERE held = '{{}}' OR {replaced}""")
        counts = f"SELECT count(*) FILTER (WHERE held = '{{}}'), count(*) FILTER (WHERE {replaced}) FROM stated"
        self._report.count(table, stated, *self._staging.run(counts).fetchall()[0])

    def _paradigm_rules(self) -> None:
        cell = "language, paradigm, inflection, strip"
        stated = self._staging.reduce(
            "paradigm_rules",
            f"""SELECT s.*, held, coalesce(last, -1)
                    + count(*) FILTER (WHERE held IS NOT TRUE) OVER (PARTITION BY {cell} ORDER BY place) AS variant
                FROM (SELECT DISTINCT ON ({cell}, append) *
                      FROM staged_paradigm_rules ORDER BY {cell}, append, place) s,
                LATERAL (SELECT bool_or(append = s.append AND until = {OPEN}) AS held, max(variant) AS last
                         FROM paradigm_rules WHERE ({cell}) = (s.language, s.paradigm, s.inflection, s.strip)) known""",
        )
        self._note_effective("WHERE held IS NOT TRUE")
        added = self._changes(f"""
            INSERT INTO paradigm_rules ({cell}, variant, append, source)
            SELECT {cell}, variant, append, source FROM stated WHERE held IS NOT TRUE""")
        self._report.count("paradigm_rules", stated, added)

    def _frequencies(self) -> None:
        """Sets the bands of known spellings, and leaves the others in the table `unread`."""
        units = f"FROM units u WHERE fold(u.text) = s.folded AND u.until = {OPEN} OFFSET 0"
        forms = f"""FROM (SELECT * FROM forms WHERE fold(text) = s.folded AND until = {OPEN} OFFSET 0) f,
            LATERAL (SELECT language, kind FROM units WHERE id = f.unit AND until = {OPEN} OFFSET 0) u"""
        self._staging.reduce(
            "frequencies",
            f"""SELECT s.*, unit, inflection, variant, held
                FROM (SELECT language, fold(text) AS folded, min(place) AS place, max(zipf) AS zipf, {_first("text")},
                      {_first("source")} FROM staged_frequencies GROUP BY language, folded) s
                LEFT JOIN LATERAL (
                    (SELECT id AS unit, NULL AS inflection, 0 AS variant, zipf AS held, language, kind {units})
                    UNION ALL SELECT unit, inflection, variant, zipf, language, kind {forms}
                ) r ON r.language = s.language AND r.kind IN ('lemma', 'phrase', 'sentence')
                    AND r.inflection IS DISTINCT FROM 'BOUND'""",
        )
        differs = f"s.held <> s.zipf AND ({self._replace} OR s.held = 0)"
        self._note_effective(f"WHERE {differs}")
        self._changes(f"""UPDATE units u SET zipf = s.zipf FROM stated s
            WHERE (u.id, u.until) = (s.unit, {OPEN}) AND s.inflection IS NULL AND {differs}""")
        self._changes(f"""UPDATE forms f SET zipf = s.zipf FROM stated s
            WHERE (f.unit, f.inflection, f.variant, f.until) = (s.unit, s.inflection, s.variant, {OPEN})
            AND {differs}""")
        known, changed = self._staging.run(f"""SELECT count(DISTINCT place),
            count(DISTINCT place) FILTER (WHERE {differs}) FROM stated s WHERE unit IS NOT NULL""").fetchall()[0]
        self._report.count("frequencies", known, 0, changed)
        self._staging.run("CREATE TEMP TABLE unread AS SELECT * FROM stated WHERE unit IS NULL")


def _own_columns(table: str) -> dict[str, str]:
    columns = Model.metadata.tables[table].columns
    return {f'"{column.name}"': str(column.type) for column in columns if column.name not in ("since", "until")}
