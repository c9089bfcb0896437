"""A word list as a linguist keeps it: a CSV, TSV or .xlsx table whose columns are found by their headings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.formats.ids import parse_id
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.features import rewrite
from lexicode_registry.catalogue.inventory import UD_PARTS_OF_SPEECH
from lexicode_registry.catalogue.languages import describe, in_own_script, tag_of
from lexicode_registry.catalogue.problems import Problem, quoted
from lexicode_registry.importers.headings import is_total, meaning, meanings
from lexicode_registry.importers.resource import MALFORMED, Resource, entry
from lexicode_registry.importers.sheets import MAX_TITLE_ROWS, Rows, sheets
from lexicode_registry.importers.terms import FEATURES, PARTS_OF_SPEECH

NEEDS = "a row of headings with one such as word, lemma or headword"

_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!|NUM!|NULL!|ERROR!)")
_TEXT_MARK = re.compile(r"^'(?=[-=+@])")
_KINDS = ("lemma", "phrase", "sentence", "morpheme")


class Word(NamedTuple):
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
        yield from [row] if isinstance(row, facts.Refusal) else entry(row.line, _facts, row)


def _facts(word: Word) -> Iterator[facts.Fact]:
    key = facts.Key(word.kind, word.language, word.text, word.homograph)
    yield facts.Unit(key, zipf=None if word.zipf is None else round(10 * word.zipf))
    yield from (facts.Form(key, inflection, text) for text, inflection in word.forms)
    notes = {"gloss": word.gloss, "usage": word.usage, "citation": word.citation}
    yield from (facts.Note(key, field, text) for field, text in notes.items() if text)
    if word.concept:
        yield facts.Sense(key, parse_id(word.concept))


def rows(resource: Resource) -> Iterator[Word | facts.Refusal]:
    """The rows as they are written, which a proposal needs."""
    found = False
    for name, sheet in sheets(resource, lambda cells: sum(map(bool, meanings(cells)))):
        headings, fields, body = _layout(resource, sheet)
        if not fields:
            resource.remark(f"the sheet {quoted(name)} has no heading such as word, and is left out")
            continue
        found = True
        if "language" not in fields:
            resource.sole_language()
        for line, cells in body:
            if is_total(cells):
                resource.remark(f"line {line} looks like a total, and is left out")
            elif [cell.casefold() for cell in cells] != headings:
                try:
                    yield _word(line, fields, cells, resource)
                except Problem as problem:
                    yield facts.Refusal(line, problem.code, f"in {quoted(name)}, " * bool(name) + problem.message)
    if not found:
        remedy = "" if resource.uploaded else "; if it has no headings at all, name its columns with --columns"
        raise InputError(f"{resource.path} is no word list: it lacks {NEEDS}{remedy}")


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not cells[0][1:2].strip("# ") and not meanings(cells)


def _layout(resource: Resource, sheet: Rows) -> tuple[list[str], list[str], Rows]:
    """The headings, the meaning of each column, and the rows below."""
    trimmed = ((line, [_TEXT_MARK.sub("", cell.strip()) for cell in cells]) for line, cells in sheet)
    body = ((line, cells) for line, cells in trimmed if any(cells) and not _is_comment(cells))
    if resource.columns:
        fields = meanings(list(resource.columns))
        if not fields:
            raise InputError("--columns names no word; write it as in word,-,gloss, with - for a column to leave out")
        _remark_unknown(resource, resource.columns, fields)
        return [], fields, body
    start = list(islice(body, MAX_TITLE_ROWS))
    candidates = [(place, meanings(cells)) for place, (_, cells) in enumerate(start)]
    # A title may be `Words`, so the row with the most known headings counts, and of those the first.
    place, fields = max(candidates, key=lambda found: sum(map(bool, set(found[1]))), default=(0, []))
    if not fields:
        return [], _unheaded(resource, [cells for _, cells in start]), chain(start, body)
    line, headings = start[place]
    if place > 1 and sum(map(bool, fields)) == 1:
        # It may instead be the word `entry` or `term`, in a list that has no headings.
        resource.remark(f"line {line} is read as the headings, and what is above it is left out")
    _remark_unknown(resource, headings, fields)
    return [cell.casefold() for cell in headings], fields, chain(start[place + 1 :], body)


def _remark_unknown(resource: Resource, headings: Sequence[str], fields: list[str]) -> None:
    for heading, field in zip(headings, fields, strict=True):
        if heading.strip("- ") and not field:
            resource.remark(f"the column {quoted(heading)} is left out")


def _unheaded(resource: Resource, start: list[list[str]]) -> list[str]:
    """Two columns with no headings are plain to read if only the first is in the language's own script."""
    if not resource.language or not start or not describe(resource.language).scripts:
        return []
    language = resource.sole_language()
    if all(len(c) == 2 and in_own_script(language, c[0]) and not in_own_script(language, c[1]) for c in start):
        resource.remark("the table has no headings, so its first column is read as words and its second is left out")
        return ["word", ""]
    return []


