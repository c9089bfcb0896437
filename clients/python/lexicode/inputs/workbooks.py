"""The rows of an .xlsx workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from lexicode.errors import InputError
from lexicode.inputs.delimited import DelimitedRow
from lexicode.support.extras import require

MAX_BYTES = 256 << 20
SUFFIXES = (".xlsx", ".xlsm")
UNREADABLE = (".xls", ".ods", ".numbers")
# Stands for a cell that a spreadsheet has turned into a date, a truth value or an error, so that its text is lost.
CONVERTED = "#VALUE!"


def worksheets(file: IO[bytes], name: str) -> Iterator[tuple[str, Iterator[DelimitedRow]]]:
    """Each sheet's name and rows."""
    openpyxl, stored = require("openpyxl", "corpus"), io.BytesIO(file.read(MAX_BYTES))
    damaged = InputError(f"{name} is not a whole .xlsx workbook; save it again, or as CSV")
    # openpyxl lets the errors of its zip, XML and type checks through, so there is no narrower class to catch.
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(stored).infolist())
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stored, read_only=True, data_only=True) if size <= MAX_BYTES else None
    except Exception as error:
        raise damaged from error
    if book is None:
        raise InputError(f"{name} unpacks to over {MAX_BYTES:,} bytes; save it as CSV")

    def rows(sheet: Any) -> Iterator[DelimitedRow]:
        try:
            sheet.reset_dimensions()
            for number, cells in enumerate(sheet.iter_rows(), 1):
                yield DelimitedRow(number, [_text(cell) for cell in cells])
        except Exception as error:
            raise damaged from error

    yield from ((sheet.title, rows(sheet)) for sheet in book.worksheets)


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    return str(cell.value) if type(cell.value) in (str, int, float) and cell.data_type != "e" else CONVERTED
