"""A CLDF word list: its metadata file, the folder that holds it, or a forms.csv with no metadata.

Its tables are read as its CSV on the Web metadata describes them, or by their default names. A transcription is filed
as one (`ru-Latn`, `en-fonipa`), and a language with no ISO code under its Glottocode (`mis-x-osse1245`).
"""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import textio
from lexicode.inputs.wordlists import TOO_MANY_CELLS
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import canonical_tag
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.facts import Omission, Refusal
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.catalogue.orthography import orthography
from lexicode_registry.catalogue.scripts import with_script_of
from lexicode_registry.importers.documents import Json, document
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry
from lexicode_registry.importers.words import NO_VALUE, label, word_or_affix

NEEDS = "a FormTable with the columns Language_ID, Parameter_ID and Form"
# A language's forms are a phonetic transcription if over this share has signs that no settled spelling uses.
PHONETIC_SHARE = 0.1

_PHONETIC = re.compile("[ɐɑɒɕɘɜɞɟɡɤɦɨɪɫɬɭɯɱɳɴɵɸɹɻɽɾʀʁʂʃʈʉʊʌʎʏʐʑʔʕʝʰʲʷˈˌːˠˤ\u0361]")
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


class CldfTable(NamedTuple):
    file: Resource
    described: Any  # a table of the library csvw

    def separator(self, term: str) -> str:
        columns = self.described.tableSchema.columns
        return next((column.inherit("separator") or "" for column in columns if _property(column) == term), "")

    def properties(self) -> list[str]:
        return [_property(column) for column in self._columns(self._body()) if column]

    def rows(self) -> Iterator[tuple[int, Cells | Refusal | Omission]]:
        columns = self._columns(body := self._body())
        readings = [c and (_property(c), c.inherit_null(), c.inherit("default") or "") for c in columns]
        for line, cells in body:
            if not isinstance(cells, list):
                yield line, cells
            elif any(cells[len(columns) :]):
                yield line, Refusal(line, MALFORMED, TOO_MANY_CELLS)
            else:
                read = ((*reading, cell.strip()) for reading, cell in zip(readings, cells, strict=False) if reading)
                yield (
                    line,
                    {term: "" if cell and cell in nulls else cell or default for term, nulls, default, cell in read},
                )

    def _body(self) -> Iterator[tuple[int, list[str] | Refusal | Omission]]:
        from csvw.dsv import UnicodeReaderWithLineNumber

        with UnicodeReaderWithLineNumber(self.file.unchecked_lines(), self.described.dialect, strict=True) as reader:
            while True:
                try:
                    line, cells = next(reader)
                    fault = textio.line_fault("".join(cells), self.file.encoding)
                except StopIteration:
                    break
                except csv.Error:
                    line, cells, fault = reader.lineno + 1, [], "its quotation marks do not pair; mend them"
                    if reader.reader.line_num > line:
                        raise InputError(f"{self.file.path}, line {line}: {fault}") from None
                if fault or any(cells):
                    yield line, self.file.unreadable(line, fault) if fault else cells
        yield from ((line + 1, Omission(line + 1, "a comment")) for line, _ in reader.comments)

    def _columns(self, body: Iterator[tuple[int, object]]) -> list[Any]:
        """The column at each place, or None. Takes the headings off the body."""
        dialect, columns = self.described.dialect, [c for c in self.described.tableSchema.columns if not c.virtual]
        rows = (cells for _, cells in body if isinstance(cells, list))
        headings = list(islice(rows, dialect.headerRowCount if dialect.header else 0))
        by_name = {name.casefold(): column for column in columns for name in _names(column)}
        return [by_name.get(name.strip().casefold()) for name in headings[0]] if headings else columns


def read(resource: Resource) -> Iterator[facts.Statement]:
    components = tables(resource)
    forms = components.get("FormTable")
    if forms is None or not {"form", "languageReference"} <= set(forms.properties()):
        raise InputError(f"{resource.path} is no CLDF word list: it lacks {NEEDS}")
    languages, parameters = (_by_id(components.get(name)) for name in ("LanguageTable", "ParameterTable"))
    transcribed = _transcribed(forms)
    for line, row in forms.rows():
        if not isinstance(row, dict):
            yield row
            continue
        names, separator = row.get("parameterReference", ""), forms.separator("parameterReference")
        meanings = [parameters.get(name.strip(), {}) for name in (names.split(separator) if separator else [names])]
        name = row.get("languageReference", "")
        variety = languages.get(name) or {
            "glottocode" if re.fullmatch(r"[a-z0-9]{4}\d{4}", name) else "iso639P3code": name
        }
        yield entry(line, _form, row, variety, name in transcribed, meanings, resource)


