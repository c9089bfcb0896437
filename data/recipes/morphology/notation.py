"""The notation of the tables of paradigms and words. docs/reference/morphology.md describes it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from data.recipes.morphology.bundles import PARTS_OF_SPEECH, cells_of
from lexicode.words import features

_NO_LETTERS, _NO_FORM = "-", "!"
_MARKS = re.compile(r"[{}|=\s]")


class Item(NamedTuple):
    text: str
    features: str  # as they are written, in any order
    usual: bool = True  # the first of its alternatives


def split(text: str, separators: str = " \t\n") -> list[str]:
    """The parts between the separators that stand outside all braces."""
    parts, depth, start = [], 0, 0
    for mark in _MARKS.finditer(text):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if not depth and mark[0] in separators:
            parts.append(text[start : mark.start()])
            start = mark.end()
    if depth:
        raise ValueError(f"the braces of {text.strip()[:40]!r} do not match")
    return [part for part in (*parts, text[start:]) if part]


@cache
def cells(written: str, default: str = "") -> tuple[str, ...]:
    """The cells of an item, with the `default` features unless it names its own part of speech."""
    own = not PARTS_OF_SPEECH.isdisjoint(written.split(";"))
    return cells_of(features.inflection(written if own else f"{default};{written}"))


class Notation:
    """One language's grids and sets, by which its items are spelled out."""

    def __init__(self, respelled: Callable[[str], str]) -> None:
        self.respelled = respelled
        self._grids: dict[str, list[str]] = {}
        self._sets: dict[str, list[Item]] = {}

    def add_grid(self, name: str, body: str) -> None:
        self._grids[name] = [";".join(cell) for cell in product(*(axis.split() for axis in body.split("×")))]

    def add_set(self, name: str, body: str) -> None:
        self._sets[name] = self._set(body)

    def items(self, written: str) -> list[Item]:
        """All that one written item stands for."""
        return [Item(self.respelled(text.replace("_", " ")), tags, usual) for text, tags, usual in self._item(written)]

    def _set(self, body: str) -> list[Item]:
        return [item for written in split(body) for item in self._item(written)]

    def _item(self, written: str, given: str = "") -> Iterator[Item]:
        templates, *own = split(written, "=")
        for place, template in enumerate(split(templates, "|")):
            found = [Item("", ";".join([given, *own]), not place)]
            for slot in self._slots("" if template == _NO_LETTERS else template):
                found = [
                    Item(before.text + text, f"{before.features};{tags}", before.usual and usual)
                    for before in found
                    for text, tags, usual in slot
                ]
            yield from found

    def _slots(self, template: str) -> Iterator[list[Item]]:
        depth, start = 0, 0
        for place, sign in enumerate(template):
            if sign == "{" and (depth := depth + 1) == 1:
                yield [Item(template[start:place], "")]
                start = place + 1
            elif sign == "}" and (depth := depth - 1) == 0:
                yield self._braced(template[start:place])
                start = place + 1
        yield [Item(template[start:], "")]

    def _braced(self, inside: str) -> list[Item]:
        if inside in self._sets:
            return self._sets[inside]
        if not (grid := re.fullmatch(r"([\w-]+):(.*)", inside, re.DOTALL)):
            if re.fullmatch(r"[\w-]+", inside):
                raise ValueError(f"no earlier set is named {inside}")
            return self._set(inside)
        entries, names = split(grid[2]), self._grids.get(grid[1], [])
        if len(entries) != len(names):
            raise ValueError(f"{{{inside}}} has {len(entries)} entries, and its grid {len(names)} cells")
        filled = ((entry, name) for entry, name in zip(entries, names, strict=True) if entry != _NO_FORM)
        return [item for entry, name in filled for item in self._item(entry, name)]
