"""Bytes to text and back, a block at a time, with nothing changed and faults named by their byte offset."""

import codecs
from collections.abc import Iterable, Iterator
from typing import IO

from lexicode.errors import InputError

BLOCK = 1 << 20


def codec(encoding: str) -> codecs.CodecInfo:
    try:
        "".encode(encoding)
        return codecs.lookup(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"{encoding!r} is not a text encoding; try utf-8, utf-16 or cp1252") from error


def undecodable(encoding: str, offset: int) -> str:
    return f"not {encoding} at byte offset {offset}; name the file's encoding with --encoding"


def decoded(file: IO[bytes], encoding: str, name: str) -> Iterator[str]:
    decoder, consumed = codec(encoding).incrementaldecoder(), 0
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
