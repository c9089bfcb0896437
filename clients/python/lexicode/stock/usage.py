"""How a language is written: its words as running text has them, each with its share of all words."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate
from unicodedata import normalize

import regex

from lexicode.formats.extension import Extension
from lexicode.formats.records import NO_LANGUAGE
from lexicode.formats.sections import FIRST
from lexicode.stock.origin import Spellings, share
from lexicode.words.casing import standard_casing
from lexicode.words.variants import UNSPACED_SCRIPTS

Uses = dict[str, float]

_EAST_ASIAN = {"Hani", "Hans", "Hant", "Hira", "Jpan", "Kana"}
_UNSPACED = UNSPACED_SCRIPTS | _EAST_ASIAN
_SENTENCE_ENDS = "。।۔።։။។།"
_COMMAS = "，、،፣၊"
# A word's uses after a space and after none (at the start of a line, after a quotation mark), and with a capital.
_UNSPACED_SHARE, _CAPITAL_SHARE = 0.03, 0.1
# Text that a model meets is not that of the word list, so rare words count for more than their frequency there.
_FLATTENING = 0.8
# All forms without a frequency together, and all pieces together, as a share of the words.
_UNCOUNTED_SHARE, _PIECES_SHARE = 0.02, 0.08
# Counts from a project's own text, against the release's.
_FITTED_SHARE = 0.8
# A word keeps at least this share of its uses, whatever the phrases that hold it claim.
_LEAST_ALONE = 0.1
# A letter that fewer of the counted words have is a dictionary's, as a macron is in Zulu, or a foreign word's.
_LEAST_LETTER, _LEAST_FOR_ALPHABET = 2e-5, 200


@dataclass(frozen=True)
class Usage:
    """`words` sum to 1, and `pieces` and `marks` are on that scale."""

    words: Uses
    pieces: Uses
    marks: Uses
    spaced: bool
    turkic: bool
    scripts: tuple[str, ...] = ()
    counted: int = 0  # how many of its spellings the release has a frequency for
    optional_marks: str = ""
    # Other code points for the same text, which a tokenizer without a normalizer meets as often: য় as one or as two.
    encodings: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, spellings: Spellings, extension: Extension, tag: str, most: int) -> "Usage":
        """Of the `most` commonest words, and as many pieces."""
        words, counted = _release_words(spellings, tag)
        if fitted := {word.text: share(word.zipf) for word in extension.words if word.zipf and word.language == tag}:
            words = mixed([(words, 1 - _FITTED_SHARE), (scaled(fitted), _FITTED_SHARE)])
        pieces = spellings.pieces(tag)
        if fitted:
            pieces |= {text: share(zipf) for text, zipf in extension.pieces.items() if zipf}
        alphabet = {*"".join(words).lower()}
        pieces = {
            text: n for text, n in pieces.items() if not words or alphabet >= {*filter(str.isalpha, text.lower())}
        }
        pieces = commonest(pieces, most)
        marks = {text: uses for text, uses in pieces.items() if not any(map(str.isalpha, text))}
        letters = scaled({text: pieces[text] for text in pieces if text not in marks}, _PIECES_SHARE if words else 1)
        about = spellings.languages.get(tag)
        spaced = tag == NO_LANGUAGE or not about or not about.scripts or about.scripts.split()[0] not in _UNSPACED
        rules = spellings.respellings(tag)
        return cls(
            scaled(commonest(words, most)),
            letters,
            marks,
            spaced,
            bool(about and about.casing == "turkic"),
            tuple(about.scripts.split()) if about else (),
            counted,
            "".join(rule.typed for rule in rules if rule.rule == "mark"),
            tuple((rule.listed, rule.typed) for rule in rules if normalize("NFC", rule.typed) == rule.listed),
        )

    def with_own_marks(self) -> "Usage":
        """Without the punctuation of other scripts, or of all scripts, which is no matter of this language."""
        classes = [rf"\p{{scx={script}}}" for script in self.scripts if script not in ("Hans", "Hant", "Jpan", "Latn")]
        classes += ["\uff01-\uff65"] * bool(_EAST_ASIAN.intersection(self.scripts))
        own = regex.compile(f"[{''.join(classes)}]") if classes else None
        return replace(self, marks={mark: uses for mark, uses in self.marks.items() if own and own.search(mark)})

    def written(self, power: float = _FLATTENING) -> Uses:
        uses: Uses = defaultdict(float)
        for word, count in scaled({word: count**power for word, count in self.words.items()}).items():
            for text, part in self.shapes(word, _UNSPACED_SHARE):
                uses[text] += count * part
        for piece, count in self.pieces.items():
            for text, part in self.shapes(piece, 0.6):
                uses[text] += count * part
        for mark, count in self.marks.items():
            uses[mark] += count
            if mark[0] in "([{\"'“‘«„–—-$£€&=+/…" and len(mark) < 3:
                uses[f" {mark}"] += count
        return uses

    @cached_property
    def in_text(self) -> Uses:
        """The spellings, as often as text has them."""
        return self.written(power=1)

    def shapes(self, word: str, unspaced: float) -> Iterator[tuple[str, float]]:
        """The ways in which text has a word, with their shares."""
        typed = reduce(lambda text, pair: text.replace(*pair), self.encodings, word)
        for spelling in dict.fromkeys([word, typed]):
            for text, part in self._placed(spelling, unspaced):
                yield text, part / (1 + (typed != word))

    def _placed(self, word: str, unspaced: float) -> Iterator[tuple[str, float]]:
        if not self.spaced:
            yield from ((word, 0.9), (f" {word}", 0.1))
            return
        capital = self.capital(word)
        cases = [(word, 1.0)] if capital == word else [(word, 1 - _CAPITAL_SHARE), (capital, _CAPITAL_SHARE)]
        for text, part in cases:
            yield f" {text}", part * (1 - unspaced)
            yield text, part * unspaced

    def sentence(self, chance: random.Random) -> str:
        """Made-up text: words drawn by their frequency, with some numbers, commas and a full stop."""
        texts, totals = self._draws
        words = chance.choices(texts, cum_weights=totals, k=chance.randint(8, 24))
        comma, stop = (max(marks, key=lambda mark: self.marks.get(mark, 0)) for marks in (_COMMAS, _SENTENCE_ENDS))
        # A language's own marks are preferred, if it uses them at all often.
        comma, stop = (own if self.marks.get(own, 0) > 0.003 else plain for own, plain in ((comma, ","), (stop, ".")))
        parts = [
            (str(int(10 ** chance.uniform(0, 3.3))) if chance.random() < 0.03 else word)
            + comma * (chance.random() < 0.05)
            for word in words[:-1]
        ]
        return self.capital((" " * self.spaced).join([*parts, words[-1] + stop]))

    @cached_property
    def _draws(self) -> tuple[list[str], list[float]]:
        uses = self.words or self.pieces
        return list(uses), list(accumulate(uses.values()))

    def capital(self, word: str) -> str:
        # Georgian has capitals, but starts no word with one.
        return word if word[0].title() == word[0] else standard_casing().in_case(word, FIRST, self.turkic)


def scaled(uses: Mapping[str, float], total: float = 1) -> Uses:
    factor = total / (sum(uses.values()) or 1)
    return {text: count * factor for text, count in uses.items()}


def mixed(parts: list[tuple[Uses, float]]) -> Uses:
    total: Uses = defaultdict(float)
    for uses, weight in parts:
        for text, count in uses.items():
            total[text] += count * weight
    return total


def commonest(uses: Uses, most: int) -> Uses:
    if len(uses) <= most:
        return uses
    return {text: uses[text] for text in heapq.nlargest(most, uses, key=uses.__getitem__)}


def apart_from_phrases(uses: Mapping[str, float]) -> Uses:
    """A word's frequency includes its uses in phrases, which would be counted twice."""
    inside: Uses = defaultdict(float)
    for text, count in uses.items():
        if " " in text:
            for word in text.split(" "):
                inside[word] += count
    return {text: max(count - inside.get(text, 0), count * _LEAST_ALONE) for text, count in uses.items()}


