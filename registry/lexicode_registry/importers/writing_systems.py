"""Under which language the writing systems of a FieldWorks or WeSay project are filed.

A project names them in BCP 47, with private subtags of its own: `seh`, `seh-fonipa`, `qaa-x-kal`, `gsl-Qaaa-x-orth`.
"""

import re
from collections import Counter
from collections.abc import Iterable

from lexicode.words.problems import Problem
from lexicode.words.tags import canonical_tag
from lexicode_registry.importers.resource import LeftOut, Resource

_AUDIO = re.compile(r"(?i)-(Zxxx|audio)\b")
_PHONETIC = re.compile(r"(?i)-(fonipa|fonxsamp|ipa|etic|emic)\b")
_UNLISTED = re.compile(r"(?i)(q[a-t][a-z]|mis)\b")
_PRIVATE_SUBTAGS = re.compile(r"(?i)-(Qa[ab][a-z]|Q[M-Z]|X[A-J])\b")


class WritingSystems:
    def __init__(self, uses: Counter[str], resource: Resource, as_they_are: bool) -> None:
        self._resource, self._as_they_are = resource, as_they_are
        self._asked = (resource.language or "").casefold()

        def standing(name: str) -> tuple[bool, bool, bool, int]:
            return name.casefold() != self._asked, bool(_AUDIO.search(name)), bool(_PHONETIC.search(name)), -uses[name]

        self._places = {name: place for place, name in enumerate(sorted(uses, key=standing))}
        self._first = next(iter(self._places), "")
        self._languages: dict[str, str] = {}

    def in_order(self, names: Iterable[str]) -> list[str]:
        """The one that --language names comes first, then orthographies by how many entries have them."""
        return sorted(names, key=lambda name: self._places.get(name, len(self._places)))

    def files_under(self, name: str, language: str) -> bool:
        try:
            return canonical_tag(self.language(name)) == canonical_tag(language)
        except (LeftOut, Problem):
            return False

    def language(self, name: str) -> str:
        if name not in self._languages:
            self._languages[name] = self._language(name)
        return self._languages[name]

    def _language(self, name: str) -> str:
        if self._as_they_are:
            return self._resource.chosen(name)
        if _AUDIO.search(name):
            raise LeftOut("a recording")
        # A lexicon that has no orthography yet is taken in its transcription.
        if _PHONETIC.search(name) and name != self._first:
            raise LeftOut("a phonetic transcription")
        tag = _language_of(name)
        if self._first.casefold() == self._asked:
            return self._resource.chosen(tag) if tag != _language_of(self._first) else tag
        if self._asked and _UNLISTED.match(name) and tag == _language_of(self._first):
            # The project has no code for its language, and the user has.
            return self._resource.sole_language()
        return self._resource.chosen(tag)


def _language_of(name: str) -> str:
    """Private subtags tell orthographies apart, but the first of them names a language that has no code."""
    public, _, private = name.replace("_", "-").partition("-x-")
    own = f"-x-{private.partition('-')[0]}" if private and _UNLISTED.match(public) else ""
    return canonical_tag(_PRIVATE_SUBTAGS.sub("", public) + own)
