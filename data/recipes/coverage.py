"""The tables of coverage and of sources in docs/reference/data.md, counted from a release."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from data.recipes.languages import LANGUAGES
from lexicode.formats.records import BOUND, NO_LANGUAGE, Form, Link, Source, Unit
from lexicode.formats.release import Release
from lexicode_registry.catalogue.features import is_bundle

_KINDS = {"lemma": "lemmas", "phrase": "phrases", "morpheme": "morphemes", "sentence": "sentences", "class": "classes"}
_COLUMNS = (*_KINDS.values(), "provisional", "forms", "with features", "concepts")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    rule = ["---", *[align] * (len(header) - 1)]
    cells = ([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in (header, rule, *rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _coverage(release: Release) -> str:
    kinds, spanned, counts = Counter[str](), Counter[int](), {}
    for tag in release.folders:
        _, unit_kinds, _, _, statuses, *_ = release.columns(Unit, tag)
        inflections = Counter(release.columns(Form, tag)[1])
        concepts = {link.target for link in release.read(Link, tag) if link.relation == "concept"}
        kinds.update(unit_kinds)
        spanned.update(concepts)
        counts[tag] = [
            *map(unit_kinds.count, _KINDS),
            statuses.count("provisional"),
            inflections.total() - inflections[BOUND],
            sum(count for inflection, count in inflections.items() if is_bundle(inflection)),
            len(concepts),
        ]
    names = {language.tag: f"{language.name} `{language.tag}`" for language in LANGUAGES}
    tags = [tag for tag in dict.fromkeys([*names, *counts]) if tag in counts and tag != NO_LANGUAGE]
    *totals, _ = map(sum, zip(*(counts[tag] for tag in tags), strict=True))
    rows = [*([names.get(tag, f"`{tag}`"), *counts[tag]] for tag in tags), ["all", *totals, len(spanned)]]
    return (
        f"{_table(['language', *_COLUMNS], rows, '---:')}\n\n"
        f"Release {release.version} has {kinds.total():,} units besides characters, {kinds['group']:,} of them groups. "
        f"{sum(count > 1 for count in spanned.values()):,} concepts link two or more languages."
    )


def _sources(release: Release) -> str:
    rows = ((f"[{s.name}]({s.url})" if s.url else s.name, s.license, s.method, s.credit) for s in release.read(Source))
    return _table(["source", "licence", "method", "credit"], rows, "---")


def updated(page: str, release: Release) -> str:
    """The page with fresh tables between its `<!-- NAME -->` and `<!-- /NAME -->` marks."""
    tables = {"coverage": _coverage(release), "sources": _sources(release)}
    marked = re.compile(rf"<!-- ({'|'.join(tables)}) -->.*?<!-- /\1 -->", re.DOTALL)
    return marked.sub(lambda found: f"<!-- {found[1]} -->\n{tables[found[1]]}\n<!-- /{found[1]} -->", page)