def _word(line: int, fields: list[str], cells: list[str], resource: Resource) -> Word:
    if any(cells[len(fields) :]):
        raise Problem(MALFORMED, "the row has more cells than there are headings; quote a cell that holds a separator")
    filled: dict[str, list[str]] = defaultdict(list)
    for field, cell in zip(fields, cells, strict=False):
        if field and _SPREADSHEET_ERROR.fullmatch(cell):
            raise Problem(
                "markup", "a spreadsheet has replaced the text of a cell; format it as text and type it again"
            )
        if field and cell:
            filled[field].append(cell)
    row = defaultdict(str, {field: values[0] for field, values in filled.items()})
    if not row["word"] or not (row["language"] or resource.language):
        raise Problem("empty", f"the row has no {'language' if row['word'] else 'word'}; fill it in")
    language, text = tag_of(row["language"] or resource.sole_language()), row["word"]
    kind = row["kind"].lower() or ("morpheme" if "-" in (text[0], text[-1]) else facts.word(language, text).kind)
    if kind not in _KINDS:
        raise Problem("bad-kind", f"{quoted(kind)} is not a kind of word; use {', '.join(_KINDS)}")
    if not re.fullmatch(r"[0-9]{0,4}(\.0)?", row["homograph"]) or not re.fullmatch(r"(\d([.,]\d*)?)?", row["zipf"]):
        raise Problem("bad-number", "a homograph is a whole number, and a zipf a number from 0 to 9; correct it")
    if row["pos"] and not _part_of_speech(row["pos"]):
        resource.remark(f"the part of speech {quoted(row['pos'])} is not known, and is left out")
    concept = row["concept"] if re.fullmatch(r"(?i)L\+[0-7]?[0-9A-F]{1,7}", row["concept"]) else ""
    return Word(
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


def _part_of_speech(name: str) -> str:
    term = name.casefold().rstrip(".").replace(" ", "-")
    return PARTS_OF_SPEECH.get(term) or UD_PARTS_OF_SPEECH.get(term.upper(), "")


def _forms(filled: dict[str, list[str]], row: dict[str, str]) -> Iterator[tuple[str, str]]:
    part_of_speech = _part_of_speech(row["pos"])
    features = meaning(row["features"])[1:] if row["features"].split(" ")[0].casefold() in FEATURES else ""
    for field, cells in filled.items():
        if field in ("form", "variant") or field.startswith("="):
            bundle = field[1:] if field.startswith("=") else (features or row["features"]) * (field == "form")
            if bundle and not bundle.startswith("-") and not set(PARTS_OF_SPEECH.values()) & set(bundle.split(";")):
                bundle = f"{part_of_speech};{bundle}".lstrip(";")
            # A cell may list several spellings, or hold a dash for none.
            for text in (text.strip() for cell in cells for text in re.split(r"[,;/\n]", cell)):
                if text.strip("-–—"):
                    yield text, bundle or (rewrite(row["word"], text) if field == "form" else "")