def _by_id(table: CldfTable | None) -> dict[str, Cells]:
    return {row.get("id", ""): row for _, row in table.rows() if isinstance(row, dict)} if table else {}


def _transcribed(forms: CldfTable) -> set[str]:
    listed, phonetic = Counter[str](), Counter[str]()
    for _, row in forms.rows():
        if isinstance(row, dict):
            name = row.get("languageReference", "")
            listed[name] += 1
            phonetic[name] += bool(_PHONETIC.search(row.get("form", "")))
    return {name for name in listed if phonetic[name] > PHONETIC_SHARE * listed[name]}


def _form(
    row: Cells, variety: Cells, is_transcribed: bool, meanings: list[Cells], resource: Resource
) -> Iterator[facts.Fact]:
    if not variety.get("iso639P3code") and not variety.get("glottocode"):
        name = quoted(row.get("languageReference", ""))
        raise Problem("bad-language", f"the language {name} has no ISO 639-3 code or Glottocode; add one")
    language = resource.chosen(variety.get("iso639P3code") or f"mis-x-{variety['glottocode']}")
    if not row.get("form") or row["form"] in PLACEHOLDERS:
        raise LeftOut(NO_VALUE)
    form = row["form"].replace("_", " ")
    if is_transcribed and orthography(language).settled:
        language = canonical_tag(f"{with_script_of(language, 'a')}-fonipa")
    key = word_or_affix(with_script_of(language, form), form)
    yield facts.StatedUnit(key)
    for meaning in meanings:
        if meaning.get("concepticonReference"):
            concept = facts.OutsideId("concepticon", meaning["concepticonReference"])
            yield from (facts.Concept(concept, meaning.get("name") or label(key)), facts.StatedSense(key, concept))
        elif meaning.get("name"):
            yield facts.StatedNote(key, "gloss", meaning["name"])


def _property(column: Any) -> str:
    return str(getattr(column.inherit("propertyUrl"), "uri", "")).rpartition("#")[2]


def _names(column: Any) -> list[str]:
    return [*filter(None, [column.name]), *(title for titles in (column.titles or {}).values() for title in titles)]


def tables(resource: Resource) -> dict[str, CldfTable]:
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
        beside = {name: _stored(path.with_name(file)) for name, file in _FILES.items()} | {"FormTable": path}
        columns = [{"name": name, "propertyUrl": f"#{term}"} for name, term in _PROPERTIES.items()]
        listed = [
            {"url": file.name, "dc:conformsTo": name, "tableSchema": {"columns": columns}}
            for name, file in beside.items()
            if file.exists()
        ]
        return _described(resource, {"tables": listed})
    try:
        return _described(resource, document(resource))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path} is not CLDF metadata: it lacks tables, each with a url and a tableSchema") from None


def _stored(path: Path) -> Path:
    """CLDF lets a table be zipped, and goes on calling it by its plain name."""
    zipped = path.with_name(f"{path.name}.zip")
    return zipped if not path.exists() and zipped.exists() else path


def _described(resource: Resource, metadata: Json) -> dict[str, CldfTable]:
    # Late, since it takes a second to import.
    from csvw import TableGroup

    wanted = {table.get("dc:conformsTo", "").rpartition("#")[2]: table for table in metadata["tables"]}
    wanted = {name: table for name, table in wanted.items() if name in _FILES}
    for table in wanted.values():
        if (url := table["url"]).startswith("/") or ".." in url.split("/") or "://" in url:
            raise InputError(f"{resource.path} names {quoted(url)}, outside its folder; put the table beside it")
    # The library would fetch a schema or a dialect that is given by its address, so it gets neither.
    own = [
        table | {"tableSchema": table["tableSchema"] | {"foreignKeys": []}, "dialect": _own_dialect(table, metadata)}
        for table in wanted.values()
    ]
    inherited: dict[str, Any] = {name: metadata[name] for name in ("null", "default", "separator") if name in metadata}
    with warnings.catch_warnings(action="ignore"):
        group = TableGroup.fromvalue(inherited | {"tables": own})
    found = {}
    for name, table, described in zip(wanted, own, group.tables, strict=True):
        encoding = table["dialect"].get("encoding", resource.encoding)
        found[name] = CldfTable(
            replace(resource, path=_stored(resource.path.parent / table["url"]), encoding=encoding), described
        )
    return found


def _own_dialect(table: Json, metadata: Json) -> Json:
    own: Json = table.get("dialect") or metadata.get("dialect") or {}
    return {"commentPrefix": "#"} | own
