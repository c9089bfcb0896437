"""The one way to write the catalogue in bulk: all or nothing, and with no effect when it is repeated.

Facts are checked in batches, so memory does not grow with the stream. A batch's new units are inserted at once, for
the next batch to find. All else is staged, and merged at the end with one statement a table.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection

from lexicode.errors import InputError
from lexicode.formats.ids import STANDARD
from lexicode.formats.records import CODE, NO_LANGUAGE, Feature, Source
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.directory import Directory
from lexicode_registry.catalogue.features import INVENTORY, Inventory
from lexicode_registry.catalogue.languages import describe
from lexicode_registry.catalogue.merging import Merger
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.catalogue.report import Report
from lexicode_registry.catalogue.rows import Checker, Row, references
from lexicode_registry.catalogue.staging import Staging
from lexicode_registry.store import form_keys
from lexicode_registry.store.database import driver
from lexicode_registry.store.keys import search_key
from lexicode_registry.store.minting import mint
from lexicode_registry.store.models import OPEN

__all__ = ["Report", "write"]

BATCH = 50_000

_BY_LANGUAGE = ("modifier_values", "pieces", "paradigm_rules", "attachments", "frequencies")


def write(
    connection: Connection,
    statements: Iterable[facts.Statement],
    source: str = "",
    *,
    replace: bool = False,
    strict: bool = False,
) -> Report:
    """Write within the caller's transaction. New units get their ids in the order in which they are first mentioned.

    What the catalogue already says stands, and only its gaps are filled, unless `replace` is set. An entry with a
    problem is left out and reported; under `strict` it raises that problem, and nothing is written.
    """
    with connection.begin_nested():
        return _Writer(connection, source, replace, strict).write(statements)


def _batches(statements: Iterable[facts.Statement]) -> Iterator[list[facts.Entry | facts.Refusal]]:
    batch: list[facts.Entry | facts.Refusal] = []
    size = 0
    for place, statement in enumerate(statements, 1):
        item = statement if isinstance(statement, facts.Entry | facts.Refusal) else facts.Entry(place, (statement,))
        batch.append(item)
        size += len(item.facts) if isinstance(item, facts.Entry) else 1
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


class _Writer:
    def __init__(self, connection: Connection, source: str, replace: bool, strict: bool) -> None:
        self.connection, self.replace, self.strict = connection, replace, strict
        self.report = Report()
        self.directory = Directory(connection)
        self.staging = Staging(connection)
        self.merger = Merger(self.staging, self.report, replace)
        self.licences = dict(self._held("name, license FROM sources"))
        self.languages = {NO_LANGUAGE, CODE, *(tag for (tag,) in self._held("tag FROM languages"))}
        features = [Feature(*row) for row in self._held("tag, category, position, alias_of FROM features")]
        self.missing_features = set(INVENTORY) - set(features)
        self.checker = Checker(self.directory, Inventory([*INVENTORY, *features]), self.licences, source)
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)

    def _held(self, columns: str) -> list[Any]:
        return self.staging.run(f"SELECT {columns} WHERE until = {OPEN}").fetchall()

    def write(self, statements: Iterable[facts.Statement]) -> Report:
        self._stream(statements)
        if "frequencies" in self.staging.rows:
            # Only now is it known which spellings have no reading.
            self.merger.merge("forms", "frequencies")
            self._stream(self._unread())
        self.report.minted = range(self.directory.first_id, self.directory.next_id)
        self.merger.merge(*self.staging.rows)
        if self.report.added.total() >= BATCH:
            self.staging.run("ANALYZE units, forms, links, identifiers")
        return self.report

    def _unread(self) -> Iterator[facts.Unit]:
        with driver(self.connection).cursor("unread") as cursor:
            cursor.itersize = BATCH
            for language, text, zipf, source in cursor.execute(
                "SELECT language, text, zipf, source FROM unread ORDER BY place"
            ):
                yield facts.Unit(facts.word(language, text), "provisional", zipf, source=source)
        self.staging.run("DROP TABLE unread")

    def _stream(self, statements: Iterable[facts.Statement]) -> None:
        for batch in _batches(statements):
            stated = [fact for item in batch if isinstance(item, facts.Entry) for fact in item.facts]
            self.directory.fetch(reference for fact in stated for reference in references(fact))
            for source in (fact for fact in stated if isinstance(fact, Source)):
                self._declare(source)
            for item in batch:
                self._refuse(item) if isinstance(item, facts.Refusal) else self._enter(item)
            self._flush()

    def _declare(self, source: Source) -> None:
        """A fault here is not one entry's: every fact of the source would be wrong."""
        ((_, row),) = self.checker.rows(source)
        if self.licences.setdefault(source.name, row[1]) != row[1] and not self.replace:
            held = quoted(self.licences[source.name])
            raise InputError(f"the source {quoted(source.name)} has the licence {held}; give that, or another name")
        self.rows["sources"].append(row)

    def _refuse(self, refusal: facts.Refusal) -> None:
        if self.strict:
            raise Problem(refusal.code, f"line {refusal.line}: {refusal.message}")
        self.report.refusals.append(refusal)

    def _enter(self, entry: facts.Entry) -> None:
        minted = len(self.directory.new)
        try:
            rows = [row for fact in entry.facts for row in self.checker.rows(fact)]
        except Problem as problem:
            self.directory.unmint(minted)
            self._refuse(facts.Refusal(entry.line, problem.code, problem.message))
        else:
            self._accept(rows)

    def _accept(self, rows: list[Row]) -> None:
        for table, row in rows:
            # These two change what later entries find.
            if table == "deprecations":
                unit, successors, source = row
                unit.successors, row = successors, (unit.id, successors, source)
            elif table == "identifiers":
                unit, name, source = row
                row = unit.id, *name, source
                if unit.key.kind == "concept":
                    self.directory.name(name, unit)
            self.rows[table].append(row)

    def _flush(self) -> None:
        rows, self.rows = self.rows, defaultdict(list)
        used = {unit.key.language for _, unit, _ in self.directory.new}
        used.update(row[0] for table in _BY_LANGUAGE for row in rows[table])
        rows["languages"] += map(describe, sorted(used - self.languages))
        self.languages.update(row[0] for row in rows["languages"])
        if rows["modifier_values"] and self.missing_features:
            rows["features"] += sorted(self.missing_features)
            self.missing_features = set()
        rows["modifier_values"] = list(dict.fromkeys(rows["modifier_values"]))
        vouched = _vouched(rows["units"])
        # A new unit is inserted as it is vouched for. It is staged only if its numbers must prevail over later ones.
        settled = {unit.id for _, unit, _ in self.directory.new if vouched.get(unit.id, ())[1:3] == (None, None)}
        rows["units"] = [(u, *said) for u, said in vouched.items() if u >= STANDARD.start and u not in settled]
        for table, staged in rows.items():
            self.merger.stage(table, staged)
        self.merger.merge("sources", "languages")
        self._insert_units(vouched)
        form_keys.add(self.connection, (row[2] for row in rows["forms"]))
        self.merger.merge("identifiers", "deprecations")

    def _insert_units(self, vouched: dict[int, tuple[Any, ...]]) -> None:
        def row(unit: int, key: facts.Key, source: str) -> tuple[Any, ...]:
            active, zipf, rank, source = vouched.get(unit, (key.kind in ("group", "control"), None, None, source))
            status = "active" if active else "provisional"
            return unit, *key, status, zipf or 0, rank or 0, source, search_key(key.text)

        if new := self.directory.new:
            mint(self.connection, len(new))
            self.staging.copy(
                "units (id, kind, language, text, homograph, status, zipf, rank, source, key)",
                # In order of their search keys, rows that follow each other share the pages of every index on text.
                sorted((row(unit.id, unit.key, source) for _, unit, source in new), key=itemgetter(-1)),
            )
            self.report.added["units"] += len(new)


def _vouched(rows: list[tuple[Any, ...]]) -> dict[int, tuple[Any, ...]]:
    """What a batch says of each unit, so that a new one is inserted as it will stay."""
    said: dict[int, tuple[Any, ...]] = {}
    for row in rows:
        first = said.setdefault(row[0], row[1:])
        if first != row[1:]:
            numbers = (
                later if earlier is None else earlier for earlier, later in zip(first[1:3], row[2:4], strict=True)
            )
            said[row[0]] = first[0] or row[1], *numbers, row[4] if row[1] and not first[0] else first[3]
    return said
