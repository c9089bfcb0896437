"""The tables of docs/figures/coverage.md and docs/reference/sources.md, counted from a release."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from data.recipes.junk import Verdict
from lexicode.formats.records import BOUND, CODE, NO_LANGUAGE, Form, Language, Link, Source, Unit
from lexicode.formats.release import Release
from lexicode.words.features import is_bundle

# A language counts as having inflected forms from this many on.
_INFLECTED = 1_000


class Holdings(NamedTuple):
    words: int  # lemmas and phrases that are not deprecated
    attested: int  # those of them that have a frequency, or a form that has one
    spellings: int  # distinct headwords and forms that have a frequency
    provisional: int
    forms: int
    with_features: int
    morphemes: int
    concepts: int


def _count(release: Release, tag: str) -> Holdings:
    units, forms, links = (release.arrays(table, tag) for table in (Unit, Form, Link))
    kinds, statuses, relations = (
        np.array(each.strings(), str) for each in (units["kind"], units["status"], links["relation"])
    )
    live = statuses != "deprecated"
    words = live & np.isin(kinds, ("lemma", "phrase"))
    used = (units["zipf"] > 0) | np.isin(units["id"], forms["unit"][forms["zipf"] > 0])
    cells = Counter(forms["inflection"].strings())
    return Holdings(
        int(words.sum()),
        int((words & used).sum()),
        len({*units["text"][words & (units["zipf"] > 0)].strings(), *forms["text"][forms["zipf"] > 0].strings()}),
        int((words & (statuses == "provisional")).sum()),
        cells.total() - cells[BOUND],
        sum(count for inflection, count in cells.items() if is_bundle(inflection)),
        int((live & (kinds == "morpheme")).sum()),
        len(np.unique(links["target"][relations == "concept"])),
    )


def count(release: Release) -> dict[str, Holdings]:
    return {tag: _count(release, tag) for tag in release.folders if tag not in (NO_LANGUAGE, CODE)}


_TOTALS: dict[str, Callable[[Holdings], int]] = {
    "languages with 10,000 words and their frequencies, counting forms": lambda each: each.spellings >= 10_000,
    "the same, counting only lemmas and phrases": lambda each: each.attested >= 10_000,
    "languages with 1,000 words": lambda each: each.words >= 1_000,
    "languages with inflected forms under their lemmas": lambda each: each.with_features >= _INFLECTED,
    "forms": lambda each: each.forms,
    "languages with morphemes": lambda each: each.morphemes > 0,
    "words": lambda each: each.words,
    "provisional words": lambda each: each.provisional,
    "languages with concepts": lambda each: each.concepts > 0,
}


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "---:") -> str:
    rule = ["---", *[align] * (len(header) - 1)]
    cells = ([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in (header, rule, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def totals(counts: Mapping[str, Mapping[str, Holdings]]) -> str:
    """`counts` is by version and language."""
    rows = ([name, *(sum(map(of, each.values())) for each in counts.values())] for name, of in _TOTALS.items())
    return _table(["", *counts], rows)


def languages(release: Release, counts: Mapping[str, Holdings], verdicts: Mapping[str, Verdict]) -> str:
    names = {language.tag: f"{language.name} `{language.tag}`" for language in release.read(Language)}
    junk = {tag: f"{found.junk} of {found.judged}" if found.judged else "" for tag, found in verdicts.items()}
    rows = sorted([names[tag], each.words, *each[3:], junk[tag]] for tag, each in counts.items())
    total = f"{sum(found.junk for found in verdicts.values()):,} of {sum(v.judged for v in verdicts.values()):,}"
    words, _, _, *sums, _ = map(sum, zip(*counts.values(), strict=True))
    header = ["language", "words", "provisional", "forms", "with features", "morphemes", "concepts", "junk"]
    return _table(header, [*rows, ["all", words, *sums, "", total]])


def sources(release: Release) -> str:
    rows = ((f"[{s.name}]({s.url})" if s.url else s.name, s.license, s.method, s.credit) for s in release.read(Source))
    return _table(["source", "licence", "method", "credit"], rows, "---")


def updated(page: str, tables: Mapping[str, str]) -> str:
    """The page with fresh tables between its `<!-- NAME -->` and `<!-- /NAME -->` marks."""
    marked = re.compile(rf"<!-- ({'|'.join(tables)}) -->.*?<!-- /\1 -->", re.DOTALL)
    return marked.sub(lambda found: f"<!-- {found[1]} -->\n{tables[found[1]]}\n<!-- /{found[1]} -->", page)
