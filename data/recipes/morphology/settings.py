"""The `[morphology]` table of a language's declaration, and the language's own tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from lexicode.errors import InputError

TABLES = Path(__file__).with_name("tables")


@dataclass(frozen=True)
class Settings:
    """docs/reference/morphology.md says what each key means."""

    lemma_list: str = ""
    unimorph: list[str] = field(default_factory=list)
    examples: str = ""
    wiktionary: str = ""
    wordnet: str = ""
    cased: str = ""
    tagged: str = ""
    witness: str = ""
    derivations: str = ""
    compounds: list[str] = field(default_factory=list)
    capitalized_nouns: bool = False
    participles: str = "past"
    defined_only: bool = False
    capitalized_twins: bool = True
    variants: dict[str, str] = field(default_factory=dict)
    mislabelled: list[str] = field(default_factory=list)
    lemmas: int = 8_000
    forms: int = 30_000

    @classmethod
    def of(cls, tag: str, table: Mapping[str, Any]) -> "Settings":
        known = [each.name for each in fields(cls)]
        for key in table.keys() - known:
            raise InputError(f"[morphology] of {tag} has no key {key!r}; use one of {', '.join(known)}")
        if table.get("participles", "past") not in ("all", "past", "bare"):
            raise InputError(f"[morphology] of {tag} has participles = {table['participles']!r}; use all, past or bare")
        return cls(**table)


def table(tag: str, name: str) -> Iterator[list[str]]:
    """The rows of `tables/TAG.NAME.tsv`. A language has no table where it needs none."""
    path = TABLES / f"{tag}.{name}.tsv"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return (line.split("\t") for line in lines if line and not line.startswith("#"))
