"""Bytes to text and back, a block at a time, with nothing changed and faults named by their byte offset."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import IO

from lexicode.errors import InputError

BLOCK = 1 << 20
MAX_LINE = 16 << 20

# Bytes that are not in the encoding become halves of surrogate pairs, which no decoder gives. So the fault is found
# in its own line, and the lines after it can still be read.
ESCAPING = "surrogateescape"
_ESCAPED = re.compile("[\udc80-\udcff]")
_CHECKED_CHARACTERS = 4096


def codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"{encoding!r} is not a text encoding; try utf-8, utf-16 or cp1252") from error


def undecodable(encoding: str, offset: int | None) -> str:
    where = "" if offset is None else f" at byte offset {offset}"
    return f"not {encoding}{where}; name the file's encoding with --encoding"


def check_opening(text: str, encoding: str, name: str) -> None:
    """Refuse a file whose start, decoded, shows that all of it would be misread."""
    start = text[:_CHECKED_CHARACTERS]
    if start.count("\0") > max(1, len(start) / 32) or start.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError(
            f"{name} is not {encoding.removesuffix('-sig')}, and looks like UTF-16; save it as UTF-8, "
            "or pass --encoding utf-16 (utf-16-le if it has no byte-order mark)"
        )
    mark = codecs.BOM_UTF8.decode(encoding, "ignore")
    if mark not in ("", "\ufeff") and start.startswith(mark):
        raise InputError(
            f"{name} starts with UTF-8's byte-order mark, so it is not {encoding}; "
            "read it without --encoding, or save all the files as UTF-8"
        )


def lines(file: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    """Each ends in a line feed, whatever the file has. Ask `line_fault` before using one."""
    text = io.TextIOWrapper(file, codec(encoding).name, ESCAPING)
    try:
        line = text.readline(MAX_LINE)
        check_opening(line, encoding, name)
        while line:
            yield line.removeprefix("\ufeff") if len(line) < MAX_LINE else line
            while len(line) == MAX_LINE and not line.endswith("\n"):
                line = text.readline(MAX_LINE)
            line = text.readline(MAX_LINE)
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding}; save the file as UTF-8, or pass --encoding") from error
    finally:
        # The file is the caller's to close.
        if not text.closed:
            text.detach()


def line_fault(line: str, encoding: str) -> str:
    """Why a line from `lines` cannot be read, and what to do; empty if it can."""
    if len(line) >= MAX_LINE:
        return f"the line is past the limit of {MAX_LINE:,} characters; split it"
    if not line.isascii() and _ESCAPED.search(line):
        return f"the line is not {encoding.removesuffix('-sig')}; save the file as UTF-8, or pass --encoding"
    return ""


def decoded(file: IO[bytes], encoding: str, name: str, errors: str = "strict") -> Iterator[str]:
    decoder, consumed = codec(encoding).incrementaldecoder(errors), 0
    while True:
        block = file.read(BLOCK)
        consumed += len(block)
        try:
            yield decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            raise InputError(
                f"{name} is {undecodable(encoding, consumed - len(error.object) + error.start)}"
            ) from error
        except UnicodeError as error:
            raise InputError(f"{name} is {undecodable(encoding, 0)}") from error
        if not block:
            return


def at_line_ends(blocks: Iterable[str]) -> Iterator[str]:
    """The same text, cut only where a run of line feeds ends: there the encoder keeps no state."""
    held: list[str] = []
    for block in blocks:
        if cut := block.rstrip("\n").rfind("\n") + 1:
            yield "".join([*held, block[:cut]])
            held.clear()
        held.append(block[cut:])
    if rest := "".join(held):
        yield rest


def encoded(texts: Iterable[str], encoding: str) -> Iterator[bytes]:
    encoder = codec(encoding).incrementalencoder()
    try:
        yield from map(encoder.encode, texts)
        yield encoder.encode("", final=True)
    except UnicodeEncodeError as error:
        character = ord(error.object[error.start])
        raise InputError(f"{encoding} cannot hold U+{character:04X}; use another --encoding, or --json") from error
