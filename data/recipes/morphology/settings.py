"""The `[morphology]` table of a language's declaration, and the language's own tables."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path

from data.recipes.morphology.sources import RESTRICTED_LISTS
from data.recipes.recipe import Dataset, Declaration, Input
from lexicode.errors import InputError
from lexicode.words.problems import Problem

TABLES = Path(__file__).with_name("tables")


@dataclass(frozen=True)
class LanguageSettings:
    """docs/reference/morphology.md says what each key means."""

    declaration: Declaration
    datasets: Mapping[str, Dataset]
    lexicons: dict[str, str] = field(default_factory=dict)
    unimorph: list[str] = field(default_factory=list)
    mislabelled: list[str] = field(default_factory=list)
    lemma_list: str = ""
    examples: str = ""
    wiktionary: str = ""
    wordnet: str = ""
    tagged: str = ""
    pronunciations: str = ""
    cased: str = ""
    derivations: str = ""
    tables: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    induce: bool = False
    sound_forms: int = 3
    generate: bool = False
    compounds: list[str] = field(default_factory=list)
    capitalized_nouns: bool = False
    capitalized_twins: bool = True
    participles: str = "past"
    defined_only: bool = False
    forms_first: bool = False
    variants: dict[str, str] = field(default_factory=dict)
    twins: list[str] = field(default_factory=list)
    lemmas: int = 8_000
    forms: int = 30_000

    @classmethod
    def of(cls, declaration: Declaration, datasets: Mapping[str, Dataset]) -> "LanguageSettings":
        table, where = declaration.morphology or {}, f"[morphology] of {declaration.tag}"
        known = [each.name for each in fields(cls)[2:]]
        for key in table.keys() - known:
            raise InputError(f"{where} has no key {key!r}; use one of {', '.join(known)}")
        if table.get("participles", "past") not in ("all", "past", "bare", "none"):
            raise InputError(f"{where} has participles = {table['participles']!r}; use all, past, bare or none")
        if table.get("lemma_list") in RESTRICTED_LISTS:
            raise InputError(f"{where} has a lemma_list that may hold GPL or non-commercial data; leave it out")
        return cls(declaration, datasets, **table)

    @property
    def tag(self) -> str:
        return self.declaration.tag

    def given(self, source: str, name: str) -> Input:
        if source not in self.datasets:
            raise InputError(f"[morphology] of {self.tag} needs the source {source}; add it to sources.toml")
        return Input(self.datasets[source], name)

    def respelled(self, text: str) -> str:
        for wrong, right in self.declaration.respell.items():
            text = text.replace(wrong, right)
        return text

    def paths(self, kind: str = "*") -> list[Path]:
        """The language's tables of one kind. It has none where it needs none."""
        return [path for name in self.tables or [self.tag] for path in sorted(TABLES.glob(f"{name}.{kind}"))]

    def texts(self, kind: str) -> Iterator[tuple[Path, str]]:
        return ((path, re.sub(r"(?m)^#.*\n?", "", path.read_text("utf-8-sig"))) for path in self.paths(kind))

    def rows(self, kind: str) -> Iterator[tuple[Path, str, str]]:
        """The two columns of each row. An indented line continues the one before it."""
        for path, text in self.texts(f"{kind}.tsv"):
            for row in filter(None, re.split(r"\n(?=\S)", text.strip())):
                first, _, rest = row.partition("\t")
                yield path, first.strip(), rest


@contextmanager
def blaming(path: Path, entry: str) -> Iterator[None]:
    """Turn a fault in a table into a message that says where it is."""
    try:
        yield
    except (ValueError, re.error, Problem) as error:
        raise InputError(f"{path}, at {entry[:40]!r}: {error}") from error
