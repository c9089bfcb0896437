"""CSV and TSV as spreadsheets save them: any of three separators, a title above the headings, empty rows."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from lexicode.errors import InputError

HEADING_LINES = 20


class Heading(NamedTuple):
    line: int
    separator: str
    names: list[str]
    padded: bool  # with a space after each separator


def _find_heading(lines: list[str], wanted: Sequence[str]) -> Heading | None:
    """The first row that has one of the `wanted` headings. If that is all it has, it may be a title above them."""
    alone = None
    for number, line in enumerate(lines[:HEADING_LINES], 1):
        found = []
        for separator in ",;\t":
            cells = next(csv.reader([line[:10_000].splitlines()[0] if line else ""], delimiter=separator), [])
            names = [cell.strip().casefold() for cell in cells]
            if any(name in wanted for name in names):
                padded = {cell[:1] for cell in cells[1:]} == {" "}
                found.append(Heading(number, separator, names, padded))
        if widest := max(found, key=_width, default=None):
            if _width(widest) > 1:
                return widest
            alone = alone or widest
    return alone


def _width(heading: Heading) -> int:
    return sum(map(bool, heading.names))


def rows(lines: Iterable[str], wanted: Sequence[str], name: str) -> Iterator[tuple[int, dict[str, str] | None]]:
    """Each row's first line, and its cells by lower-case heading: None if they do not fit the headings."""
    lines = iter(lines)
    first = list(islice(lines, HEADING_LINES))
    heading = _find_heading(first, wanted)
    if heading is None:
        raise InputError(
            f"{name} has no column headed {wanted[0]!r} in its first {HEADING_LINES} lines; add or name it"
        )
    body = chain(first[heading.line :], lines)
    reader = csv.reader(body, delimiter=heading.separator, skipinitialspace=heading.padded, strict=True)
    line, width = heading.line + 1, len(heading.names)
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, None if any(cells[width:]) else dict(zip(heading.names, cells, strict=False))
            line = heading.line + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}; check the row's quotation marks") from error
