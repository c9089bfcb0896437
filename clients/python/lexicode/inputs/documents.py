"""Documents from text, JSON Lines, tables and Parquet, a batch at a time, from any part of a file."""

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

import numpy as np

from lexicode.errors import InputError
from lexicode.inputs import sheets, storage, textio, workbooks
from lexicode.support.extras import require

MAX_RECORD_BYTES = 16 << 20
MAX_LISTED_FAULTS = 1000

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    **dict.fromkeys(workbooks.SUFFIXES, "csv"),
    ".parquet": "parquet",
}
_UNREAD = (*workbooks.UNREADABLE, ".docx", ".pdf", ".zip", ".tar", ".tgz", ".7z")
# As in train.jsonl.1 and train.csv~, which would be read as plain text.
_STRAY_ENDING = re.compile(
    rf"(?i)({'|'.join(map(re.escape, _FORMATS))})(?:\.\w+)?(\.\d+|~|\.(?:bak|old|orig|tmp|part))$"
)
_LINE_END = rb"(?:\r?\n|\r(?=[^\n]))"
# Each matches up to the last place where a file may be cut without changing its documents or their tokens.
_CUTS = {
    "file": re.compile(rb"(?s).*\n(?=[^\n])"),
    "paragraph": re.compile(rb"(?s).*%b[ \t]*%b" % (_LINE_END, _LINE_END)),
    "line": re.compile(rb"(?s).*%b" % _LINE_END),
}
_CUT_BYTES = 256
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)++")

_log = logging.getLogger("lexicode")


class InputOptions(NamedTuple):
    documents: str = "file"  # in a text file: file, paragraph or line
    field: str = "text"
    format: str | None = None
    encoding: str = "utf-8"
    quotes: str | None = None  # in a table: csv or literal, where the file does not show which

    def format_of(self, path: str) -> str:
        if not self.format and storage.suffix(path) in _UNREAD:
            raise InputError(f"{path} is not text, JSON Lines, CSV or Parquet; unpack it, or save it as one of them")
        if not self.format and storage.suffix(path) not in _FORMATS and (stray := _STRAY_ENDING.search(path)):
            raise InputError(
                f"{path} has {stray[2]} after {stray[1]}, so it may be a copy; rename or remove it, or pass --format"
            )
        return self.format or _FORMATS.get(storage.suffix(path), "text")

    def unused(self, paths: Iterable[str]) -> dict[str, str]:
        """The fields that have no effect on any of these files, each with the reason."""
        formats = {self.format_of(path) for path in paths}
        reasons = {
            "documents": "text" not in formats and self.documents != "line" and "where each record is a document",
            "field": formats == {"text"} and "on plain text",
            "encoding": formats == {"parquet"} and "on Parquet",
            "quotes": "csv" not in formats and "without a CSV or TSV file",
        }
        return {name: reason for name, reason in reasons.items() if reason and formats}

    def cut(self, path: str) -> re.Pattern[bytes]:
        return _CUTS[self.documents if self.format_of(path) == "text" else "line"]

    @property
    def is_utf8(self) -> bool:
        return textio.codec(self.encoding).name in ("utf-8", "utf-8-sig")


class FilePart(NamedTuple):
    """Part of a file, in bytes, or in row groups for Parquet."""

    path: str
    start: int = 0
    stop: int | None = None


class DocumentBatch(NamedTuple):
    """Lines, or Parquet's rows, are counted from the start of the span."""

    texts: list[str]
    faults: list[tuple[int, str]]  # the line and the cause of each bad record
    lines: int  # read so far
    continues: bool = False  # whether the first text goes on with the document before it


class BadRecords:
    """What `--skip-bad` does: stop at the first, or else name each and count them."""

    def __init__(self, skip: bool) -> None:
        self.skip, self.skipped = skip, 0

    def meet(self, place: str, cause: str) -> None:
        if not self.skip:
            raise InputError(f"{place}: {cause}, or pass --skip-bad")
        self.skipped += 1
        if self.skipped <= MAX_LISTED_FAULTS:
            _log.warning("skipped %s: %s", place, cause)

    def sum_up(self) -> None:
        if self.skipped:
            _log.warning("skipped %d bad records in all", self.skipped)


def locate(path: str, line: int, reading: InputOptions) -> str:
    return f"{path}, {'row' if reading.format_of(path) == 'parquet' else 'line'} {line}"


def read_texts(
    paths: Iterable[str | os.PathLike[str]], reading: InputOptions | None = None, bad: BadRecords | None = None
) -> Iterator[str]:
    """The files' documents. A text file that is one document comes in blocks, which encode as the whole would."""
    reading = reading or InputOptions()
    for path in storage.expand(paths):
        with storage.opened(path) as (file, _):
            for batch in read_span(file, FilePart(path), reading):
                for line, cause in batch.faults:
                    if bad is None:
                        raise InputError(f"{locate(path, line, reading)}: {cause}")
                    bad.meet(locate(path, line, reading), cause)
                yield from batch.texts


