"""What a dictionary answers with."""

from typing import NamedTuple


class Reading(NamedTuple):
    """One thing that a spelling may be."""

    unit_id: int | None  # None for a compound that the release does not list
    lemma: str
    inflection: str | None  # UniMorph tags, as in N;NOM/ACC;PL, or None where they are not known
    language: str
    guessed: bool  # by the dictionary, or by the release
    band: int  # how common it is: ten times its Zipf value, or 0 if that is not known
    status: str | None  # of its unit: active or provisional
    parts: tuple[int, ...]  # the ids of an unlisted compound's parts


class Word(NamedTuple):
    """A word of a text, at `text[start:end]`, with its first reading. If it has none, `lemma` is None."""

    text: str
    start: int
    end: int
    unit_id: int | None
    lemma: str | None
    inflection: str | None
    language: str | None
    guessed: bool


class WordForm(NamedTuple):
    text: str
    inflection: str | None
    band: int
    guessed: bool
    source: str


class Sense(NamedTuple):
    """A word's membership of a concept. The concept's other members are its translations."""

    concept_id: int
    guessed: bool
    source: str


class Entry(NamedTuple):
    """All that a release says of one unit."""

    id: int
    kind: str
    lemma: str
    language: str | None
    status: str
    homograph: int = 1
    band: int = 0
    source: str = ""
    forms: tuple[WordForm, ...] = ()
    senses: tuple[Sense, ...] = ()  # the main one first
    components: tuple[int, ...] = ()
    successors: tuple[int, ...] = ()  # of a deprecated unit: those that are not deprecated in their turn
    notes: tuple[tuple[str, str], ...] = ()  # glosses, and identifiers elsewhere, each as its name and its text

    @property
    def successor(self) -> int | None:
        return self.successors[0] if self.successors else None
