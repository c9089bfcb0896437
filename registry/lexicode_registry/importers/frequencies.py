"""A frequency list: a table with headings for words and their counts or ranks, or just those on each line.

Counts are shares of their sum, or of a last row that is their total. Rank r alone is a share of 0.1/r.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice, pairwise
from typing import NamedTuple

from lexicode.errors import InputError
from lexicode.inputs import sheets, workbooks
from lexicode.inputs.wordlists import CONVERTED_CELL, TOO_MANY_CELLS, is_comment, is_total, repeats
from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry, require_own_script
from lexicode_registry.importers.terms import meaning

NEEDS = "lines of a word and its count, or a table with the headings word and count"
# By Zipf's law, the word of rank r is this share of a text, divided by r.
TOP_SHARE = 0.1

_COUNT_HEADINGS = re.compile(
    r"(raw |abs |absolute |word )?(counts?|freq|frequency|occurrences|hits)( count)?|n|"
    r"(freq |frequency )?per million|[fiw]pm"
)
_RANK_HEADINGS = ("rank", "frequency rank", "freq rank")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' \u00a0\u202f])\d{3}(\1\d{3}){0,4}")
_DECIMAL = re.compile(r"\d{1,18}([.,]\d{1,18})?([eE][-+]?\d{1,2})?")
_LONGEST_LINE = 300
_MOST_NUMBERS = 3
_NOT_A_ROW = "the line is not a word and its count"


class _Listed(NamedTuple):
    line: int
    word: str = ""
    number: str = ""
    is_rank: bool = False
    fault: str = ""
    rule: str = ""  # by which it is left out


def read(resource: Resource) -> Iterator[facts.Statement]:
    language, values = resource.sole_language(), _Values(resource)
    rows, total, last, last_row = 0, 0.0, 0.0, _Listed(0)
    for row in _listed(resource):
        if value := values.of(row):
            rows, total, last, last_row = rows + 1, total + value, value, row
    # The total under a corpus's commonest words is more than their sum.
    summed = (rows > 3 and math.isclose(2 * last, total)) or (2 * last >= total and is_total([last_row.word]))
    if last_row.is_rank:
        resource.remark("the list gives ranks, which are made into frequencies by Zipf's law")
        summed, total = False, 1.0
    for row in _listed(resource):
        if summed and row == last_row:
            yield facts.Omission(row.line, "a total")
        else:
            yield entry(row.line, _frequency, row, values.of(row), last if summed else total, language)


def counts(resource: Resource) -> Iterator[tuple[str, float]]:
    """Each word as it is written, with its count, in one pass. Rows that are not that are passed over."""
    values = _Values(resource)
    return ((row.word, value) for row in _listed(resource) if row.word and (value := values.of(row)) is not None)


class _Values:
    def __init__(self, resource: Resource) -> None:
        self._resource = resource
        self._has_fractions: bool | None = None

    def of(self, row: _Listed) -> float | None:
        number = row.number
        if number.isascii() and number.isdigit() and len(number) < 20:
            value = float(number)
        elif _GROUPED.fullmatch(number) and not (_DECIMAL.fullmatch(number) and self._fractions()):
            value = float(re.sub(r"\D", "", number))
        elif _DECIMAL.fullmatch(number):
            value = float(number.replace(",", "."))
        else:
            return None
        return TOP_SHARE / max(1, value) if row.is_rank else value

    def _fractions(self) -> bool:
        """`12,345` is a count with its thousands marked, unless the list shows that it has fractions."""
        if self._has_fractions is None:
            numbers = (row.number for row in _listed(self._resource) if not row.number.isdigit())
            self._has_fractions = any(_DECIMAL.fullmatch(n) and not _GROUPED.fullmatch(n) for n in numbers)
        return self._has_fractions


def _frequency(row: _Listed, count: float | None, total: float, language: str) -> Iterator[facts.Fact]:
    if row.rule:
        raise LeftOut(row.rule)
    if row.fault or not row.word or count is None:
        raise Problem(MALFORMED, row.fault or _NOT_A_ROW)
    if "\n" in row.word or "\t" in row.word:
        raise Problem(MALFORMED, "the word's cell has several lines or columns; give each word a row")
    if not any(map(str.isalpha, row.word)):
        raise LeftOut("figures or punctuation")
    require_own_script(language, row.word)
    yield facts.Frequency(language, row.word, max(1, round(10 * math.log10(count * 1e9 / total))) if count else None)


class _Columns(NamedTuple):
    word: int
    number: int
    is_rank: bool


def _columns(cells: list[str]) -> _Columns | None:
    """Where the words and the counts are, if the row is their headings."""
    names = list(map(sheets.heading_name, cells))
    words = [place for place, name in enumerate(names) if name in ("token", "form", "type") or meaning(name) == "word"]
    counted = [place for place, name in enumerate(names) if _COUNT_HEADINGS.fullmatch(name)]
    ranked = [place for place, name in enumerate(names) if name in _RANK_HEADINGS]
    words.sort(key=lambda place: names[place] == "type")
    return _Columns(words[0], (counted or ranked)[0], not counted) if words and (counted or ranked) else None


def _listed(resource: Resource) -> Iterator[_Listed]:
    if resource.columns and not _columns(list(resource.columns)):
        raise InputError("--columns names no word and count; write it as in rank,word,count, with - for any other")
    is_table = bool(resource.columns) or resource.suffix in (*workbooks.SUFFIXES, *workbooks.UNREADABLE)
    for sheet in resource.sheets(lambda cells: not resource.columns and bool(_columns(cells))):
        if sheet.headings or is_table:
            yield from _table(sheet, resource)
        else:
            yield from _plain(resource)


def _table(sheet: sheets.Sheet, resource: Resource) -> Iterator[_Listed]:
    headings = sheet.headings.cells if sheet.headings else list(resource.columns)
    columns = _columns(headings)
    yield from (_Listed(row.line, rule="a title") for row in sheet.title)
    for line, cells, fault in sheet.rows:
        if columns is None:
            yield _Listed(line, rule="a sheet with no headings")
        elif fault:
            yield _Listed(line, fault=resource.unreadable(line, fault).message)
        elif len(cells) > len(headings) and any(cells[len(headings) :]):
            yield _Listed(line, fault=TOO_MANY_CELLS)
        elif cells[0] != "#" and is_comment(cells):
            yield _Listed(line, rule="a comment")
        elif len(cells) <= max(columns.word, columns.number):
            yield _Listed(line, fault=_NOT_A_ROW)
        elif cells[columns.word] == workbooks.CONVERTED:
            yield _Listed(line, fault=CONVERTED_CELL)
        elif not cells[columns.number].isdigit() and repeats(cells, headings):
            yield _Listed(line, rule="the headings again")
        else:
            yield _Listed(line, cells[columns.word], cells[columns.number], columns.is_rank)


@cache
def _layout(before: int, after: int) -> re.Pattern[str]:
    """A line with so many numbers before its word, and so many after it. A phrase starts and ends with no number."""
    numbers = [
        rf'"?(?P<n{place}>\d[\d.,\u00a0\u202f]{{0,24}}?(?:[eE][-+]?\d\d?)?)[%.]?"?' for place in range(before + after)
    ]
    word = r'"?(?P<word>[^\s]|(?![\d.,]+ )[^\s,;"|](?:[^\t,;"|]*?[^\s,;"|])?(?<! \d)(?<! \d\d)(?<! \d{3}))"?'
    parts = [*numbers[:before], word, *numbers[before:]]
    # One separator serves the whole line, so the comma of `the 1,000` is none.
    return re.compile(rf" *{parts[0]} *(?P<gap>[\t,;| ]) *{' *(?P=gap) *'.join(parts[1:])}[\t,; ]*")


def _plain(resource: Resource) -> Iterator[_Listed]:
    """Without headings, the numbers' columns are told apart by their values."""
    lines = ((n, line) for n, line in resource.lines() if line.strip("\t,; ") and line[:2] != "# ")
    lines = ((number, re.sub("  +", " ", line) if len(line) < _LONGEST_LINE else "") for number, line in lines)
    start = list(islice(lines, sheets.HEADING_LINES))
    shapes = [(before, count - before) for count in range(_MOST_NUMBERS, 0, -1) for before in range(count + 1)]
    fits = Counter({shape: sum(bool(_layout(*shape).fullmatch(line)) for _, line in start) for shape in shapes})
    before, after = fits.most_common(1)[0][0]
    layout = _layout(before, after)
    sample = [found for _, line in start if (found := layout.fullmatch(line))]
    groups = [f"n{place}" for place in range(before + after)]
    columns = {group: [found[group] for found in sample] for group in groups}
    group, is_rank = _number_column(columns, resource)
    for number, line in chain(start, lines):
        if found := layout.fullmatch(line):
            yield _Listed(number, found["word"], found[group], is_rank)
        elif _columns(line.split()):
            yield _Listed(number, rule="the headings")
        else:
            yield _Listed(number, fault=_NOT_A_ROW)


def _number_column(columns: dict[str, list[str]], resource: Resource) -> tuple[str, bool]:
    """The first column of counts, or else one of ranks. Ranks and row numbers rise from line to line."""
    rising = {}
    for group, numbers in columns.items():
        values = [int(number) for number in numbers if number.isdigit()]
        steps = [later - earlier for earlier, later in pairwise(values)]
        rises = min(steps) > 0 if steps else values == [1] and len(columns) > 1
        if len(values) < len(numbers) or not rises:
            return group, False
        rising[group] = values[0] <= 1, steps
    group, (from_one, steps) = next(iter(rising.items()))
    if len(columns) == 1 and not from_one:
        return group, False
    if len(columns) == 1 and len(steps) > 1 and set(steps) == {1}:
        return group, True
    raise InputError(
        f"it is not clear whether the numbers of {resource.path} are counts or ranks; "
        "put headings such as word and count, or word and rank, above them"
    )
