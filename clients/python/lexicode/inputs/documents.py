"""Documents from text, JSON Lines, CSV and Parquet, a batch at a time, from any part of a file."""

import codecs
import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from lexicode.errors import InputError
from lexicode.inputs import sheets, storage, textio
from lexicode.support.extras import require

MAX_RECORD_BYTES = 16 << 20

_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
}
_UNREAD = (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".zip", ".tar", ".tgz", ".7z")
# Each matches up to the last place where a file may be cut without changing its documents or their tokens.
_CUTS = {
    "file": re.compile(rb"(?s).*\n(?=[^\n])"),
    "paragraph": re.compile(rb"(?s).*\n[ \t\r]*\n"),
    "line": re.compile(rb"(?s).*\n"),
}
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)++")


class Reading(NamedTuple):
    documents: str = "file"  # in a text file: file, paragraph or line
    field: str = "text"
    format: str | None = None
    encoding: str = "utf-8"

    def format_of(self, path: str) -> str:
        if not self.format and storage.suffix(path) in _UNREAD:
            raise InputError(f"{path} is not text, JSON Lines, CSV or Parquet; unpack it, or save it as one of them")
        return self.format or _FORMATS.get(storage.suffix(path), "text")

    def cut(self, path: str) -> re.Pattern[bytes]:
        return _CUTS[self.documents if self.format_of(path) == "text" else "line"]

    @property
    def is_utf8(self) -> bool:
        return textio.codec(self.encoding).name in ("utf-8", "utf-8-sig")


class Span(NamedTuple):
    """Part of a file, in bytes, or in row groups for Parquet."""

    path: str
    start: int = 0
    stop: int | None = None


class Batch(NamedTuple):
    """Lines, or Parquet's rows, are counted from the start of the span."""

    texts: list[str]
    faults: list[tuple[int, str]]  # the line and the cause of each bad record
    lines: int  # read so far
    continues: bool = False  # whether the first text goes on with the document before it


def locate(path: str, line: int, reading: Reading) -> str:
    return f"{path}, {'row' if reading.format_of(path) == 'parquet' else 'line'} {line}"


def read_texts(paths: Iterable[str | os.PathLike[str]], reading: Reading | None = None) -> Iterator[str]:
    """The files' documents. A text file that is one document comes in blocks, which encode as the whole would."""
    reading = reading or Reading()
    for path in storage.expand(paths):
        with storage.opened(path) as (file, _):
            for batch in read_span(file, Span(path), reading):
                for line, cause in batch.faults:
                    raise InputError(f"{locate(path, line, reading)}: {cause}")
                yield from batch.texts


