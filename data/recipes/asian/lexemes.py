"""A word with its forms and their frequencies, and the facts that state it. Frequencies are per billion words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from data.recipes.frequencies import band
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts


class Spelling(NamedTuple):
    inflection: str
    text: str
    frequency: float


@dataclass
class Lexeme:
    headword: str
    frequency: float  # of the headword's own spelling
    vouched: bool  # by a dictionary
    forms: list[Spelling] = field(default_factory=list)

    @property
    def total(self) -> float:
        return self.frequency + sum(form.frequency for form in self.forms if form.text != self.headword)


def commonest(lexemes: Iterable[Lexeme], limit: int) -> list[Lexeme]:
    return sorted(lexemes, key=lambda lexeme: (-lexeme.total, lexeme.headword))[:limit]


def units(language: str, lexemes: Iterable[Lexeme]) -> Iterator[facts.Unit]:
    for lexeme in lexemes:
        status = "active" if lexeme.vouched else "provisional"
        yield facts.Unit(facts.word(language, lexeme.headword), status, band(lexeme.frequency or 1))


def forms(language: str, lexemes: Iterable[Lexeme]) -> Iterator[facts.Form]:
    for lexeme in lexemes:
        key = facts.word(language, lexeme.headword)
        for form in sorted(lexeme.forms, key=lambda form: -form.frequency):
            yield facts.Form(key, form.inflection, form.text, band(form.frequency or 1))


def credited(
    language: str, lexemes: Iterable[Lexeme], dictionary: Source, word_list: Source
) -> Iterator[tuple[Source, Iterable[facts.Unit]]]:
    """Units in one run, so that ids follow frequency, each under the source that knows it."""
    yield word_list, []
    yield (
        dictionary,
        (u if u.status == "active" else u._replace(source=word_list.name) for u in units(language, lexemes)),
    )
