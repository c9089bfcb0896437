"""Where a dictionary's parts are: in one file, or in the cache, where each is compiled when it is first needed.

A program's start-up runs through here, so what only compiling needs is imported late.
"""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from lexicode.dictionaries.volume import Volume
from lexicode.errors import FormatError, InputError
from lexicode.formats import dictionary as layout
from lexicode.formats.dictionary import ALPHABET, DictionaryFile, Part
from lexicode.formats.ids import PROJECT_PRIVATE
from lexicode.formats.lockfile import Lock, ReleasePin
from lexicode.formats.records import NO_LANGUAGE, Form, Language, Source, Unit
from lexicode.formats.table import Table
from lexicode.pins import cache, loading, releases
from lexicode.words.tags import SECOND_SCRIPTS, describe

# A script with no more languages than this needs no index to tell which of them have a word.
_FEW_LANGUAGES = 4


class Shelf(ABC):
    metadata: dict[str, Any]  # the release, its digest, and under `languages` each language's scripts

    def __init__(self) -> None:
        self._volumes: dict[str, Volume] = {}

    @abstractmethod
    def part(self, name: str) -> Part: ...

    @abstractmethod
    def damaged(self, cause: object) -> FormatError: ...

    @abstractmethod
    def notice(self) -> str: ...

    @cached_property
    def alphabet(self) -> Part:
        return self.part(ALPHABET)

    def volume(self, tag: str) -> Volume:
        if tag not in self._volumes:
            self._volumes[tag] = Volume(self.part(tag), self.alphabet)
        return self._volumes[tag]

    def languages_written_in(self, script: str) -> list[str]:
        """All of them, for signs that belong to no script."""
        held = self.metadata["languages"].items()
        return [tag for tag, own in held if script in (*own.split(), *SECOND_SCRIPTS.get(tag, ())) or not own]

    def bands(self, words: Sequence[str], script: str) -> dict[str, list[int]]:
        """For each language that may have some of the words: each word's band there, or -1."""
        return {tag: self._bands_in(tag, words) for tag in self.languages_written_in(script)}

    def headword_bands(self, words: Sequence[str], script: str) -> dict[str, list[int]]:
        """The same by headwords alone, where that spares much compiling; else nothing."""
        return {}

    def volumes(self, tags: Sequence[str]) -> list[Volume]:
        return [self.volume(tag) for tag in tags]

    def _bands_in(self, tag: str, words: Sequence[str]) -> list[int]:
        return [max((each.band for each in self.volume(tag).lookup(word, False)), default=-1) for word in words]

    def languages_with(self, unit_id: int) -> Iterable[str]:
        """Those that may have a unit."""
        return [*self.metadata["languages"], NO_LANGUAGE]


class FileShelf(Shelf):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.file = DictionaryFile(path)
        self.metadata = self.file.metadata

    def __reduce__(self) -> tuple[Any, ...]:
        return FileShelf, (self.file.path,)

    def part(self, name: str) -> Part:
        return self.file.parts[name]

    def damaged(self, cause: object) -> FormatError:
        return self.file.damaged(cause)

    def notice(self) -> str:
        return str(self.metadata["notice"])


