"""All that the sources and the rules say of one language's words, before any of it is chosen."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from lexicode.words.features import INVENTORY

# The inflection of a form whose source gives only its lemma.
UNLABELLED = "?"
# The weight of a reading that comes first whatever the counts say.
CERTAIN = 1e9
OPEN_CLASSES = ("N", "ADJ", "V")
PARTS_OF_SPEECH = frozenset(feature.tag for feature in INVENTORY if feature.category == "part of speech")
# Of the cells that one spelling fills, that with the least of these features is the likeliest.
_MARKED = {"VOC": 4, "IMP": 2, "SBJV": 2, "2": 2, "1": 1, "PL": 0.6, "DU": 4, "ACC": 0.7, "GEN": 0.5, "DAT": 1.2}
_MARKED |= {"INS": 1, "ESS": 0.9, "LOC": 0.9, "ABL": 1, "NEUT": 0.5, "FEM": 0.2, "NEG": 2, "PASS": 0.3, "PRT": 0.3}
_MARKED |= {"V.PTCP": -0.3}


class Example(NamedTuple):
    """A form whose features are known."""

    lemma: str
    text: str
    inflection: str


@cache
def markedness(inflection: str) -> float:
    return sum(_MARKED.get(tag, 0.05) for tag in inflection.split(";"))


@cache
def part_of(inflection: str) -> str:
    """The part of speech that a bundle starts with, if any."""
    first = inflection.partition(";")[0]
    return first if first in PARTS_OF_SPEECH else ""


@dataclass(slots=True, eq=False)
class Lemma:
    text: str
    source: str
    vouched: bool  # a lexicon lists it
    published: bool = False
    defined: bool = False  # UniMorph, Wiktionary or a wordnet has it
    leading: bool = False  # it was published as the first reading of its spelling
    stand_in: bool = False  # it only gathers the forms of a participle
    fixed: bool = False  # the language's table of words has it
    votes: dict[str, float] = field(default_factory=dict)  # how often sources give it each part of speech
    parts: dict[str, float] = field(default_factory=dict)  # how likely each open class is
    senses: frozenset[str] = frozenset()  # its synsets in Wiktionary
    successor: "Lemma | None" = None
    # What the frequency lists lack is set aside unread: spellings with their inflections and sources, and a
    # lemma list's spellings, one a line.
    unattested: list[tuple[str, str, str]] = field(default_factory=list)
    listed: str = ""

    def vote(self, part: str, times: float = 1) -> None:
        self.votes[part] = self.votes.get(part, 0) + times


@dataclass(slots=True, eq=False)
class Reading:
    """`text` is a form of `lemma`. With no inflection it is the headword, or another spelling of it."""

    lemma: Lemma
    inflection: str
    text: str
    source: str
    weight: float = 1.0  # against the spelling's other readings, before counts are heard
    published: bool = False
    share: float = 0.0  # of the spelling's uses, once it is ranked

    @property
    def is_headword(self) -> bool:
        return not self.inflection and self.text == self.lemma.text


class Lexicon:
    """Readings by their key, which is what the frequency lists do not tell apart: letter case, `ß`, `’` and joiners."""

    def __init__(
        self,
        tag: str,
        rates: Mapping[str, float],
        casings: Mapping[str, Mapping[str, float]] | None = None,
        fold: Callable[[str], str] = str.lower,
    ) -> None:
        self.tag, self.fold = tag, fold
        self.lemmas: dict[str, Lemma] = {}
        self.spellings: dict[str, list[Reading]] = {}
        self.retired: list[Lemma] = []  # those with a successor
        # Uses per billion words, and the commonest way to write each key in lower case.
        self.rates: dict[str, float] = {}
        self.written: dict[str, str] = {}
        self.rates.update(zip(self.keys("\n".join(rates)), rates.values(), strict=False))
        for text in [text for text in rates if text not in self.rates]:
            self.written.setdefault(self.key(text), text)
        for key, text in list(self.written.items()):
            self.rates[key] = rates[text] + rates.get(key, 0)
            if rates.get(key, 0) > rates[text]:
                del self.written[key]
        self.casings: dict[str, Mapping[str, float]] = {self.key(text): each for text, each in (casings or {}).items()}

    def commonest(self, count: int) -> list[str]:
        return heapq.nlargest(count, self.rates, key=self.rates.__getitem__)

    def key(self, text: str) -> str:
        return self.fold(text).casefold().replace("’", "'").replace("\u200d", "")

    def keys(self, lines: str) -> list[str]:
        return self.key(lines).split("\n")

    def lemma(self, text: str, source: str, *, vouched: bool = True, weight: float = 1.0) -> Lemma:
        """The lemma with this headword. A new one gets the reading of its own spelling."""
        lemma = self.lemmas.get(text)
        if lemma is None:
            lemma = self.lemmas[text] = Lemma(text, source, vouched)
            self.add(Reading(lemma, "", text, source, weight))
        elif vouched and not lemma.vouched:
            lemma.vouched, lemma.source = True, source
        return lemma

    def add(self, reading: Reading, key: str = "") -> None:
        self.spellings.setdefault(key or self.key(reading.text), []).append(reading)

    def of(self, lemma: Lemma, key: str) -> list[Reading]:
        return [reading for reading in self.spellings.get(key, ()) if reading.lemma is lemma]

    def readings(self) -> Iterator[Reading]:
        for readings in self.spellings.values():
            yield from readings

    def drop(self, key: str, reading: Reading) -> None:
        self.spellings[key].remove(reading)
        if not self.spellings[key]:
            del self.spellings[key]

    def uses(self) -> dict[Lemma, float]:
        """The most that each lemma may be used: the sum over all its spellings, whatever else they can be."""
        uses: dict[Lemma, float] = defaultdict(float)
        for key, readings in self.spellings.items():
            last, rate = None, self.rates.get(key, 0)
            for reading in readings:
                if reading.lemma is not last:
                    uses[last := reading.lemma] += rate
        return uses

    def capitals(self, key: str) -> float:
        """The share of a spelling's uses that start with a capital."""
        return sum(share for text, share in self.casings.get(key, {}).items() if text[0].isupper())
