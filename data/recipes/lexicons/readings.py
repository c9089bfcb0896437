"""What a lexicon says of a spelling, and what a language's recipe is made of."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from data.recipes.frequencies import fold
from lexicode.formats.records import Source

PERSONS = ("1;SG", "2;SG", "3;SG", "1;PL", "2;PL", "3;PL")


class Reading(NamedTuple):
    """`text` is a form of `lemma`. A reading with no inflection is the headword or another spelling of it."""

    lemma: str
    inflection: str
    text: str
    source: Source
    weight: float = 1.0  # against the spelling's other readings
    vouched: bool = True  # a lexicon lists the lemma


# Takes a folded spelling. The readings of one lemma come with the likeliest cell first.
Analyser = Callable[[str], Sequence[Reading]]


class Grammar(NamedTuple):
    analyse: Analyser
    # A lemma's forms in the given cells, for a language whose frequency list stops too early to attest them.
    paradigm: Callable[[str, Container[str]], Iterable[Reading]] = lambda lemma, cells: ()


def _typographic(reading: Reading) -> list[str]:
    return [reading.text.replace("'", "’")] if "'" in reading.text else []


class Lexicon(NamedTuple):
    tag: str
    letters: str  # the inside of a character class
    grammar: Callable[[], Grammar]
    lemmas: int  # most lemmas
    forms: int  # most attested spellings besides theirs
    generated: int = 0  # most forms that only a paradigm gives
    detailed: int = 300  # this many lemmas get every cell of a spelling; the others, the likeliest
    respell: Callable[[Reading], list[str]] = _typographic  # variants that the frequency list does not tell apart


def listed(tag: str, readings: Iterable[Reading]) -> Analyser:
    """An analyser that knows just these readings."""
    index = defaultdict(list)
    for reading in readings:
        index[fold(tag, reading.text)].append(reading)
    return lambda folded: index.get(folded, ())


def table(name: str) -> Iterator[list[str]]:
    """The rows of a table in `tables`. A language has no table where it needs none."""
    path = Path(__file__).with_name("tables") / f"{name}.tsv"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return (line.split("\t") for line in lines if line and not line.startswith("#"))
