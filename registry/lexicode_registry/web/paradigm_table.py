"""Laying cells out as grammars do: a grid for each part of speech, a column for each number, a row for each case."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexicode.words.features import INVENTORY, is_bundle
from lexicode_registry.browse.cells import part_of_speech
from lexicode_registry.web.labels import in_words

_FEATURES = {feature.tag: feature for feature in INVENTORY}
# The first of these that gives from two to _MAX_COLUMNS columns is used. More would not fit a phone.
_COLUMNS = (("number", "definiteness"), ("number",))
_MAX_COLUMNS = 3
# These name a row. The other features head a section of rows.
_ROWS = ("case", "person", "gender")
# Sections with one of these come after the others.
_LATE = ("verb form", "possession", "argument", "language specific")

Tags = tuple[str, ...]


class CellRow(NamedTuple):
    label: str
    cells: list[str]  # an inflection for each column


class Section(NamedTuple):
    heading: str
    rows: list[CellRow]


class Grid(NamedTuple):
    caption: str
    columns: list[str]
    sections: list[Section]


def grids(inflections: Iterable[str], language: str, first: Sequence[str] = ()) -> list[Grid]:
    """Every inflection is a cell of one grid. A gap between them is the cell that its row and column would make.

    The parts of speech in `first` come first, in that order.
    """
    by_part: dict[str, list[str]] = defaultdict(list)
    plain: list[str] = []
    for inflection in sorted(set(inflections)):
        (by_part[part_of_speech(inflection)] if is_bundle(inflection) else plain).append(inflection)
    parts = sorted(
        by_part, key=lambda part: (not part, [*first, part].index(part), -len(by_part[part]), _order((part,)))
    )
    made = [grid for part in parts for grid in _of_part(part, by_part[part], language)]
    others = Section("", [CellRow(in_words(inflection), [inflection]) for inflection in plain])
    return [*made, Grid("Other spellings", [], [others])] if plain else made


def _of_part(part: str, bundles: Sequence[str], language: str) -> list[Grid]:
    """Cells that belong in no column, such as an infinitive, have a grid of their own."""
    features = {bundle: tuple(bundle.split(";")[bool(part) :]) for bundle in bundles}
    across, columns = _columns(features.values())
    fitting = {bundle: tags for bundle, tags in features.items() if _among(tags, across) or not across}
    rest = {bundle: tags for bundle, tags in features.items() if bundle not in fitting}
    name = f"{in_words(part)} forms" if part else "forms"
    labels = [_label(column, language) for column in columns if column]
    main = Grid(name.capitalize(), labels, _sections(part, fitting, across, columns, language))
    return [main, Grid(f"Other {name}", [], _sections(part, rest, (), [()], language))] if rest else [main]


def _sections(part: str, features: dict[str, Tags], across: Tags, columns: list[Tags], language: str) -> list[Section]:
    placed: dict[Tags, dict[Tags, dict[Tags, str]]] = defaultdict(lambda: defaultdict(dict))  # section, row, column
    for bundle, tags in features.items():
        column, row = _among(tags, across), _among(tags, _ROWS)
        placed[tuple(tag for tag in tags if tag not in column + row)][row][column] = bundle
    sections: list[Section] = []
    for heading in sorted(placed, key=lambda tags: (bool(_among(tags, _LATE)), _order(tags))):
        # A single row needs no heading, and joins those like it.
        alone = len(placed[heading]) == 1
        if not (alone and sections and not sections[-1].heading):
            sections.append(Section("" if alone else _label(heading, language), []))
        for row in sorted(placed[heading], key=lambda tags: (bool(_among(tags, ("case",))), _order(tags))):
            filled = placed[heading][row]
            cells = [filled.get(column) or _bundle(part, *heading, *row, *column) for column in columns]
            label = _label(heading + row if alone else row, language) or ("" if across else "some form")
            sections[-1].rows.append(CellRow(label, cells))
    return sections


def _label(tags: Tags, language: str) -> str:
    return in_words(_bundle(*tags), language) if tags else ""


def _columns(bundles: Iterable[Tags]) -> tuple[Tags, list[Tags]]:
    """The categories that go across, and the columns."""
    listed = list(bundles)
    for across in _COLUMNS:
        columns = {_among(tags, across) for tags in listed} - {()}
        if 2 <= len(columns) <= _MAX_COLUMNS:
            return across, sorted(columns, key=_order)
    return (), [()]


def _among(tags: Tags, categories: Tags) -> Tags:
    return tuple(tag for tag in tags if _first(tag) in _FEATURES and _FEATURES[_first(tag)].category in categories)


def _bundle(*tags: str) -> str:
    return ";".join(sorted(filter(None, tags), key=lambda tag: (_order((tag,)), tag)))


def _order(tags: Tags) -> list[tuple[bool, int, str]]:
    """A registry's own features come after the standard ones."""
    known = [_FEATURES.get(_first(tag)) for tag in tags]
    return [(not feature, feature.position if feature else 0, tag) for feature, tag in zip(known, tags, strict=True)]


def _first(tag: str) -> str:
    """Of `IN+ESS` and `ACC/DAT`, the feature that gives them their category."""
    return re.split(r"[/+]", tag)[0]
