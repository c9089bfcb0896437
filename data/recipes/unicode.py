"""Character properties of one pinned Unicode version, and the controls."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from data.recipes.packages import UCD
from data.recipes.recipe import Batch, Recipe
from data.recipes.sources import LEXICODE, UNICODE
from lexicode.formats.ids import CHARACTERS, CONTROL_NAMES
from lexicode.formats.records import NO_LANGUAGE, Characters, Mapping
from lexicode_registry.catalogue import facts

# The package's own number is one ahead of the data that it holds.
VERSION = "16.0.0"


def _entries(name: str) -> list[dict[str, Any]]:
    (entries,) = json.loads(UCD.path(f"{name}.json").read_bytes()).values()
    return list(entries)


def _span(entry: dict[str, Any]) -> range:
    return range(int(entry["range"][0], 16), int(entry["range"][-1], 16) + 1)


def _property(name: str, field: str, default: str, only: str | None = None) -> list[str]:
    values = [default] * len(CHARACTERS)
    for entry in _entries(name):
        if only is None or entry["property"] == only:
            span = _span(entry)
            values[span.start : span.stop] = [entry[field]] * len(span)
    return values


def _characters() -> Iterator[Characters]:
    short = {e["longName"]: e["shortName"] for e in _entries("PropertyValueAliases") if e["property"] == "sc"}
    properties = zip(
        _property("extracted/DerivedGeneralCategory", "category", "Cn"),
        map(short.__getitem__, _property("Scripts", "script", "Unknown")),
        _property("auxiliary/GraphemeBreakProperty", "property", "Other"),
        _property("DerivedCoreProperties", "syllabicCategory", "None", only="InCB"),
        map(int, _property("extracted/DerivedCombiningClass", "combiningClass", "0")),
        strict=True,
    )
    first = 0
    for values, run in groupby(properties):
        count = sum(1 for _ in run)
        if values[0] != "Cn":
            yield Characters(first, first + count - 1, *values)
        first += count


def _mappings() -> Iterator[Mapping]:
    excluded = {
        character
        for entry in _entries("DerivedNormalizationProps")
        if entry["property"] == "Full_Composition_Exclusion"
        for character in _span(entry)
    }
    for entry in _entries("UnicodeData"):
        character, parts = int(entry["codepoint"], 16), entry.get("characterDecompositionMapping", "<none>")
        base, mark = ("0", "0") if parts.startswith("<") or character in excluded else parts.split()
        mapped = [int(value, 16) for value in (entry.get("lower", "0"), entry.get("upper", "0"), base, mark)]
        if any(mapped):
            yield Mapping(character, *mapped)


def _build() -> Iterator[Batch]:
    yield UNICODE, [*_characters(), *_mappings()]
    yield LEXICODE, [facts.Unit(facts.Key("control", NO_LANGUAGE, name)) for name in CONTROL_NAMES]


RECIPE = Recipe("unicode", _build)