def read_span(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    readers = {"text": _text, "jsonl": _json_lines, "csv": _sheet, "parquet": _parquet}
    if reading.documents not in _CUTS or reading.format_of(span.path) not in readers:
        raise InputError(f"documents must be one of {', '.join(_CUTS)}, and the format one of {', '.join(readers)}")
    return readers[reading.format_of(span.path)](file, span, reading)


def _text(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    for number, batch in enumerate(_blocks(file, span, reading)):
        if reading.documents == "file":
            yield batch._replace(texts=["".join(batch.texts)], continues=bool(number or span.start))
        else:
            block = "".join(batch.texts).replace("\r\n", "\n").replace("\r", "\n")
            texts = block.split("\n") if reading.documents == "line" else _BLANK_LINES.split(f"\n{block}\n")
            yield batch._replace(texts=[text.strip("\n") for text in texts if text and not text.isspace()])


def _json_lines(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    first = 1
    for batch in _blocks(file, span, reading):
        texts, faults = [], batch.faults
        for number, line in enumerate("\n".join(batch.texts).split("\n"), first):
            if line and not line.isspace():
                try:
                    texts.append(_field(json.loads(line.removeprefix("\ufeff")), reading.field))
                except (json.JSONDecodeError, RecursionError) as error:
                    faults.append((number, f"not JSON ({getattr(error, 'msg', error)}); write one object on each line"))
                except ValueError as error:
                    faults.append((number, str(error)))
        yield Batch(texts, sorted(faults), batch.lines)
        first = batch.lines + 1


def _sheet(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    def lines() -> Iterator[str]:
        for batch in _blocks(file, span, reading):
            # A quoted cell may span lines, so a line cannot be left out by itself.
            for line, cause in batch.faults:
                raise InputError(f"{span.path}, line {line}: {cause}")
            yield from io.StringIO(batch.texts[0], newline=None)

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    heading, batch, size = reading.field.strip().casefold(), Batch([], [], 0), 0
    for line, cells in sheets.rows(lines(), [heading], span.path):
        if cells is None or heading not in cells:
            batch.faults.append((line, "its cells do not fit the headings; quote a text that holds the separator"))
        else:
            batch.texts.append(cells[heading])
            size += len(cells[heading])
        size += 16
        if size >= textio.BLOCK:
            yield batch._replace(lines=line)
            batch, size = Batch([], [], 0), 0
    yield batch


def _parquet(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    arrow, done = require("pyarrow", "corpus"), 0
    try:
        table = require("pyarrow.parquet", "corpus").ParquetFile(file, buffer_size=textio.BLOCK, pre_buffer=False)
        column = _key(table.schema_arrow.names, reading.field)
        for group in range(span.start, table.num_row_groups if span.stop is None else span.stop):
            about = table.metadata.row_group(group)
            step = min(1024, 1 + textio.BLOCK * about.num_rows // (about.total_byte_size + 1))
            for rows in table.iter_batches(step, [group], [column], use_threads=False):
                values = rows.column(0).to_pylist()
                faults = [(n, _no_text(column, v)) for n, v in enumerate(values, done + 1) if not isinstance(v, str)]
                done += len(values)
                yield Batch([value for value in values if isinstance(value, str)], faults, done)
    except (ValueError, arrow.ArrowException) as error:
        raise InputError(f"cannot read {span.path} as Parquet: {error}") from error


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


def _blocks(file: IO[bytes], span: Span, reading: Reading) -> Iterator[Batch]:
    """Whole records as text: one string, or the stretches between the lines that are not in the encoding."""
    lines, offset = 0, span.start
    for block in _records(_chunks(file, span, reading), reading.cut(span.path), span.path):
        if not offset and block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(
                f"{span.path} is not utf-8 at byte offset 0, and looks like UTF-16; pass --encoding utf-16"
            )
        texts, faults = [], []
        try:
            texts.append(block.decode())
        except UnicodeDecodeError:
            good: list[str] = []
            position = offset
            for number, line in enumerate(io.BytesIO(block), lines + 1):
                try:
                    good.append(line.decode())
                except UnicodeDecodeError as error:
                    faults.append((number, textio.undecodable("utf-8", position + error.start)))
                    texts.append("".join(good))
                    good = []
                position += len(line)
            texts.append("".join(good))
        if not offset:
            texts[0] = texts[0].removeprefix("\ufeff")
        lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        offset += len(block)
        yield Batch(texts, faults, lines)


def _chunks(file: IO[bytes], span: Span, reading: Reading) -> Iterator[bytes]:
    if not reading.is_utf8:
        yield from textio.encoded(textio.decoded(file, reading.encoding, span.path), "utf-8")
    elif span.stop is None:
        yield from iter(lambda: file.read(textio.BLOCK), b"")
    else:
        file.seek(span.start)
        yield from (file.read(min(textio.BLOCK, span.stop - at)) for at in range(span.start, span.stop, textio.BLOCK))


def _records(chunks: Iterable[bytes], cut: re.Pattern[bytes], path: str) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        held += chunk
        if whole := cut.match(held):
            yield held[: whole.end()]
            held = held[whole.end() :]
        if len(held) > MAX_RECORD_BYTES:
            raise InputError(
                f"{path} has a line or paragraph past the limit of {MAX_RECORD_BYTES:,} bytes,"
                f" starting {held[:30]!r}; break it with line feeds"
            )
    if held:
        yield held