def _release_words(spellings: Spellings, tag: str) -> tuple[Uses, int]:
    """And how many of them have a frequency."""
    bands: dict[str, int] = {}
    unit_bands: Counter[int] = Counter()
    uncounted: dict[str, int] = {}
    for text, unit, _, _, zipf, _ in spellings.readings(tag):
        if not zipf:
            uncounted[text] = unit
        elif zipf > bands.get(text, 0):
            bands[text], unit_bands[unit] = zipf, max(zipf, unit_bands[unit])
    counted = scaled(apart_from_phrases({text: share(zipf) for text, zipf in bands.items()}))
    letters: Counter[str] = Counter()
    for text, uses in counted.items():
        letters.update(dict.fromkeys(text.lower(), uses))
    alphabet = {letter for letter, uses in letters.items() if uses >= _LEAST_LETTER or letter > "\u2e80"}
    few = len(counted) < _LEAST_FOR_ALPHABET
    usual = (text for text in uncounted if text and text not in bands and (few or alphabet >= {*text.lower()}))
    # A form that no corpus has shown is likelier if its lemma is common, and is rarer than any that was seen.
    guessed = {text: share(unit_bands[uncounted[text]]) ** 0.5 for text in usual}
    rarest = min(counted.values(), default=1)
    return counted | {text: min(uses, rarest) for text, uses in scaled(guessed, _UNCOUNTED_SHARE).items()}, len(counted)
