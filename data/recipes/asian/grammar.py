"""Reads the paradigm tables.

An `endings` table maps features to the spellings of an ending. A paradigm removes `strip` from its headword, and each
of its `stems` adds some letters and then takes the named sets of endings, under the features that precede their names.
`fronted` stems also change the root's vowels. A clitic follows a whole form, and `a>b` replaces a final `a`.
`-` stands for no letters.
"""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lexicode.formats.records import Source
from lexicode_registry.catalogue.facts import Rule
from lexicode_registry.catalogue.features import inflection

PARADIGMS = Source("lexicode-paradigms", "MIT", "model", "Paradigm tables written by a language model", "")
INFLECTED = Source(
    "lexicode-inflected", "CC-BY-SA-4.0", "rule", "Forms derived by applying model-written paradigms to word lists", ""
)


class Paradigm(NamedTuple):
    name: str
    strip: str
    rules: list[Rule]
    fronted: list[Rule]
    pattern: re.Pattern[str]  # what a headword must look like
    witnesses: list[str]  # a word with one of these endings suggests a lemma
    support: int  # how many attested forms vouch for a lemma
    irregular: bool  # `strip` may be the whole headword
    classes: list[str]  # a dictionary's names for the paradigm


def _letters(text: str) -> str:
    return "" if text == "-" else text


class Grammar:
    def __init__(self, language: str) -> None:
        self.language = language
        self.table: dict[str, Any] = tomllib.loads(
            (Path(__file__).with_name("paradigms") / f"{language}.toml").read_text("utf-8")
        )
        self.paradigms = [self._paradigm(name, entry) for name, entry in self.table.get("paradigms", {}).items()]
        self.clitics = [
            Rule(language, "clitics", feature, *spelling.rpartition(">")[::2])
            for feature, spellings in self.table.get("clitics", {}).items()
            for spelling in spellings.split()
        ]
        self.shares = {inflection(cell): share / 100 for cell, share in self.table.get("shares", {}).items()}

    def rules(self, name: str, strip: str, stems: dict[str, str]) -> list[Rule]:
        rules: list[Rule] = []
        for stem, takes in stems.items():
            features, *sets = takes.split()
            for endings in sets:
                for cell, spellings in self.table["endings"][endings].items():
                    bundle = inflection(f"{features};{cell}")
                    appends = (_letters(stem) + _letters(ending) for ending in spellings.split())
                    rules += (Rule(self.language, name, bundle, strip, append) for append in appends)
        return rules

    def _paradigm(self, name: str, entry: dict[str, Any]) -> Paradigm:
        strip = entry.get("strip", "")
        return Paradigm(
            name,
            strip,
            self.rules(name, strip, entry["stems"]),
            self.rules(name, strip, entry.get("fronted", {})),
            re.compile(entry.get("pattern", "")),
            entry.get("witnesses", "").split() or [strip],
            entry.get("support", 2),
            entry.get("irregular", False),
            entry.get("classes", "").split(),
        )

    def facts(self) -> Iterator[Rule]:
        """The rules that change only an ending, which are those that a registry can apply."""
        for paradigm in self.paradigms:
            yield from paradigm.rules
        yield from self.clitics
