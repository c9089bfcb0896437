"""The one way to write the catalogue in bulk: all or nothing, and with no effect when it is repeated.

Facts are checked in batches, so memory does not grow with the stream. A batch's new units are inserted at once, for
the next batch to find. All else is staged, and merged at the end with one statement a table.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection

from lexicode.errors import InputError
from lexicode.formats.ids import STANDARD
from lexicode.formats.records import CODE, NO_LANGUAGE, Feature, Language, Source
from lexicode.words.features import INVENTORY, Inventory
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import describe
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.directory import Directory, mint
from lexicode_registry.catalogue.merging import UnitMerger
from lexicode_registry.catalogue.report import Notice, WriteReport
from lexicode_registry.catalogue.rows import Checker, Row, references
from lexicode_registry.catalogue.staging import ENTRY_SHIFT, Staging
from lexicode_registry.store import keys
from lexicode_registry.store.database import driver
from lexicode_registry.store.keys import search_keys
from lexicode_registry.store.models import OPEN

__all__ = ["WriteReport", "write"]

BATCH = 50_000

# The place of what the writer adds by itself, which gives way to anything that is stated.
_LAST = 1 << 62
_BY_LANGUAGE = ("modifier_values", "paradigm_rules", "frequencies")


def write(
    connection: Connection,
    statements: Iterable[facts.Statement],
    source: str = "",
    *,
    replace: bool = False,
    strict: bool = False,
    skip_bad: bool = False,
    keep_figures: bool = False,
) -> WriteReport:
    """Write within the caller's transaction. New units get their ids in the order in which they are first mentioned.

    What the catalogue already says stands, and only its gaps are filled, unless `replace` is set. An entry with a
    problem is left out and reported; under `strict` it raises that problem, and nothing is written. Too many
    spellings in one cell stop the write, unless `skip_bad` allows those past the limit to be refused.
    With `keep_figures`, a figure at the end of a word is part of its spelling.
    """
    with connection.begin_nested():
        return _Writer(connection, source, replace, strict, skip_bad, keep_figures).write(statements)


class _Numbered(NamedTuple):
    number: int  # its place in the stream
    item: facts.StatedEntry | facts.Refusal


class _Said(NamedTuple):
    """A staged row of `units`."""

    place: int
    unit: int
    active: bool
    zipf: int | None
    rank: int | None
    source: str

    @property
    def is_bare(self) -> bool:
        return self.zipf is None and self.rank is None


def _batches(items: Iterable[_Numbered]) -> Iterator[list[_Numbered]]:
    batch: list[_Numbered] = []
    size = 0
    for numbered in items:
        batch.append(numbered)
        size += len(numbered.item.facts) if isinstance(numbered.item, facts.StatedEntry) else 1
        if size >= BATCH:
            yield batch
            batch, size = [], 0
    yield batch


class _Writer:
    def __init__(
        self, connection: Connection, source: str, replace: bool, strict: bool, skip_bad: bool, keep_figures: bool
    ) -> None:
        self.connection, self.replace, self.strict = connection, replace, strict
        self.report = WriteReport()
        self.entries = 0  # that were accepted
        self.lines = array("q", [0])  # by the number of a statement
        self.staging = Staging(connection)
        self.merger = UnitMerger(self.staging, self.report, replace, skip_bad)
        self.licences = dict(self._held("name, license FROM sources"))
        self.languages = {NO_LANGUAGE, CODE, *(tag for (tag,) in self._held("tag FROM languages"))}
        self.directory = Directory(connection, self.languages, keep_figures)
        features = [Feature(*row) for row in self._held("tag, category, position, alias_of FROM features")]
        self.missing_features = set(INVENTORY) - set(features)
        self.checker = Checker(self.directory, Inventory([*INVENTORY, *features]), self.licences, source)
        # By table, each starting with its place.
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.minting: list[int] = []  # the entries of this batch that minted a unit

    def _held(self, columns: str) -> list[Any]:
        return self.staging.run(f"SELECT {columns} WHERE until = {OPEN}").fetchall()

    def write(self, statements: Iterable[facts.Statement]) -> WriteReport:
        self._stream(self._counted(statements))
        if "frequencies" in self.staging.rows:
            # Only now is it known which spellings have no reading.
            self.merger.merge("forms", "frequencies")
            self._enter_unread()
        self.report.refilings = self.directory.refilings
        self.report.minted = range(self.directory.first_id, self.directory.next_id)
        self.merger.merge(*self.staging.rows)
        for number, message in sorted(self.merger.crowded.items()):
            self._refuse(facts.Refusal(self.lines[number], "too-many", message))
        rows = self.report.rows
        rows.added, rows.refused = self.merger.count_effective(), self.report.refused
        rows.matched = self.entries - len(self.merger.crowded) - rows.added
        if self.report.added.total() >= BATCH:
            self.staging.run("ANALYZE units, forms, links, identifiers")
        return self.report

    def _counted(self, statements: Iterable[facts.Statement]) -> Iterator[_Numbered]:
        for number, statement in enumerate(statements, 1):
            self.lines.append(getattr(statement, "line", number))
            if isinstance(statement, facts.Omission):
                self.report.rows.read += statement.rows
                self.report.rows.leave_out(statement)
            elif isinstance(statement, Source):
                self._declare(statement, number)
            else:
                self.report.rows.read += 1
                if not isinstance(statement, facts.StatedEntry | facts.Refusal):
                    statement = facts.StatedEntry(number, (statement,))
                yield _Numbered(number, statement)

    def _enter_unread(self) -> None:
        """Spellings of a frequency list that have no reading become words. They were vetted and counted before."""
        counted = self.entries, self.report.rows.suspect, dict(self.report.notices)
        self.directory.keep_figures = True
        self._stream(self._unread())
        self.entries, self.report.rows.suspect, self.report.notices = counted

    def _unread(self) -> Iterator[_Numbered]:
        with driver(self.connection).cursor("unread") as cursor:
            cursor.itersize = BATCH
            for place, language, text, zipf, source in cursor.execute(
                "SELECT place, language, text, zipf, source FROM unread ORDER BY place"
            ):
                word = facts.StatedUnit(facts.word(language, text), "provisional", zipf, source=source)
                yield _Numbered(place >> ENTRY_SHIFT, facts.StatedEntry(place >> ENTRY_SHIFT, (word,)))
        self.staging.run("DROP TABLE unread")

    def _stream(self, items: Iterable[_Numbered]) -> None:
        for batch in _batches(items):
            stated = [(n, fact) for n, item in batch if isinstance(item, facts.StatedEntry) for fact in item.facts]
            for number, fact in stated:
                if isinstance(fact, Source):
                    self._declare(fact, number)
                elif isinstance(fact, Language):
                    with suppress(Problem):  # it is refused when its turn comes
                        self.directory.declare_language(fact.tag)
            self.directory.fetch(reference for _, fact in stated for reference in references(fact))
            for number, item in batch:
                self._refuse(item) if isinstance(item, facts.Refusal) else self._enter(item, number)
            self._flush()

    def _declare(self, source: Source, number: int) -> None:
        """A fault here is not one entry's: every fact of the source would be wrong."""
        ((_, row),) = self.checker.rows(source)
        if self.licences.setdefault(source.name, row[1]) != row[1] and not self.replace:
            held = quoted(self.licences[source.name])
            raise InputError(f"the source {quoted(source.name)} has the licence {held}; give that, or another name")
        self.rows["sources"].append((number << ENTRY_SHIFT, *row))

    def _refuse(self, refusal: facts.Refusal) -> None:
        if self.strict:
            raise Problem(refusal.code, f"line {refusal.line}: {refusal.message}")
        self.report.refusals.append(refusal)

    def _enter(self, entry: facts.StatedEntry, number: int) -> None:
        minted = len(self.directory.new)
        self.checker.noticed.clear()
        try:
            rows = [row for fact in self._outstanding(entry) for row in self.checker.rows(fact)]
        except Problem as problem:
            self.directory.unmint(minted)
            self._refuse(facts.Refusal(entry.line, problem.code, problem.message))
            return
        self.entries += 1
        if len(self.directory.new) > minted:
            self.minting.append(number)
        if self.checker.noticed:
            self._notice(entry.line)
        self._accept(rows, number)

    def _outstanding(self, entry: facts.StatedEntry) -> Sequence[facts.Fact]:
        """An entry that describes a unit and then deprecates it has had its effect once the unit is deprecated."""
        last = entry.facts[-1] if entry.facts else None
        unit = self.directory.known(last.unit) if isinstance(last, facts.Deprecation) else None
        return () if unit and unit.successors is not None else entry.facts

    def _notice(self, line: int) -> None:
        self.report.rows.suspect += any(vetted.doubt for vetted in self.checker.noticed.values())
        for written, vetted in self.checker.noticed.items():
            for code, message in vetted.notices(written):
                self.report.notices.setdefault(message, Notice(line, code, message))

    def _accept(self, rows: list[Row], number: int) -> None:
        for place, (table, row) in enumerate(rows, number << ENTRY_SHIFT):
            # These two change what later entries find.
            if table == "deprecations":
                unit, successors, source = row
                unit.successors, row = successors, (unit.id, successors, source)
            elif table == "identifiers":
                unit, name, source = row
                row = unit.id, *name, source
                if unit.key.kind == "concept" or name.scheme == facts.WORDNET_ENTRY:
                    self.directory.name(name, unit)
            self.rows[table].append((place, *row))

    def _flush(self) -> None:
        rows, self.rows = self.rows, defaultdict(list)
        used = {unit.key.language for _, unit, _ in self.directory.new}
        used.update(row[1] for table in _BY_LANGUAGE for row in rows[table])
        rows["languages"] += [(_LAST, *describe(tag)) for tag in sorted(used - self.languages)]
        self.languages.update(row[1] for row in rows["languages"])
        if rows["modifier_values"] and self.missing_features:
            rows["features"] += [(_LAST, *feature) for feature in sorted(self.missing_features)]
            self.missing_features = set()
        rows["modifier_values"] = list(dict.fromkeys((_LAST, *row[1:]) for row in rows["modifier_values"]))
        vouched = _vouched(rows["units"])
        # A new unit is inserted as it is vouched for. It is staged only if its numbers must prevail over later ones.
        settled = {unit.id for _, unit, _ in self.directory.new if unit.id in vouched and vouched[unit.id].is_bare}
        rows["units"] = [said for unit, said in vouched.items() if unit >= STANDARD.start and unit not in settled]
        for table, staged in rows.items():
            self.merger.stage(table, staged)
        self.merger.merge("sources", "languages")
        self._insert_units(vouched)
        keys.add_forms(self.connection, (row[3] for row in rows["forms"]))
        self.merger.note_effective(self.minting)
        self.minting = []
        self.merger.merge("identifiers", "deprecations")

    def _insert_units(self, vouched: dict[int, _Said]) -> None:
        def row(unit: int, key: facts.Key, source: str, typed: str) -> tuple[Any, ...]:
            said = vouched.get(unit) or _Said(0, unit, key.kind in ("group", "control"), None, None, source)
            status = "active" if said.active else "provisional"
            return unit, *key, status, said.zipf or 0, said.rank or 0, said.source, typed

        if new := self.directory.new:
            mint(self.connection, len(new))
            keyed = zip(new, search_keys([unit.key.text for _, unit, _ in new]), strict=True)
            self.staging.copy(
                "units (id, kind, language, text, homograph, status, zipf, rank, source, key)",
                # In order of their search keys, rows that follow each other share the pages of every index on text.
                sorted(
                    (row(unit.id, unit.key, source, typed) for (_, unit, source), typed in keyed), key=itemgetter(-1)
                ),
            )
            self.report.added["units"] += len(new)
            self.staging.note_growth("units", len(new), "id, text, language, key")


def _vouched(rows: list[tuple[Any, ...]]) -> dict[int, _Said]:
    """What a batch says of each unit, so that a new one is inserted as it will stay."""
    said: dict[int, _Said] = {}
    for row in rows:
        first = said.get(row[1])
        if first is None:
            said[row[1]] = _Said(*row)
        elif first[1:] != row[1:]:
            later = _Said(*row)
            said[first.unit] = first._replace(
                active=first.active or later.active,
                zipf=later.zipf if first.zipf is None else first.zipf,
                rank=later.rank if first.rank is None else first.rank,
                source=later.source if later.active and not first.active else first.source,
            )
    return said
