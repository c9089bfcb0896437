"""Rows from the lines of a CSV or TSV file. The standard library splits them; a bad row costs no other."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import textio

QUOTES = ("csv", "literal")
# For a table of one column, whose lines are not split at all. No decoded text has this character.
NO_SEPARATOR = "\udc00"

_QUOTING_LINES = 1_000
# After a quotation mark that is never closed, the lines below it are read again.
_MOST_REREADINGS = 10


class DelimitedRow(NamedTuple):
    line: int  # its first
    cells: list[str]
    fault: str = ""  # why it has no cells, and what to do


class Dialect(NamedTuple):
    separator: str
    padded: bool = False  # with spaces after a separator, which belong to no cell
    quotes: str | None = None  # one of QUOTES, if the user has said
    encoding: str = "utf-8"


class _Record(NamedTuple):
    row: DelimitedRow
    written: list[str]  # its lines


def split(line: str, separator: str) -> list[str]:
    """One line by itself, leniently, to see what it might be."""
    return next(csv.reader([line[:10_000].rstrip("\n")], delimiter=separator, skipinitialspace=True), [])


def rows(lines: Iterable[str], first: int, dialect: Dialect, name: str, *, exact: bool) -> Iterator[DelimitedRow]:
    """`exact` says that cells are texts, in which even a pair of quotation marks may belong."""
    csv.field_size_limit(max(csv.field_size_limit(), textio.MAX_LINE))
    lines, quotes = iter(lines), dialect.quotes
    if not quotes:
        start = list(islice(lines, _QUOTING_LINES))
        lines, quotes = chain(start, lines), _quoting(start, dialect, name)
    if quotes == "literal":
        yield from _literal(lines, first, dialect)
        return
    for record in _quoted(lines, first, dialect, name):
        if not quotes and _escapes(record):
            quotes = "csv"
        if not dialect.quotes and _swallows_rows(record, dialect, exact):
            raise _ambiguous(name, record, "starts a cell of several lines, or is only a character")
        if exact and not quotes and len(record.written) == 1 and _has_quoted_cell(record, dialect):
            raise _ambiguous(name, record, "encloses a cell, or belongs to its text")
        yield record.row


def _ambiguous(name: str, record: _Record, readings: str) -> InputError:
    return InputError(
        f"{name}, line {record.row.line}: it is not clear whether a quotation mark {readings}; "
        "save the table as .xlsx, or pass --quotes csv or --quotes literal"
    )


def _quoting(start: list[str], dialect: Dialect, name: str) -> str | None:
    """Spreadsheets quote a TSV's cells as a CSV's, and other programs never do. None if the file does not show."""
    if dialect.separator != "\t":
        return "csv"
    records = list(_quoted(start, 1, dialect, name))
    if any(map(_escapes, records)) or "".join(start[:1]).lstrip("\t").startswith('"'):
        return "csv"
    # The last cell of the sample may be closed below it.
    settled = records if len(start) < _QUOTING_LINES else [r for r in records if len(r.written) == 1]
    return "literal" if any(_is_unescaped(record) for record in settled) else None


def _escapes(record: _Record) -> bool:
    """Whether a cell has doubled quotation marks within its own."""
    written = "".join(record.written)
    return any('"' in cell and '"' + cell.replace('"', '""') + '"' in written for cell in record.row.cells)


def _is_unescaped(record: _Record) -> bool:
    return any('"' in cell for cell in record.row.cells) or "quotation" in record.row.fault


def _has_quoted_cell(record: _Record, dialect: Dialect) -> bool:
    return not record.row.fault and any(cell.startswith('"') for cell in record.written[0].split(dialect.separator))


def _swallows_rows(record: _Record, dialect: Dialect, exact: bool) -> bool:
    """Whether each line of a row of several would be a whole row by itself."""
    if len(record.written) < 2 or record.row.fault or _escapes(record):
        return False
    # A CSV of texts is always quoted, but a word list may have been typed, with a ditto mark or an inch.
    if dialect.separator != "\t" and (exact or len(record.row.cells) < 2):
        return False
    return {line.count(dialect.separator) for line in record.written if line.strip()} == {len(record.row.cells) - 1}


def _literal(lines: Iterable[str], first: int, dialect: Dialect) -> Iterator[DelimitedRow]:
    for number, line in enumerate(lines, first):
        fault = textio.line_fault(line, dialect.encoding)
        cells = [] if fault else line.removesuffix("\n").split(dialect.separator)
        yield DelimitedRow(number, [cell.lstrip(" ") for cell in cells] if dialect.padded else cells, fault)


def _quoted(lines: Iterable[str], first: int, dialect: Dialect, name: str) -> Iterator[_Record]:
    lines, again, written = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            written.append(line)
            yield line

    number, reread = first, 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=dialect.separator, skipinitialspace=dialect.padded, strict=True):
                fault = textio.line_fault(written[0] if len(written) == 1 else "".join(written), dialect.encoding)
                yield _Record(DelimitedRow(number, [] if fault else cells, fault), written[:])
                number += len(written)
                written.clear()
            return
        except csv.Error:
            fault = textio.line_fault(written[0], dialect.encoding) or "its quotation marks do not pair; mend them"
            yield _Record(DelimitedRow(number, [], fault), written[:])
        again.extendleft(reversed(written[1:]))
        number, reread = number + 1, reread + len(written) - 1
        written.clear()
        if reread > _MOST_REREADINGS * (number + len(again)):
            raise InputError(
                f"{name}, line {number - 1}: too many quotation marks are never closed; "
                "mend them, or pass --quotes literal"
            )
