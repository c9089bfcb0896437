"""The listed spellings that a query may be another way to type, by the rules that the dictionary reads with."""

import re
import unicodedata
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from lexicode.formats.records import Respelling
from lexicode.words.variants import Variants
from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.catalogue.spelling import composed

_RULES = f"""SELECT string_agg(tag || coalesce(rules, ''), E'\\n' ORDER BY tag) FROM languages l
    LEFT JOIN (SELECT language, string_agg(E'\\t' || listed || E'\\t' || typed, '' ORDER BY listed, typed) AS rules
               FROM respellings r WHERE {holds("r")} GROUP BY 1) r ON r.language = tag WHERE {holds("l")}"""
_MOST_A_LANGUAGE = 16


class _Rules(NamedTuple):
    languages: set[str]
    dropped: dict[int, None]
    alike: dict[str, list[str]]  # the other texts of each text's group
    pattern: re.Pattern[str]


def respelled(snapshot: Snapshot, query: str) -> dict[str, set[str]]:
    """Each with the languages in which it is the same word: `كتاب` for `كِتَاب`, in Arabic and its neighbours."""
    found: dict[str, set[str]] = defaultdict(set)
    ((listed,),) = snapshot.rows(_RULES, prepare=True)
    for rules in _compiled(listed or ""):
        bare = _folded(query).translate(rules.dropped)
        spellings = [""]
        for number, part in (parts := list(enumerate(rules.pattern.split(bare)))):
            choices = [part, *rules.alike[part]] if number % 2 else [part]
            spellings = [start + choice for choice in choices for start in spellings][:_MOST_A_LANGUAGE]
        # A text in a language's second alphabet differs in every letter.
        spellings.append("".join(rules.alike[part][0] if number % 2 else part for number, part in parts))
        for spelling in spellings:
            found[composed(spelling)] |= rules.languages
    return {spelling: tags for spelling, tags in found.items() if spelling not in ("", composed(query.lower()))}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFD", text.lower())


@lru_cache(maxsize=4)
def _compiled(listed: str) -> list[_Rules]:
    """Languages that have the same rules share them."""
    shared: dict[str, _Rules] = {}
    for tag, *texts in (line.split("\t") for line in listed.split("\n") if line):
        given = [Respelling("", one, other, "") for one, other in zip(texts[::2], texts[1::2], strict=False)]
        variants = Variants.of(tag, given, _folded)
        groups: dict[str, list[str]] = {}
        for text, plainest in variants.replaced.items():
            groups.setdefault(plainest, [plainest]).append(text)
        alike = {text: [other for other in group if other != text] for group in groups.values() for text in group}
        pattern = re.compile(f"({'|'.join(map(re.escape, sorted(alike, key=len, reverse=True))) or '(?!)'})")
        rules = _Rules(set(), dict.fromkeys(map(ord, variants.dropped)), alike, pattern)
        shared.setdefault(repr(variants), rules).languages.add(tag)
    return list(shared.values())
