"""A word list as a linguist keeps it: a CSV, TSV or .xlsx table whose columns are found by their headings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.formats.ids import parse_id
from lexicode.inputs import sheets, wordlists
from lexicode.inputs.delimited import DelimitedRow
from lexicode.words.features import rewrite
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import describe, tag_of
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.markup import PLACEHOLDERS
from lexicode_registry.catalogue.scripts import in_own_script
from lexicode_registry.importers.resource import MALFORMED, Resource, entry
from lexicode_registry.importers.terms import FEATURES, PARTS_OF_SPEECH, meaning, meanings, part_of_speech
from lexicode_registry.importers.words import is_no_form, word_or_affix

NEEDS = "a row of headings with one such as word, lemma or headword"

_TEXT_MARK = re.compile(r"^'(?=[-=+@])")
_FREQUENCY_ROWS = 10_000
_ZIPF_VALUE = re.compile(r"[1-8]([.,]\d*)?")
_KINDS = ("lemma", "phrase", "sentence", "morpheme")
_NOTES = ("gloss", "usage", "citation")


class TableWord(NamedTuple):
    line: int
    kind: str
    language: str
    text: str
    homograph: int
    forms: list[tuple[str, str]]  # text and inflection
    gloss: str
    usage: str
    citation: str
    zipf: float | None
    concept: str


def read(resource: Resource) -> Iterator[facts.Statement]:
    for row in rows(resource):
        yield entry(row.line, _facts, row) if isinstance(row, TableWord) else row


def _facts(word: TableWord) -> Iterator[facts.Fact]:
    key = facts.Key(word.kind, word.language, word.text, word.homograph)
    yield facts.StatedUnit(key, zipf=None if word.zipf is None else round(10 * word.zipf))
    yield from (facts.StatedForm(key, inflection, text) for text, inflection in word.forms)
    notes = {"gloss": word.gloss, "usage": word.usage, "citation": word.citation}
    yield from (facts.StatedNote(key, field, text) for field, text in notes.items() if text)
    if word.concept:
        yield facts.StatedSense(key, parse_id(word.concept))


def rows(resource: Resource) -> Iterator[TableWord | facts.Refusal | facts.Omission]:
    """The rows as they are written, which a proposal needs."""
    found, unheaded = False, list[facts.Omission]()
    for sheet in resource.sheets(lambda cells: 0 if resource.columns else len(set(_meanings(resource, cells)) - {""})):
        fields, body = _layout(resource, sheet)
        if not fields:
            if sheet.name and (first := next(body, None)):
                rule = f"the sheet {quoted(sheet.name)}, which has no heading such as word"
                unheaded.append(facts.Omission(first.line, rule, 1 + sum(1 for _ in body)))
            continue
        found = True
        if "language" not in fields:
            resource.sole_language()
        yield from (facts.Omission(row.line, "a title") for row in sheet.title)
        yield from (_row(row, fields, sheet, resource) for row in body)
    if not found:
        remedy = "" if resource.uploaded else "; if it has no headings at all, name its columns with --columns"
        raise InputError(f"{resource.path} is no word list: it lacks {NEEDS}{remedy}")
    yield from unheaded


def _row(
    row: DelimitedRow, fields: list[str], sheet: sheets.Sheet, resource: Resource
) -> TableWord | facts.Refusal | facts.Omission:
    line, cells = row.line, [_TEXT_MARK.sub("", cell) for cell in row.cells]
    if row.fault:
        return resource.unreadable(line, row.fault)
    if wordlists.is_comment(cells) and not (sheet.headings and wordlists.repeats(cells, sheet.headings.cells)):
        return facts.Omission(line, "a comment")
    if wordlists.is_total(cells):
        return facts.Omission(line, "a total")
    if wordlists.repeats(cells, sheet.headings.cells if sheet.headings else list(resource.columns)):
        return facts.Omission(line, "the headings again")
    try:
        return _word(line, fields, cells, resource)
    except Problem as problem:
        return facts.Refusal(line, problem.code, f"in {quoted(sheet.name)}, " * bool(sheet.name) + problem.message)


def _layout(resource: Resource, sheet: sheets.Sheet) -> tuple[list[str], Iterator[DelimitedRow]]:
    """The meaning of each column, and the rows below the headings."""
    if not sheet.headings and not resource.columns:
        start = list(islice(sheet.rows, sheets.HEADING_LINES))
        for row in start:
            if row.fault:
                resource.unreadable(row.line, row.fault)
        sample = [row.cells for row in start if row.cells and not wordlists.is_comment(row.cells)]
        return _unheaded(resource, sample), chain(start, sheet.rows)
    headings = sheet.headings.cells if sheet.headings else list(resource.columns)
    fields = _meanings(resource, headings)
    if not fields:
        raise InputError("--columns names no word; write it as in word,-,gloss, with - for a column to leave out")
    start = list(islice(sheet.rows, _FREQUENCY_ROWS if "frequency" in fields else 0))
    fields = [
        _frequency_field(resource, start, fields, n) if name == "frequency" else name for n, name in enumerate(fields)
    ]
    _remark_unknown(resource, headings, fields)
    return fields, chain(start, sheet.rows)


def _frequency_field(resource: Resource, rows: list[DelimitedRow], fields: list[str], place: int) -> str:
    """A column headed `Frequency` is taken if it holds Zipf values, as the site shows them."""
    cells = [cell for row in rows for cell in row.cells[place : place + 1] if cell and cell not in PLACEHOLDERS]
    if "zipf" not in fields and fields.count("frequency") == 1 and all(map(_ZIPF_VALUE.fullmatch, cells)):
        return "zipf"
    resource.remark("a frequency is taken only as a Zipf value from 1 to 8; give counts to `import frequencies`")
    return ""


def _meanings(resource: Resource, cells: list[str]) -> list[str]:
    """Beside another known heading, the language's name heads its words, as in `Sinhala, English`."""
    if (found := meanings(cells)) or not resource.language:
        return found
    name = describe(resource.language).name.partition(" (")[0].casefold()
    found = meanings(["word" if cell.strip().casefold() == name else cell for cell in cells])
    return found if len(set(found) - {""}) > 1 else []