class CacheShelf(Shelf):
    """A part is named by the members that it is made from, so releases share the languages in which they agree."""

    def __init__(self, pin: ReleasePin, lock: Lock | None) -> None:
        super().__init__()
        self._pin, self._lock, self._release = pin, lock, releases.open_release(pin)
        scripts = {each.tag: each.scripts for each in self._release.read(Language)}
        self._listed = [name.partition("/")[0] for name in self._release.members if name.endswith("/units.tsv")]
        self._listed = sorted(set(self._listed) - {NO_LANGUAGE})
        tags = sorted({*self._listed, *self._own} - {NO_LANGUAGE})
        languages = {tag: scripts[tag] if tag in scripts else _scripts_of(tag) for tag in tags}
        self.metadata = {"release": pin.version, "release_digest": pin.digest, "languages": languages}
        self._indexes: dict[str, Part] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return CacheShelf, (self._pin, self._lock)

    @cached_property
    def _own(self) -> dict[str, list[Unit]]:
        """A project's words have the ids that its table gives them."""
        own: dict[str, list[Unit]] = {}
        if self._lock and self._lock.extension:
            from lexicode.pins.building import open_extension

            bands = {(word.text, word.language): word.zipf for word in open_extension(self._lock.extension).words}
            table = Table(loading.locked(self._lock).path)
            forms = table["forms"][table["forms"]["unit"] >= PROJECT_PRIVATE.start]
            for unit_id, start, length, number in np.unique(forms[["unit", "text", "length", "language"]]).tolist():
                text, language = table.text(start, length), table.metadata["languages"][number]
                if (band := bands.pop((text, language), None)) is not None:
                    unit = Unit(unit_id, "phrase" if " " in text else "lemma", text, 1, "provisional", band, 0, "")
                    own.setdefault(language, []).append(unit)
        return own

    def part(self, name: str) -> Part:
        if name == ALPHABET:
            return self._cached(name, [], lambda: _compiler().alphabet(self._release))
        own = self._own.get(name, [])
        return self._cached(name, [name], lambda: _compiler().volume(self._release, name, self.alphabet, own), own)

    def _cached(self, name: str, tags: Sequence[str], compile_part: Callable[[], Part], own: object = ()) -> Part:
        folders = {"", *tags}
        members = {
            key: each["sha256"] for key, each in self._release.members.items() if key.rpartition("/")[0] in folders
        }
        path = cache.dictionary_path([name, members, own])
        if part := _opened(path):
            return part
        try:
            with cache.filling(path):
                if not (part := _opened(path)):
                    layout.write_dictionary(
                        path, {"part": (part := self._compiled(name, compile_part))}, {"name": name}
                    )
        except InputError:  # the cache is read-only or full, so this process keeps the part to itself
            return part or self._compiled(name, compile_part)
        return _opened(path) or part

    def _compiled(self, name: str, compile_part: Callable[[], Part]) -> Part:
        try:
            return compile_part()
        except (KeyError, IndexError, OverflowError, ValueError) as error:
            raise FormatError(
                f"the release {self._release.path} contradicts itself in {name} ({error!r}); report it to its registry"
            ) from error

    def _index(self, name: str, tags: Sequence[str], compile_part: Callable[[], Part]) -> Part:
        if name not in self._indexes:
            self._indexes[name] = self._cached(name, tags, compile_part)
        return self._indexes[name]

    def volumes(self, tags: Sequence[str]) -> list[Volume]:
        """A short word is listed in dozens of languages, so those that are new are compiled side by side."""
        if len(new := [tag for tag in tags if tag not in self._volumes]) > 1:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(_compiler().COMPILING_THREADS) as pool:
                list(pool.map(self.volume, new))
        return super().volumes(tags)

    def bands(self, words: Sequence[str], script: str) -> dict[str, list[int]]:
        found = self._indexed_bands(words, script, (Unit, Form))
        return super().bands(words, script) if found is None else found

    def headword_bands(self, words: Sequence[str], script: str) -> dict[str, list[int]]:
        return self._indexed_bands(words, script, (Unit,)) or {}

    def _indexed_bands(
        self, words: Sequence[str], script: str, tables: Sequence[type[Unit | Form]]
    ) -> dict[str, list[int]] | None:
        tags = self.languages_written_in(script)
        if len(listed := [tag for tag in tags if tag in self._listed]) <= _FEW_LANGUAGES:
            return None
        from lexicode.dictionaries import indexes

        def index(table: type[Unit | Form]) -> Part:
            compile_part = partial(indexes.spelling_index, self._release, table, listed, self.alphabet)
            return self._index(f"{script} {table.__name__}", listed, compile_part)

        found = indexes.bands([*map(index, tables)], words, self.alphabet)
        return found | {tag: self._bands_in(tag, words) for tag in tags if tag in self._own}

    def languages_with(self, unit_id: int) -> Iterable[str]:
        if unit_id in PROJECT_PRIVATE:
            return self._own
        from lexicode.dictionaries import indexes

        tags = [NO_LANGUAGE, *self._listed]
        runs = self._index("ids", tags, lambda: indexes.id_index(self._release, tags))["runs"][:-1]
        return [tags[runs["language"][bisect_right(runs["first"], unit_id) - 1]]] if len(runs) else []

    def damaged(self, cause: object) -> FormatError:
        return FormatError(f"a dictionary in the cache is damaged ({cause}); run `lexicode cache --clear`")

    def notice(self) -> str:
        from lexicode.formats.release import notice

        return notice(self._release.read(Source))


def _scripts_of(tag: str) -> str:
    with suppress(InputError):
        return describe(tag).scripts
    return ""


def _compiler() -> ModuleType:
    from lexicode.dictionaries import compiling

    return compiling


def _opened(path: Path) -> Part | None:
    with suppress(FormatError, InputError, KeyError):
        return DictionaryFile(path).parts["part"]
    return None
