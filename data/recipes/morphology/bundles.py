"""The cells that one spelling fills, written as few bundles as say exactly that."""

from collections.abc import Iterable
from functools import cache

from lexicode.words import features

OPEN_CLASSES = ("N", "ADJ", "V")
_CATEGORIES = {feature.tag: feature.category for feature in features.INVENTORY}
PARTS_OF_SPEECH = frozenset(tag for tag, name in _CATEGORIES.items() if name == "part of speech")
# Cells that differ in one of these alone are joined, in this order.
_JOINED = ("case", "person", "gender", "animacy", "definiteness", "number", "mood", "tense")
# Of the cells that one spelling fills, that with the least of these features is the likeliest.
_MARKED = {"VOC": 4, "IMP": 2, "SBJV": 2, "2": 2, "1": 1, "PL": 0.6, "DU": 4, "ACC": 0.7, "GEN": 0.5, "DAT": 1.2}
_MARKED |= {"INS": 1, "ESS": 0.9, "LOC": 0.9, "ABL": 1, "NEUT": 0.5, "FEM": 0.2, "NEG": 2, "PASS": 0.3, "PRT": 0.3}
_MARKED |= {"V.PTCP": -0.3}


@cache
def category(tag: str) -> str:
    return _CATEGORIES.get(tag.partition("/")[0].partition("+")[0], "")


@cache
def markedness(bundle: str) -> float:
    return sum(min(_MARKED.get(tag, 0.05) for tag in choice.split("/")) for choice in bundle.split(";"))


@cache
def part_of(bundle: str) -> str:
    """The part of speech that a bundle starts with, if any."""
    first = bundle.partition(";")[0]
    return first if first in PARTS_OF_SPEECH else ""


@cache
def cells_of(bundle: str) -> tuple[str, ...]:
    return tuple(features.cells(bundle))


def joined(cells: Iterable[str]) -> tuple[str, ...]:
    """`N;NOM;PL` and `N;ACC;PL` become `N;NOM/ACC;PL`. Each bundle keeps the place of its first cell."""
    return _joined(tuple(dict.fromkeys(cells)))


@cache
def _joined(cells: tuple[str, ...]) -> tuple[str, ...]:
    bundles = [cell.split(";") for cell in dict.fromkeys(cell for each in cells for cell in cells_of(each))]
    for name in _JOINED if len(bundles) > 1 else ():
        choices: dict[tuple[tuple[str, ...], bool], list[str]] = {}
        for tags in bundles:
            own = [tag for tag in tags if category(tag) == name]
            own = own if len(own) == 1 else []
            choices.setdefault((tuple(tag for tag in tags if tag not in own), bool(own)), []).extend(own)
        bundles = [[*rest, "/".join(sorted(own))] if own else [*rest] for (rest, _), own in choices.items()]
    return tuple(features.inflection(";".join(tags)) for tags in bundles)
