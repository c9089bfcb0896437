"""What is to be built: a folder with recipe.toml, sources.toml, and a declaration of each language."""

import hashlib
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import regex

from data.recipes.pinned import Folder, Package, Repository
from lexicode.errors import InputError
from lexicode.formats import bundle
from lexicode.formats.records import Language, Source
from lexicode.formats.release import Release
from lexicode.words.problems import Problem
from lexicode.words.tags import canonical_tag

_SCRIPT = regex.compile(r"[A-Z][a-z]{3}")
_RIGHT_TO_LEFT = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}

Record = TypeVar("Record")


@dataclass(frozen=True)
class Dataset:
    """An entry of sources.toml: files of one format under one licence, usually a file for each language."""

    source: Source
    origin: Package | Repository | Folder | None  # None if the format's own library brings the data
    format: str = ""  # none for a source that is only cited, such as a rule
    path: str = "{}"  # `{}` stands for what a declaration calls the language's file
    weight: float = 1.0  # of its frequencies among the language's other lists
    cased: bool = True  # whether it shows true letter case
    vouches: bool = True  # false for a lexicon that is only to link words to concepts
    cognates: bool = False  # true for a dictionary of a neighbouring language, which only suggests senses


class Input(NamedTuple):
    dataset: Dataset
    name: str

    def path(self) -> Path:
        origin = self.dataset.origin
        path = origin.path(self.dataset.path.replace("{}", self.name)) if origin else Path(self.name)
        if not path.is_file():
            raise InputError(f"the source {self.dataset.source.name} has no file {path}; correct {self.name!r}")
        return path

    def pin(self) -> object:
        """What changes when the file's content does."""
        if isinstance(self.dataset.origin, Folder):
            return hashlib.sha256(self.path().read_bytes()).hexdigest()
        return self.dataset.origin, self.dataset.path, self.name


@dataclass(frozen=True)
class Limits:
    """The `[words]` table of a declaration: how much of its lists a language takes."""

    most: int = 15_000  # of its sound words, the commonest first
    margin: float = 3.0  # a word that one list alone has must be this many times as common as that list's rarest
    vouched: bool = False  # take only what a lexicon has
    refuse: str = "(?!)"  # a pattern that no true spelling has
    headword: str = ""  # a pattern that a new lemma has, unless a lexicon lists it
    renew: bool = False  # take words from the lists although the language is published

    def __post_init__(self) -> None:
        for key, value in (("most", self.most), ("margin", self.margin)):
            if not isinstance(value, int if key == "most" else int | float) or value < 0:
                raise ValueError(f"{key} must be a number, 0 or more")
        for key, value in (("vouched", self.vouched), ("renew", self.renew)):
            if not isinstance(value, bool):
                raise ValueError(f"{key} must be true or false")
        for key, pattern in (("refuse", self.refuse), ("headword", self.headword)):
            try:
                regex.compile(pattern)
            except regex.error as error:
                raise ValueError(f"{key} is no pattern ({error})") from error


@dataclass(frozen=True)
class Declaration:
    """A file of languages/. docs/reference/recipes.md says what each key means."""

    tag: str
    name: str
    scripts: list[str]
    inputs: list[Input]
    words: Limits
    casing: str = "default"
    contact: list[str] = field(default_factory=lambda: ["en"])
    related: list[str] = field(default_factory=list)
    respell: dict[str, str] = field(default_factory=dict)
    morphology: dict[str, Any] | None = None
    amendments: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.scripts, list) or not self.scripts or not all(map(_SCRIPT.fullmatch, self.scripts)):
            raise ValueError('scripts must be a list of ISO 15924 codes, such as ["Latn"]')
        if self.casing not in ("default", "turkic"):
            raise ValueError("casing must be default or turkic")
        if (tag := canonical_tag(self.tag)) != self.tag:
            raise ValueError(f"the registry files this language as {tag}, so the file must be {tag}.toml")

    @property
    def language(self) -> Language:
        direction = "rtl" if _RIGHT_TO_LEFT.intersection(self.scripts) else "ltr"
        return Language(self.tag, self.name, " ".join(self.scripts), direction, self.casing)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} ({error}); correct it") from error


def _made(record: type[Record], where: object, *values: object, **keys: object) -> Record:
    try:
        return record(*values, **keys)
    except (TypeError, ValueError, Problem) as error:
        reason = str(error).partition("() ")[2].replace("keyword argument", "key").replace("positional argument", "key")
        raise InputError(f"{where}: {reason or error}; see docs/reference/recipes.md for the keys") from error


def _origin(keys: dict[str, Any], folder: Path, where: str) -> Package | Repository | Folder | None:
    if "repository" in keys:
        return _made(Repository, where, keys.pop("repository"), *filter(None, [keys.pop("commit", None)]))
    if "package" in keys:
        return _made(Package, where, *keys.pop("package"))
    return Folder(folder / keys.pop("folder")) if "folder" in keys else None


def _datasets(path: Path) -> dict[str, Dataset]:
    datasets = {}
    for name, keys in read_toml(path).items():
        where = f"{path}, [{name}]"
        credit = {"url": keys.get("repository", "")} | {key: keys.pop(key) for key in Source._fields if key in keys}
        source, origin = _made(Source, where, name, **credit), _origin(keys, path.parent, where)
        datasets[name] = _made(Dataset, where, source, origin, **keys)
    return datasets


def _declaration(path: Path, datasets: dict[str, Dataset]) -> Declaration:
    keys, inputs = read_toml(path), list[Input]()
    for dataset, names in keys.pop("sources", {}).items():
        if dataset not in datasets:
            raise InputError(f"{path} names the source {dataset}, which sources.toml lacks; add it there")
        inputs += (Input(datasets[dataset], name) for name in ([names] if isinstance(names, str) else names))
    limits = _made(Limits, f"{path}, [words]", **keys.pop("words", {}))
    return _made(Declaration, path, tag=path.stem, inputs=inputs, words=limits, **keys)


_bundled = cache(Release.bundled)


@dataclass(frozen=True)
class Recipe:
    folder: Path
    languages: dict[str, Declaration]  # in the order in which they are given ids
    datasets: dict[str, Dataset]
    version: str
    encoder: int
    base: str  # the published release that this one succeeds: a bundled version, or a folder

    @classmethod
    def read(cls, folder: Path) -> "Recipe":
        keys = read_toml(folder / "recipe.toml")
        datasets = _datasets(folder / "sources.toml")
        languages = {path.stem: _declaration(path, datasets) for path in folder.glob("languages/*.toml")}
        return _made(cls, folder / "recipe.toml", folder, dict(sorted(languages.items())), datasets, **keys)

    def history(self) -> list[Release]:
        """The published releases, oldest first. The last is the base."""
        versions = bundle.versions()
        if self.base not in versions:
            return [Release(self.folder / self.base)]
        return [_bundled(version) for version in versions[: versions.index(self.base) + 1]]

    def chosen(self, tags: Iterable[str]) -> list[Declaration]:
        """The declarations of these languages, or of all if none is named."""
        if unknown := sorted(set(tags) - set(self.languages)):
            raise InputError(f"{self.folder / 'languages' / unknown[0]}.toml is missing; declare the language there")
        return [declaration for tag, declaration in self.languages.items() if tag in tags or not tags]