def read_span(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    readers = {"text": _text, "jsonl": _json_lines, "csv": _table, "parquet": _parquet}
    if reading.documents not in _CUTS or reading.format_of(span.path) not in readers:
        raise InputError(f"documents must be one of {', '.join(_CUTS)}, and the format one of {', '.join(readers)}")
    return readers[reading.format_of(span.path)](file, span, reading)


def _text(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    for number, batch in enumerate(_blocks(file, span, reading)):
        if reading.documents == "file":
            yield batch._replace(texts=["".join(batch.texts)], continues=bool(number or span.start))
        else:
            block = _with_line_feeds("".join(batch.texts))
            texts = block.split("\n") if reading.documents == "line" else _BLANK_LINES.split(f"\n{block}\n")
            yield batch._replace(texts=[text.strip("\n") for text in texts if text and not text.isspace()])


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _json_lines(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    first = 1
    for batch in _blocks(file, span, reading):
        texts, faults = [], batch.faults
        for number, line in enumerate("\n".join(map(_with_line_feeds, batch.texts)).split("\n"), first):
            if line and not line.isspace():
                try:
                    texts.append(_field(json.loads(line.removeprefix("\ufeff")), reading.field))
                except (json.JSONDecodeError, RecursionError) as error:
                    faults.append((number, f"not JSON ({getattr(error, 'msg', error)}); write one object on each line"))
                except ValueError as error:
                    faults.append((number, str(error)))
        yield DocumentBatch(texts, sorted(faults), batch.lines)
        first = batch.lines + 1


def _table(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    wanted = reading.field.strip().casefold()

    def places(cells: list[str]) -> list[int]:
        return [place for place, cell in enumerate(cells) if cell.strip().casefold() == wanted]

    batch, size, headed = DocumentBatch([], [], 0), 0, False
    for sheet in sheets.read(
        file, span.path, lambda cells: bool(places(cells)), encoding=reading.encoding, quotes=reading.quotes, exact=True
    ):
        where = f"in the sheet {sheet.name!r}, " if sheet.name else ""
        if not sheet.headings:
            if sheet.name and (first := next(sheet.rows, None)):
                batch.faults.append((first.line, f"{where}no column is headed {wanted!r}; delete the sheet"))
            continue
        headed, headings = True, sheet.headings.cells
        column, *others = places(headings)
        if others:
            raise InputError(f"{span.path} has {1 + len(others)} columns headed {wanted!r}; rename all but one")
        for row in sheet.rows:
            if fault := row.fault or _cell_fault(row.cells, len(headings), column, bool(sheet.name)):
                batch.faults.append((row.line, where + fault))
            elif len(headings) == 1 or row.cells != headings:
                batch.texts.append(row.cells[column])
                size += len(row.cells[column])
            size += 16
            if size >= textio.BLOCK:
                yield batch._replace(lines=row.line)
                batch, size = DocumentBatch([], [], 0), 0
    if not headed:
        raise InputError(
            f"{span.path} has no column headed {wanted!r} in its first {sheets.HEADING_LINES} lines; "
            "add one, or name the text's with --field"
        )
    yield batch


def _cell_fault(cells: list[str], width: int, column: int, in_workbook: bool) -> str:
    # After the last column, even a separator with nothing behind it may be the end of the text.
    overflows = not in_workbook and (len(cells) > width if column == width - 1 else any(cells[width:]))
    if overflows or column >= len(cells):
        return "its cells do not fit the headings; quote a text that holds the separator"
    if in_workbook and cells[column] == workbooks.CONVERTED:
        return "the spreadsheet has made the text a date, a truth value or an error; format the cell as text"
    return ""


def _parquet(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    arrow, done = require("pyarrow", "corpus"), 0
    try:
        table = require("pyarrow.parquet", "corpus").ParquetFile(file, buffer_size=textio.BLOCK, pre_buffer=False)
        column = _key(table.schema_arrow.names, reading.field)
        for group in range(span.start, table.num_row_groups if span.stop is None else span.stop):
            about = table.metadata.row_group(group)
            step = min(1024, 1 + textio.BLOCK * about.num_rows // (about.total_byte_size + 1))
            for rows in table.iter_batches(step, [group], [column], use_threads=False):
                values = _values(rows.column(0))
                faults = [(n, _no_text(column, v)) for n, v in enumerate(values, done + 1) if not isinstance(v, str)]
                done += len(values)
                yield DocumentBatch([value for value in values if isinstance(value, str)], faults, done)
    except (ValueError, arrow.ArrowException) as error:
        raise InputError(f"cannot read {span.path} as Parquet: {error}") from error


def _values(column: Any) -> list[object]:
    """A text that is not UTF-8 stays bytes, which is its own row's fault."""
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:
        if len(column) == 1:
            return [b""]
        return [value for place in range(len(column)) for value in _values(column.slice(place, 1))]


def _field(record: object, field: str) -> str:
    if not isinstance(record, dict):
        raise ValueError(f"not a JSON object; write one on each line, with its text under {field!r}")
    value = record[field if field in record else _key(record, field)]
    if not isinstance(value, str):
        raise ValueError(_no_text(field, value))
    return value


def _key(names: Iterable[str], field: str) -> str:
    alike = [name for name in names if name.strip().casefold() == field.casefold()]
    if field not in alike and len(alike) != 1:
        raise ValueError(f"no field {field!r} among {list(names)!s:.120}; name the text's with --field")
    return field if field in alike else alike[0]


def _no_text(field: str, value: object) -> str:
    return f"{field!r} is {'null' if value is None else type(value).__name__}, not text; check --field"


def _blocks(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[DocumentBatch]:
    """Whole records as text: one string, or the stretches between the lines that are not in the encoding."""
    lines, offset = 0, span.start
    for block in _records(_chunks(file, span, reading), reading.cut(span.path)):
        if isinstance(block, _Overlong):
            cause = f"the line or paragraph is past the limit of {MAX_RECORD_BYTES:,} bytes; break it with line feeds"
            yield DocumentBatch([""], [(lines + 1, cause)], lines + block.lines)
            lines, offset = lines + block.lines, offset + block.size
            continue
        if not offset and reading.is_utf8:
            textio.check_opening(block[:_CUT_BYTES].decode(errors=textio.ESCAPING), reading.encoding, span.path)
        texts, faults = _decoded(block, lines, offset, reading)
        if not offset:
            texts[0] = texts[0].removeprefix("\ufeff")
        lines, offset = lines + _line_ends(block), offset + len(block)
        yield DocumentBatch(texts, faults, lines)


def _decoded(block: bytes, lines: int, offset: int, reading: InputOptions) -> tuple[list[str], list[tuple[int, str]]]:
    """The stretches of text between a block's bad lines, and those lines' faults."""
    with suppress(UnicodeDecodeError):
        return [block.decode()], []
    stretches, faults = [list[str]()], []
    for number, line in enumerate(block.splitlines(keepends=True), lines + 1):
        try:
            stretches[-1].append(line.decode())
        except UnicodeDecodeError as error:
            faults.append(
                (number, textio.undecodable(reading.encoding, offset + error.start if reading.is_utf8 else None))
            )
            stretches.append([])
        offset += len(line)
    return list(map("".join, stretches)), faults


def _line_ends(block: bytes) -> int:
    feeds = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
    return feeds + block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else feeds


def _chunks(file: IO[bytes], span: FilePart, reading: InputOptions) -> Iterator[bytes]:
    if not reading.is_utf8:
        for number, text in enumerate(textio.decoded(file, reading.encoding, span.path, textio.ESCAPING)):
            if not number:
                textio.check_opening(text, reading.encoding, span.path)
            # What cannot be decoded stays bytes that are not UTF-8 either, and is then found in its own line.
            yield text.encode(errors="surrogatepass")
    elif span.stop is None:
        yield from iter(lambda: file.read(textio.BLOCK), b"")
    else:
        file.seek(span.start)
        yield from (file.read(min(textio.BLOCK, span.stop - at)) for at in range(span.start, span.stop, textio.BLOCK))


class _Overlong(NamedTuple):
    """Stands for a record past the limit, which is never held whole."""

    size: int
    lines: int


def _records(chunks: Iterable[bytes], cut: re.Pattern[bytes]) -> Iterator[bytes | _Overlong]:
    held, chunks = b"", iter(chunks)
    for chunk in chunks:
        held += chunk
        if whole := cut.match(held):
            yield held[: whole.end()]
            held = held[whole.end() :]
        if len(held) > MAX_RECORD_BYTES:
            passed, held = _pass_over(held, chunks, re.compile(cut.pattern.replace(b".*", b".*?", 1)))
            yield passed
    if held:
        yield held


def _pass_over(held: bytes, chunks: Iterator[bytes], first_cut: re.Pattern[bytes]) -> tuple[_Overlong, bytes]:
    """Read to the end of a record. Returns what was passed over, and what was read beyond it."""
    size = lines = 0
    while not (end := first_cut.match(held)) and (chunk := next(chunks, None)) is not None:
        # A cut may begin in one chunk and end in the next.
        passed, held = held[:-_CUT_BYTES], held[-_CUT_BYTES:] + chunk
        size, lines = size + len(passed), lines + _line_ends(passed)
    stop = end.end() if end else len(held)
    return _Overlong(size + stop, lines + _line_ends(held[:stop])), held[stop:]
