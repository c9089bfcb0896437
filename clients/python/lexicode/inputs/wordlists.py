"""What a word list's headings and footers mean, to the client and the registry alike."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import sheets, storage, textio, workbooks
from lexicode.inputs.documents import InputOptions

# Where several columns could hold the word, the heading that comes first here decides.
WORD_HEADINGS = (
    *("word", "words", "lemma", "headword", "head word", "lexeme", "citation form", "spelling", "term", "entry"),
    "text",
)
LANGUAGE_HEADINGS = ("language", "lang", "language id", "language code", "language tag", "iso", "iso 639 3")
TOO_MANY_CELLS = "the row has more cells than there are headings; quote a cell that holds the separator"
CONVERTED_CELL = "a spreadsheet has replaced the text of a cell; format it as text and type it again"
SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!|NUM!|NULL!|ERROR!)")

# A capital, and nothing but figures beside it, tell the foot of a table from the word `total`.
_TOTAL = re.compile(r"(?=[A-Z])(?i:(grand |sub-?)?totals?[\W\d]*+(words|entries|rows)?[\W\d]*+)")
_COMMENT = re.compile(r"#(?![^#\s])|```")
_TABLES = (".csv", ".tsv", *workbooks.SUFFIXES, *workbooks.UNREADABLE)


class Listed(NamedTuple):
    line: int
    text: str = ""
    language: str = ""
    fault: str = ""


def is_total(cells: list[str]) -> bool:
    return _TOTAL.fullmatch(" ".join(filter(None, cells))) is not None


def is_comment(cells: list[str]) -> bool:
    """`# my list` is one, and so is the fence around a list that was pasted from Markdown. `#hashtag` is not."""
    return bool(cells) and _COMMENT.match(cells[0]) is not None


def repeats(cells: list[str], headings: list[str]) -> bool:
    """Whether a row is the headings again, as where files were joined. Under `Word` alone, `word` is a word."""
    if len(headings) == 1:
        return cells == headings
    return [cell.casefold() for cell in cells] == [heading.casefold() for heading in headings]


def listed_words(path: Path, reading: InputOptions) -> Iterator[Listed]:
    """One word a line, or a table with a column of words and perhaps one of their languages."""
    name = str(path)
    if storage.suffix(name) not in _TABLES:
        reading._replace(format=None).format_of(name)  # refuses other kinds of file by their names
        with storage.opened(name) as (file, _):
            lines = list(textio.lines(file, reading.encoding, name))
        if not any("\t" in line.strip() for line in lines):
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield Listed(number, line.strip(), fault=textio.line_fault(line, reading.encoding))
            return
    headed = False
    with storage.opened(name) as (file, _):
        for sheet in sheets.read(file, name, _score, encoding=reading.encoding, quotes=reading.quotes):
            if sheet.headings:
                headed = True
                yield from _words(sheet, sheet.headings.cells)
    if not headed:
        raise InputError(f"{name} has no column headed 'word' in its first {sheets.HEADING_LINES} lines; add one")


def _column(headings: list[str], wanted: tuple[str, ...]) -> int | None:
    names = list(map(sheets.heading_name, headings))
    return next((names.index(name) for name in wanted if name in names), None)


def _score(cells: list[str]) -> int:
    return 0 if _column(cells, WORD_HEADINGS) is None else 1 + (_column(cells, LANGUAGE_HEADINGS) is not None)


def _words(sheet: sheets.Sheet, headings: list[str]) -> Iterator[Listed]:
    columns = _column(headings, WORD_HEADINGS), _column(headings, LANGUAGE_HEADINGS)
    for line, cells, fault in sheet.rows:
        text, language = ("" if place is None else "".join(cells[place : place + 1]) for place in columns)
        if fault or any(cells[len(headings) :]):
            yield Listed(line, fault=fault or TOO_MANY_CELLS)
        elif SPREADSHEET_ERROR.fullmatch(text):
            yield Listed(line, fault=CONVERTED_CELL)
        elif not (repeats(cells, headings) or is_comment(cells) or is_total(cells)):
            yield Listed(line, text, language)
