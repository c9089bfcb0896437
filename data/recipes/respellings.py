"""A language's rules of respellings.toml, and what follows from them: a variant spelling is no unit of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from data.recipes.recipe import Declaration, Recipe, read_toml
from lexicode.formats.records import Respelling, Source

SOURCE = Source("respellings", "MIT", "model", "Model-written rules for the other ways in which one word is typed.", "")


@cache
def _tables(path: Path) -> dict[str, Any]:
    return read_toml(path) if path.exists() else {}


def of(recipe: Recipe, declaration: Declaration) -> list[Respelling]:
    tables, tag = _tables(recipe.folder / "respellings.toml"), declaration.tag
    names = [name for script in declaration.scripts for name in tables.get("scripts", {}).get(script, ())]
    names += tables.get("languages", {}).get(tag, ())
    sets = (tables["sets"][name] for name in names if name not in tables.get("without", {}).get(tag, ()))
    pairs = ((each["rule"], listed, typed) for each in sets for listed, typed in each["pairs"])
    return sorted({Respelling(*pair, SOURCE.name) for pair in pairs})


class Typed:
    """The ways in which a listed spelling may be typed, as the encoder will find them."""

    def __init__(self, rules: Sequence[Respelling]) -> None:
        by_rule = defaultdict[str, dict[str, str]](dict)
        for rule, listed, typed, _ in rules:
            # No list has letters of another width, and those rules would apply to every word.
            if listed and rule != "width":
                by_rule[rule].setdefault(listed, typed)
        self._rules = [
            (re.compile("|".join(map(re.escape, sorted(pairs, key=len, reverse=True)))), pairs)
            for pairs in by_rule.values()
        ]

    def __call__(self, listed: str) -> Iterator[str]:
        for pattern, pairs in self._rules:
            if pattern.search(listed):
                yield pattern.sub(lambda found: pairs[found[0]], listed)  # noqa: B023
