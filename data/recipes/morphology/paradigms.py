"""Reads a language's paradigms, `tables/TAG.paradigms.toml`.

An `endings` table maps features to the spellings of an ending, the usual one first. A paradigm removes `strip` from
its headword, and each of its `stems` adds some letters and then takes the named sets of endings, under the features
that precede their names. `fronted` stems also change the root's vowels, as `[fronting]` says. `-` is no letters.
"""

import tomllib
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import regex

from data.recipes.morphology.settings import TABLES
from lexicode.formats.records import ParadigmRule
from lexicode.words.features import inflection


class Ending(NamedTuple):
    inflection: str
    append: str
    group: tuple[str, str]  # its stem and its set
    fronted: bool
    usual: bool  # the first spelling of its cell


class Paradigm(NamedTuple):
    name: str
    strip: str
    endings: list[Ending]
    pattern: regex.Pattern[str]  # what a headword must look like
    witnesses: list[str]  # a word with one of these endings suggests a lemma
    support: int  # how many attested forms show a lemma
    unless: str  # a root that is attested with this ending belongs to another paradigm
    irregular: bool  # `strip` may be the whole headword


def _letters(text: str) -> str:
    return "" if text == "-" else text


class Grammar:
    def __init__(self, table: dict[str, Any]) -> None:
        self._table = table
        self.paradigms = [self._paradigm(name, entry) for name, entry in table["paradigms"].items()]
        self._fronting: dict[str, str] = table.get("fronting", {})
        self._vowels = [regex.compile(pattern) for pattern in table.get("back_vowels", ())]

    @classmethod
    def of(cls, tag: str) -> "Grammar | None":
        path = TABLES / f"{tag}.paradigms.toml"
        return cls(tomllib.loads(path.read_text("utf-8"))) if path.exists() else None

    def fronted(self, root: str) -> list[str]:
        return [pattern.sub(lambda vowel: self._fronting[vowel[0]], root) for pattern in self._vowels]

    def _endings(self, stems: dict[str, str], *, fronted: bool) -> Iterator[Ending]:
        for stem, takes in stems.items():
            features, *sets = takes.split()
            for name in sets:
                for cell, spellings in self._table["endings"][name].items():
                    for place, ending in enumerate(spellings.split()):
                        append = _letters(stem) + _letters(ending)
                        yield Ending(inflection(f"{features};{cell}"), append, (stem, name), fronted, not place)

    def _paradigm(self, name: str, entry: dict[str, Any]) -> Paradigm:
        strip = entry.get("strip", "")
        return Paradigm(
            name,
            strip,
            [*self._endings(entry["stems"], fronted=False), *self._endings(entry.get("fronted", {}), fronted=True)],
            regex.compile(entry.get("pattern", "")),
            entry.get("witnesses", "").split() or [strip],
            entry.get("support", 2),
            entry.get("unless", ""),
            entry.get("irregular", False),
        )

    def rules(self, published: list[ParadigmRule], source: str) -> list[ParadigmRule]:
        """The published rules, and the others that change only an ending, which are those that a registry can apply."""
        rules = {(rule.paradigm, rule.inflection, rule.append): rule for rule in published}
        variants = Counter((rule.paradigm, rule.inflection) for rule in published)
        for name, strip, endings, *_ in self.paradigms:
            for cell, append, _, fronted, _ in endings:
                if not fronted and (name, cell, append) not in rules:
                    rules[name, cell, append] = ParadigmRule(name, cell, variants[name, cell], strip, append, source)
                    variants[name, cell] += 1
        return list(rules.values())
