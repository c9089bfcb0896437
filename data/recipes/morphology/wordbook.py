"""All that the sources and the rules say of one language's words, before any of it is chosen."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import regex

from data.recipes.morphology.bundles import part_of
from data.recipes.morphology.sources import GUESSES

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’\u200c\u200d·״-][\p{L}\p{M}]+)*")
_SYLLABARY = regex.compile(r"\p{Ethiopic}")
# The inflection of a form whose source gives only its lemma.
UNLABELLED = "?"
# The weight of a reading that comes first whatever the counts say.
CERTAIN = 1e9
# What is left of the weight of a headword that is taken for a form.
OVERRULED = 1e-4


def sounds(text: str) -> int:
    """Its length, in which a sign of a syllabary counts as two letters."""
    return len(text) * (2 if _SYLLABARY.match(text) else 1)


class Example(NamedTuple):
    """A form whose cell is known."""

    lemma: str
    text: str
    inflection: str
    weight: float = 1.0  # against other lemmas' readings of the spelling


@dataclass(slots=True, eq=False)
class Lemma:
    text: str
    source: str
    vouched: bool  # a lexicon lists it
    published: bool = False
    defined: bool = False  # a lexicon, a dictionary or a wordnet has it
    leading: bool = False  # it was published as the first reading of its spelling
    fitted: bool = False  # a paradigm explains what is listed of it
    fixed: bool = False  # the language's table of words has it
    inflected: bool = False  # its affixes show it to be another lemma's form
    votes: dict[str, float] = field(default_factory=dict)  # how often sources give it each part of speech
    parts: dict[str, float] = field(default_factory=dict)  # how likely each open class is
    senses: frozenset[str] = frozenset()  # its synsets in Wiktionary
    cells: dict[str, str] = field(default_factory=dict)  # those that the headword fills, with their sources
    first_part: str = ""  # the part of speech that the table of words puts first
    successor: "Lemma | None" = None
    # What the frequency lists lack is set aside unread: spellings with their inflections and sources, and a
    # lemma list's spellings, one a line.
    unattested: list[tuple[str, str, str]] = field(default_factory=list)
    listed: str = ""

    @property
    def heir(self) -> "Lemma":
        """The last of its successors, or itself."""
        return self.successor.heir if self.successor else self

    @property
    def is_described(self) -> bool:
        """Whether something is known of its part of speech, or the table of words has it."""
        return self.fixed or bool(self.votes)

    def vote(self, part: str, times: float = 1) -> None:
        self.votes[part] = self.votes.get(part, 0) + times

    def has_part(self, part: str) -> bool:
        return part in self.votes or (part == "N" and "PROPN" in self.votes)

    def add_cells(self, cells: Iterable[str], source: str, *, first: bool = False) -> None:
        """The first source to give a part of speech its cells has the say, unless a later one is put `first`."""
        new = dict.fromkeys(cells, source)
        if first and new:
            self.first_part = self.first_part or part_of(next(iter(new)))
        earlier, later = (new, self.cells) if first else (self.cells, new)
        stated = {part_of(cell) for cell in earlier if ";" in cell}
        merged = earlier | {
            cell: by for cell, by in later.items() if part_of(cell) not in stated and cell not in earlier
        }
        stated = {part_of(cell) for cell in merged if ";" in cell}
        self.cells = {cell: by for cell, by in merged.items() if cell not in stated}


@dataclass(slots=True, eq=False)
class DraftReading:
    """`text` is a form of `lemma`. With no inflection it is the headword, or another spelling of it."""

    lemma: Lemma
    inflection: str
    text: str
    source: str
    weight: float = 1.0  # against the spelling's other readings, before counts are heard
    published: bool = False
    place: int = 0  # in the table of words, if that puts it before all others
    share: float = 0.0  # of the spelling's uses, once it is ranked

    @property
    def is_guess(self) -> bool:
        return self.source == GUESSES

    @property
    def is_headword(self) -> bool:
        return not self.inflection and self.text == self.lemma.text


class Wordbook:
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
        self.spellings: dict[str, list[DraftReading]] = {}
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

    def lemma(self, text: str, source: str, *, vouched: bool = True) -> Lemma:
        """The lemma with this headword. A new one gets the reading of its own spelling."""
        lemma = self.lemmas.get(text)
        if lemma is None:
            lemma = self.lemmas[text] = Lemma(text, source, vouched)
            self.add(DraftReading(lemma, "", text, source))
        elif vouched and not lemma.vouched:
            lemma.vouched, lemma.source = True, source
        return lemma

    def add(self, reading: DraftReading, key: str = "") -> None:
        self.spellings.setdefault(key or self.key(reading.text), []).append(reading)

    def of(self, lemma: Lemma, key: str) -> list[DraftReading]:
        return [reading for reading in self.spellings.get(key, ()) if reading.lemma is lemma]

    def headword(self, lemma: Lemma) -> DraftReading:
        return next(reading for reading in self.of(lemma, self.key(lemma.text)) if reading.is_headword)

    def overrule(self, lemma: Lemma) -> None:
        """Take a headword for the form that it also is."""
        self.headword(lemma).weight *= 1 if lemma.inflected else OVERRULED
        lemma.inflected = True

    def relabel(self, key: str, reading: DraftReading, bundles: Sequence[str], source: str) -> None:
        """Give a form these bundles, in place of none or beside what it has."""
        self.spellings[key] += (replace(reading, inflection=bundle, source=source) for bundle in bundles)
        if reading.inflection == UNLABELLED:
            self.drop(key, reading)

    def forms_by_lemma(self) -> dict[Lemma, dict[str, list[DraftReading]]]:
        """The inflected readings of each lemma that has some, by their key."""
        forms: dict[Lemma, dict[str, list[DraftReading]]] = defaultdict(dict)
        for key, readings in self.spellings.items():
            for reading in readings:
                if reading.inflection:
                    forms[reading.lemma].setdefault(key, []).append(reading)
        return dict(forms)

    def as_form(self, lemma: Lemma, text: str, key: str, *, suppletive: bool = False) -> str:
        """A list's form in its headword's letter case. Nothing for what lists file under a lemma by mistake: no
        word, another word of the same phrase, or a name's form in lower case."""
        own = lemma.text.lower()
        if not (key.isalpha() or WORD.fullmatch(key)) or not (suppletive or own[0] in key[:7] or own[1:3] in key):
            return ""
        if lemma.text.islower():
            return text if text.islower() else self.fold(text)
        return text if text[0].isupper() == lemma.text[0].isupper() else ""

    def listed(self, lemma: Lemma) -> dict[str, str]:
        """By their keys, the forms that lists give a lemma and that no frequency list has."""
        forms = zip(self.keys(lemma.listed), lemma.listed.split("\n"), strict=True)
        return {key: own for key, text in forms if key not in self.rates and (own := self.as_form(lemma, text, key))}

    def readings(self) -> Iterator[DraftReading]:
        for readings in self.spellings.values():
            yield from readings

    def drop(self, key: str, reading: DraftReading) -> None:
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
