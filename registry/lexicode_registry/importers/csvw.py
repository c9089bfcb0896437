"""The tables of a CLDF dataset, as its CSV on the Web metadata describes them, or by their default names."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import delimited
from lexicode.inputs.wordlists import TOO_MANY_CELLS
from lexicode.words.problems import quoted
from lexicode_registry.catalogue.facts import Omission, Refusal
from lexicode_registry.importers.documents import Json, document
from lexicode_registry.importers.resource import MALFORMED, Resource

# The default name of each component's file, and of the column for each property of the CLDF ontology.
_FILES = {"FormTable": "forms.csv", "LanguageTable": "languages.csv", "ParameterTable": "parameters.csv"}
_PROPERTIES = {
    "id": "id",
    "name": "name",
    "language_id": "languageReference",
    "parameter_id": "parameterReference",
    "form": "form",
    "iso639p3code": "iso639P3code",
    "glottocode": "glottocode",
    "concepticon_id": "concepticonReference",
}

# By property. A null cell is empty.
Cells = dict[str, str]


class _Column(NamedTuple):
    names: tuple[str, ...]
    property: str
    nulls: tuple[str, ...] = ()
    default: str = ""
    separator: str = ""


_DEFAULT_COLUMNS = tuple(_Column((name,), term) for name, term in _PROPERTIES.items())


class Table(NamedTuple):
    file: Resource
    columns: tuple[_Column, ...] = _DEFAULT_COLUMNS
    delimiter: str = ","
    quotes: str = "csv"
    comment: str = "#"
    skipped_rows: int = 0
    heading_rows: int = 1
    skipped_columns: int = 0

    def separator(self, term: str) -> str:
        return next((column.separator for column in self.columns if column.property == term), "")

    def properties(self) -> list[str]:
        return [column.property for column in self._ordered(self._body()) if column]

    def rows(self) -> Iterator[tuple[int, Cells | Refusal | Omission]]:
        body = self._body()
        columns = self._ordered(body)
        for line, cells, fault in body:
            if fault:
                yield line, self.file.unreadable(line, fault)
            elif self._is_comment(cells):
                yield line, Omission(line, "a comment")
            elif any(cells[self.skipped_columns + len(columns) :]):
                yield line, Refusal(line, MALFORMED, TOO_MANY_CELLS)
            else:
                values = zip(columns, map(str.strip, cells[self.skipped_columns :]), strict=False)
                yield line, {c.property: "" if v in c.nulls else v or c.default for c, v in values if c}

    def _is_comment(self, cells: list[str]) -> bool:
        return bool(self.comment) and "".join(cells[:1]).startswith(self.comment)

    def _body(self) -> Iterator[delimited.Row]:
        dialect = delimited.Dialect(self.delimiter, False, self.quotes, self.file.encoding)
        lines = islice(self.file.unchecked_lines(), self.skipped_rows, None)
        rows = delimited.rows(lines, self.skipped_rows + 1, dialect, str(self.file.path), exact=False)
        return (row for row in rows if row.fault or any(row.cells))

    def _ordered(self, body: Iterator[delimited.Row]) -> list[_Column | None]:
        """The column at each place. Takes the headings off the body."""
        headings = list(islice((row for row in body if not self._is_comment(row.cells)), self.heading_rows))
        if not headings:
            return list(self.columns)
        by_name = {name.casefold(): column for column in self.columns for name in column.names}
        return [by_name.get(name.strip().casefold()) for name in headings[0].cells[self.skipped_columns :]]


def tables(resource: Resource) -> dict[str, Table]:
    """By component, such as FormTable."""
    path = resource.path
    if path.is_dir():
        described = sorted([*path.glob("*metadata.json"), *path.glob("cldf/*metadata.json")])
        if len(described) > 1:
            found = (tables(replace(resource, path=metadata)) for metadata in described)
            lists = [components for components in found if "FormTable" in components]
            if len(lists) > 1:
                raise InputError(f"{path} holds several word lists; name the metadata file of one")
            return lists[0] if lists else {}
        return tables(replace(resource, path=described[0] if described else _stored(path / _FILES["FormTable"])))
    if resource.suffix != ".json":
        beside = {name: replace(resource, path=_stored(path.with_name(file))) for name, file in _FILES.items()}
        return {name: Table(file) for name, file in beside.items() if file.path.exists()} | {
            "FormTable": Table(resource)
        }
    metadata = document(resource)
    try:
        components = {table.get("dc:conformsTo", "").rpartition("#")[2]: table for table in metadata["tables"]}
        return {name: _described(resource, metadata, table) for name, table in components.items() if name in _FILES}
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(f"{path} is not CLDF metadata: it lacks tables, each with a url and a tableSchema") from None


def _stored(path: Path) -> Path:
    """CLDF lets a table be zipped, and goes on calling it by its plain name."""
    zipped = path.with_name(f"{path.name}.zip")
    return zipped if not path.exists() and zipped.exists() else path


def _described(resource: Resource, group: Json, table: Json) -> Table:
    url, schema = table["url"], table["tableSchema"]
    if url.startswith("/") or ".." in url.split("/") or "://" in url:
        raise InputError(f"{resource.path} names {quoted(url)}, outside its folder; put the table beside it")
    dialect = table.get("dialect") or group.get("dialect") or {}
    if dialect.get("quoteChar", '"') not in ('"', None) or not dialect.get("doubleQuote", True):
        raise InputError(f"{resource.path} has its own way of quoting cells; save its tables as standard CSV")
    (delimiter,) = dialect.get("delimiter", ",")
    # A column inherits from its schema, that from its table, and that from the group.
    columns = [group | table | schema | column for column in schema["columns"] if not column.get("virtual")]
    return Table(
        replace(
            resource, path=_stored(resource.path.parent / url), encoding=dialect.get("encoding", resource.encoding)
        ),
        tuple(map(_column, columns)),
        delimiter,
        "csv" if dialect.get("quoteChar", '"') else "literal",
        str(dialect.get("commentPrefix", "#") or ""),
        max(0, int(dialect.get("skipRows", 0))),
        max(0, int(dialect.get("headerRowCount", dialect.get("header", True)))),
        max(0, int(dialect.get("skipColumns", 0))),
    )


def _column(described: Json) -> _Column:
    return _Column(
        (*_texts(described.get("name")), *_texts(described.get("titles"))),
        (described.get("propertyUrl") or "").rpartition("#")[2],
        _texts(described.get("null")),
        str(described.get("default", "")),
        str(described.get("separator") or ""),
    )


def _texts(value: object) -> tuple[str, ...]:
    """A property that may be a text, a list of them, or either by language."""
    if isinstance(value, dict | list):
        return tuple(text for item in (value.values() if isinstance(value, dict) else value) for text in _texts(item))
    return () if value is None else (str(value),)
