"""What a vocabulary is made from: a release's spellings, the weighted languages, and a project's extension."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from lexicode.compiler.languages import ONE, Languages
from lexicode.formats import bundle, lockfile
from lexicode.formats.extension import Extension
from lexicode.formats.ids import CHARACTERS
from lexicode.formats.lockfile import Lock
from lexicode.formats.profile import Profile
from lexicode.formats.records import BOUND, NO_LANGUAGE, Form, Language, Link, Piece, Respelling, Unit
from lexicode.formats.release import Release
from lexicode.pins import building, loading, releases
from lexicode.support.files import PathLike, checked_path
from lexicode.words.tags import find_language

ENGLISH = "en"
_WORD_KINDS = ("lemma", "phrase", "sentence")


class Origin(NamedTuple):
    release: Release
    profile: Profile
    extension: Extension
    lock: Lock | None
    weights: dict[str, float]  # by language, as a table of the profile has them: preferred first, `und` and `zxx` too


def open_origin(
    lock: PathLike | None,
    release: PathLike | None,
    languages: Sequence[str] | None,
    weights: Mapping[str, float] | None,
    size: int | None = None,
) -> Origin:
    """What is given overrides the lock. Without one, that is the nearest, and else the newest release is used."""
    lock = lock or lockfile.find_lock()
    held = None if lock is None else lockfile.read_lock(loading.resolve(checked_path(lock)))
    pin = held.release if held and release is None else releases.pin_release(release or bundle.LATEST)
    pinned = held.profile if held else Profile.for_encoder(pin.encoder)
    if languages is not None and weights is None:
        # The lock may weigh languages that are no longer among them.
        weights = {
            tag: weight for tag, weight in pinned.weights.items() if any(find_language(own, [tag]) for own in languages)
        }
    given = {"languages": languages, "weights": weights, "size": size}
    fields = pinned.as_dict() | {name: value for name, value in given.items() if value is not None}
    profile = Profile.of(**fields | ({"languages": None} if fields["languages"] == ["all"] else {}))
    extension = building.open_extension(held.extension) if held and held.extension else Extension()
    opened = releases.open_release(pin)
    table = Languages(opened, profile, extension)
    weighted = {tag: weight / ONE for tag, weight in zip(table.tags, table.weights, strict=True) if weight}
    return Origin(opened, profile, extension, held, weighted)


class ListedSpelling(NamedTuple):
    text: str
    unit: int
    inflection: str
    variant: int
    zipf: int
    rank: int


def share(zipf: float) -> float:
    """A frequency band as a share of all words."""
    return 10 ** (zipf / 10 - 9)


class Spellings:
    def __init__(self, release: Release) -> None:
        self._release = release
        self.languages = {language.tag: language for language in release.read(Language)}
        # A profile may have hundreds of languages, so only the last few are kept.
        self.readings = lru_cache(3)(lambda tag: list(self._readings(tag)))

    def _readings(self, tag: str) -> Iterator[ListedSpelling]:
        """Every headword and form that may stand in a text by itself, but for those of deprecated units."""
        if tag == NO_LANGUAGE:
            return
        units, kinds, texts, _, statuses, zipfs, ranks, _ = self._release.columns(Unit, tag)
        current = set()
        for unit, kind, text, status, zipf, rank in zip(units, kinds, texts, statuses, zipfs, ranks, strict=True):
            if kind in _WORD_KINDS and status != "deprecated":
                current.add(unit)
                yield ListedSpelling(text, unit, "", 0, zipf, rank)
        for unit, inflection, variant, text, zipf, rank, _ in zip(*self._release.columns(Form, tag), strict=True):
            if unit in current and inflection != BOUND:
                yield ListedSpelling(text, unit, inflection, variant, zipf, rank)

    def pieces(self, tag: str) -> dict[str, float]:
        """The groups and characters that spell the language's other words and its punctuation."""
        units, zipfs, _ = self._release.columns(Piece, tag)
        texts = (chr(unit) if unit in CHARACTERS else self.groups.get(unit) for unit in units)
        return {text: share(zipf) for text, zipf in zip(texts, zipfs, strict=True) if text and zipf}

    def respellings(self, tag: str) -> list[Respelling]:
        return self._release.read(Respelling, tag)

    def headword(self, unit: int, tags: Iterable[str]) -> str | None:
        if unit in CHARACTERS:
            return chr(unit)
        found = (reading.text for tag in tags for reading in self.readings(tag) if reading.unit == unit)
        return self.groups.get(unit) or next(found, None)

    def concepts(self, tag: str) -> dict[int, int]:
        """Each unit's first concept."""
        links = [link for link in self._release.read(Link, tag) if link.relation == "concept"]
        return {link.unit: link.target for link in sorted(links, key=lambda link: -link.position)}

    @cached_property
    def groups(self) -> dict[int, str]:
        units, kinds, texts, _, statuses, *_ = self._release.columns(Unit, NO_LANGUAGE)
        listed = zip(units, kinds, texts, statuses, strict=True)
        return {unit: text for unit, kind, text, status in listed if kind == "group" and status != "deprecated"}
