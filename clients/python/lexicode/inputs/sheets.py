"""The one reader of tables: CSV, TSV and .xlsx as people save them, with any separator and a title above.

A caller says what it looks for by scoring a row: 0 if it cannot be the headings, and more the more of them it knows.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import delimited, storage, textio, workbooks
from lexicode.inputs.delimited import NO_SEPARATOR, DelimitedRow, Dialect

HEADING_LINES = 50
SEPARATORS = "\t,;|"

_MOST_TITLE_LINES = 2
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n')

Score = Callable[[list[str]], int]


class Sheet(NamedTuple):
    name: str  # empty for a text file
    title: list[DelimitedRow]  # what stands above the headings
    headings: DelimitedRow | None
    rows: Iterator[DelimitedRow]  # those below, but for empty ones


def heading_name(cell: str) -> str:
    """A heading without its letter case, punctuation and remarks: `Part_of_speech (optional)` is `part of speech`."""
    return " ".join(re.sub(r"\([^()]*\)|[\W_]+", " ", unicodedata.normalize("NFKC", cell[:100]).casefold()).split())


def read(
    file: IO[bytes], name: str, score: Score, *, encoding: str = "utf-8", quotes: str | None = None, exact: bool = False
) -> Iterator[Sheet]:
    """Each sheet of a workbook, or the one of a text file. Unless `exact`, the blanks around a cell are dropped."""
    if quotes not in (None, *delimited.QUOTES):
        raise InputError(f"quotes must be one of {', '.join(delimited.QUOTES)}")
    if storage.suffix(name) in workbooks.UNREADABLE:
        raise InputError(f"{name} is a kind of spreadsheet that cannot be read; save it as .xlsx or CSV")
    if storage.suffix(name) in workbooks.SUFFIXES:
        for title, rows in workbooks.worksheets(file, name):
            start = list(islice(rows, HEADING_LINES))
            place = _find_headings([row.cells for row in start], score)
            yield _sheet(name, title, start[: place or 0], chain(start[place or 0 :], rows), place is not None, exact)
    else:
        yield _text_sheet(textio.lines(file, encoding, name), name, score, Dialect("", True, quotes, encoding), exact)


def _text_sheet(lines: Iterator[str], name: str, score: Score, dialect: Dialect, exact: bool) -> Sheet:
    start, separators = list(islice(lines, HEADING_LINES)), SEPARATORS
    if start and (declared := _DECLARED_SEPARATOR.fullmatch(start[0])) and declared[1] in SEPARATORS:
        start[0], separators = "\n", declared[1]
    layout = max((_layout(start, separator, score) for separator in separators), key=lambda found: found.merit)
    place, separator = layout.place or 0, layout.separator
    if layout.width == 1 and (layout.place is not None or storage.suffix(name) == ".tsv"):
        separator = "\t" if storage.suffix(name) == ".tsv" else NO_SEPARATOR
    padded = not exact or (bool(start) and {cell[:1] for cell in start[place].split(separator)[1:]} == {" "})
    dialect = dialect._replace(separator=separator, padded=padded)
    title = [DelimitedRow(number, delimited.split(line, separator)) for number, line in enumerate(start[:place], 1)]
    rows = delimited.rows(chain(start[place:], lines), place + 1, dialect, name, exact=exact)
    return _sheet(name, "", title, rows, layout.place is not None, exact)


class _Layout(NamedTuple):
    separator: str
    place: int | None  # of the headings
    width: int
    merit: tuple[int, ...]


def _layout(start: list[str], separator: str, score: Score) -> _Layout:
    """How well a separator explains a file's first lines."""
    rows = [delimited.split(line, separator) for line in start]
    place = _find_headings(rows, score)
    if place is not None:
        width = len(rows[place])
        return _Layout(separator, place, width, (score(rows[place]), width > 1, -place, width))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, times = widths.most_common(1)[0] if widths else (1, 0)
    return _Layout(separator, None, width, (0, times))


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _find_headings(rows: list[list[str]], score: Score) -> int | None:
    """The first row that scores. A wider one below takes its place if the first seems to be a title, like `Words`."""
    best: int | None = None
    for place, cells in enumerate(rows):
        if not _filled(cells) or not score(cells):
            continue
        if best is None:
            best = place
        elif _filled(cells) > _filled(rows[best]):
            is_alone = not _filled(rows[best][1:])
            if score(cells) > score(rows[best]) or (is_alone and _heads(cells, rows[place + 1 :])):
                best = place
    return best


def _heads(cells: list[str], below: list[list[str]]) -> bool:
    widths = [len(row) for row in below if _filled(row)]
    return 2 * widths.count(len(cells)) > len(widths)


def _sheet(
    file: str, name: str, title: list[DelimitedRow], rows: Iterator[DelimitedRow], headed: bool, exact: bool
) -> Sheet:
    if not exact:
        rows = (row._replace(cells=[cell.strip() for cell in row.cells]) for row in rows)
    rows = (row for row in rows if row.fault or any(map(str.strip, row.cells)))
    headings = next(rows) if headed else None
    if headings and headings.fault:
        raise InputError(f"{file}, line {headings.line}: {headings.fault}")
    if headings and _looks_like_data(title, headings):
        raise InputError(
            f"{file}, line {headings.line}: it is not clear whether this is the row of headings, as the rows above "
            "look like those below; put the headings first, or an empty line under a title"
        )
    return Sheet(name, [row for row in title if _filled(row.cells)], headings, rows)


def _looks_like_data(title: list[DelimitedRow], headings: DelimitedRow) -> bool:
    """In a list with no headings, the word `entry` would be taken for one, and all the words above it for a title."""
    firsts = []
    for row in reversed(title):
        first = "".join(row.cells[:1]).strip()
        if _filled(row.cells) != _filled(headings.cells) or first.startswith("#") or ":" in first:
            break
        firsts.append(first)
    return len(firsts) > _MOST_TITLE_LINES or any(first.isalpha() and first.islower() for first in firsts)