def _remark_unknown(resource: Resource, headings: Sequence[str], fields: list[str]) -> None:
    for heading, field in zip(headings, fields, strict=True):
        if heading.strip("- ") and not field:
            resource.remark(f"the column {quoted(heading)} is left out")
    for field in ("language", "kind", "homograph", "pos", "features", "zipf", "concept"):
        if fields.count(field) > 1:
            raise InputError(f"{resource.path} has {fields.count(field)} columns for the {field}; rename all but one")


def _unheaded(resource: Resource, start: list[list[str]]) -> list[str]:
    """Two columns with no headings are plain to read if only the first is in the language's own script."""
    if not resource.language or not start or not describe(resource.language).scripts:
        return []
    language = resource.sole_language()
    if all(len(c) == 2 and in_own_script(language, c[0]) and not in_own_script(language, c[1]) for c in start):
        resource.remark("the table has no headings, so its first column is read as words and its second is left out")
        return ["word", ""]
    return []


def _word(line: int, fields: list[str], cells: list[str], resource: Resource) -> TableWord:
    if any(cells[len(fields) :]):
        raise Problem(MALFORMED, wordlists.TOO_MANY_CELLS)
    filled: dict[str, list[str]] = defaultdict(list)
    for field, cell in zip(fields, cells, strict=False):
        if field == "word" and "\n" in cell:
            raise Problem("markup", f"{quoted(cell)} has several lines; give each word a row")
        if field and wordlists.SPREADSHEET_ERROR.fullmatch(cell) and (cell != "#N/A" or field == "word"):
            raise Problem("markup", wordlists.CONVERTED_CELL)
        if field and cell and (cell not in PLACEHOLDERS or field == "word"):
            filled[field].append(" ".join(cell.split()) if field in _NOTES else cell)
    row = defaultdict(str, {field: "; ".join(said) if field in _NOTES else said[0] for field, said in filled.items()})
    if not row["word"] or not (row["language"] or resource.language):
        raise Problem("empty", f"the row has no {'language' if row['word'] else 'word'}; fill it in")
    language, text = tag_of(row["language"] or resource.sole_language()), row["word"]
    kind = row["kind"].lower() or word_or_affix(language, text).kind
    if kind not in _KINDS:
        raise Problem("bad-kind", f"{quoted(kind)} is not a kind of word; use {', '.join(_KINDS)}")
    if not re.fullmatch(r"[0-9]{0,4}(\.0)?", row["homograph"]) or not re.fullmatch(
        r"(\d([.,]\d*)?([eE][-+]?0?\d)?)?", row["zipf"]
    ):
        raise Problem("bad-number", "a homograph is a whole number, and a zipf a number from 0 to 9; correct it")
    if row["pos"] and not part_of_speech(row["pos"]):
        resource.remark(f"the part of speech {quoted(row['pos'])} is not known, and is left out")
    concept = row["concept"] if re.fullmatch(r"(?i)L\+[0-7]?[0-9A-F]{1,7}", row["concept"]) else ""
    return TableWord(
        line,
        kind,
        language,
        text,
        int(float(row["homograph"] or 1)),
        list(_forms(filled, row)),
        row["gloss"] or ("" if concept else row["concept"]),
        row["usage"],
        row["citation"],
        float(row["zipf"].replace(",", ".")) if row["zipf"] else None,
        concept,
    )


def _forms(filled: dict[str, list[str]], row: dict[str, str]) -> Iterator[tuple[str, str]]:
    category = part_of_speech(row["pos"])
    features = meaning(row["features"])[1:] if row["features"].split(" ")[0].casefold() in FEATURES else ""
    for field, cells in filled.items():
        if field in ("form", "variant") or field.startswith("="):
            bundle = field[1:] if field.startswith("=") else (features or row["features"]) * (field == "form")
            if bundle and not bundle.startswith("-") and not set(PARTS_OF_SPEECH.values()) & set(bundle.split(";")):
                bundle = f"{category};{bundle}".lstrip(";")
            # A cell may list several spellings, or say that there is none.
            listed = (re.split(r"[,;/\n]", cell) for cell in cells if not is_no_form(cell, row["word"]))
            for text in map(str.strip, chain.from_iterable(listed)):
                if text and not is_no_form(text, row["word"]):
                    yield text, bundle or (rewrite(row["word"], text) if field == "form" else "")
