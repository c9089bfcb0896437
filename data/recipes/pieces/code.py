"""Program text: its words, its operators and punctuation, and the words that punctuation usually joins."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import regex

from data.recipes.counts import BILLION
from data.recipes.frequencies import band, frequencies
from data.recipes.packages import Package
from data.recipes.pieces.texts import DJANGO
from data.recipes.pieces.vocabulary import Word, learn
from lexicode.formats.records import CODE, Source
from lexicode_registry.catalogue import facts

PROGRAMS = (
    (DJANGO, "*.py"),
    (Package("pypi", "twisted", "24.11.0"), "*.py"),
    (Package("pypi", "pip", "24.3.1"), "*.py"),
    (Package("pypi", "tornado", "6.4.2"), "*.py"),
    (Package("pypi", "sympy", "1.13.3"), "*.py"),
    (Package("pypi", "docutils", "0.21.2"), "*.py"),
    (Package("npm", "typescript", "5.6.3"), "_tsc.js tsc.js lib.es5.d.ts"),
    (Package("npm", "eslint", "9.15.0"), "*.js"),
    (Package("npm", "node-addon-api", "8.3.0"), "*.h"),
    (Package("sdist", "pythonnet", "3.0.5"), "*.cs"),
)
SOURCE = Source(
    "lexicode-code",
    "MIT",
    "rule",
    "Counts of words and punctuation in " + ", ".join(package.name for package, _ in PROGRAMS),
    "",
)
CHARACTERS_EACH = 1_500_000
# A word that fewer programs use belongs to one of them, not to programming.
PROGRAMS_AGREEING = 3
RAREST_WORD, RAREST_JOIN, RAREST_PUNCTUATION = 6_000, 10_000, 4_000
# English words this common have a row of their own.
ENGLISH = 5_000

_CHUNK = regex.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[!-/:-@\[-`{-~]+\n*")
_RUN = regex.compile(r"[!-/:-~]+\n*")
_WORD = regex.compile("[a-z]+")


@cache
def _texts() -> list[str]:
    """An even sample of each program's files."""
    texts = []
    for package, patterns in PROGRAMS:
        paths = sorted(path for pattern in patterns.split() for path in package.path().rglob(pattern))
        step = sum(min(path.stat().st_size, CHARACTERS_EACH) for path in paths) // CHARACTERS_EACH or 1
        texts.append("".join(path.read_text("utf-8", "replace")[:CHARACTERS_EACH] for path in paths[::step]))
    return texts


@cache
def _runs() -> list[dict[tuple[str, ...], float]]:
    """For each program, the chunks of each run between blanks and digits, and its frequency."""
    programs = []
    for text in _texts():
        counts = Counter(tuple(_CHUNK.findall(run)) for run in _RUN.findall(text))
        size = sum(count * sum(chunk.isalpha() for chunk in run) for run, count in counts.items())
        programs.append({run: count * BILLION / size for run, count in counts.items()})
    return programs


@cache
def _chunk_rates() -> dict[str, list[float]]:
    rates: dict[str, list[float]] = {}
    for number, program in enumerate(_runs()):
        for run, rate in program.items():
            for chunk in run:
                rates.setdefault(chunk.lower(), [0] * len(PROGRAMS))[number] += rate
    return rates


def _agreed(rates: list[float], programs: int) -> float:
    """The mean, with no program allowed to stand far above the others."""
    ceiling = 4 * sorted(rates)[-programs]
    return statistics.fmean(min(rate, ceiling) for rate in rates)


def word_counts() -> dict[str, float]:
    """A word peculiar to one program counts as a rare word, of which there are many."""
    rates = _chunk_rates().items()
    return {word: max(_agreed(rate, 2), min(2_000, statistics.fmean(rate))) for word, rate in rates if word.isalpha()}


def _joinable() -> set[str]:
    """A word with the marks on either side or both, if several programs use it.

    A word that mostly starts a camelCase name is not joined to the mark before it: `.isOpen` is `.` `is` `Open`.
    """
    rates: dict[str, list[float]] = defaultdict(lambda: [0] * len(PROGRAMS))
    for number, program in enumerate(_runs()):
        for run, rate in program.items():
            for before, word, after in zip(("", *run), run, (*run[1:], ""), strict=False):
                if word.isalpha():
                    left, right = (mark * (not mark.isalpha()) for mark in (before, after))
                    for join in {left + word, word + right, left + word + right} - {word}:
                        camel = after.isalpha() and join.endswith(word)
                        rates[join.lower()][number] += -rate / 2 if camel else rate
    return {join for join, used in rates.items() if _agreed(used, PROGRAMS_AGREEING) >= RAREST_JOIN}


def _joins() -> Iterator[facts.Piece]:
    """Learned over whole chunks, because a join never cuts a word or a run of marks."""
    joinable = _joinable()
    runs = [
        Word([chunk.lower() for chunk in run], CODE, rate / len(PROGRAMS))
        for program in _runs()
        for run, rate in program.items()
        if len(run) > 1
    ]
    for piece, uses in learn(runs, {CODE: 1}, RAREST_JOIN, allowed=joinable.__contains__).uses.items():
        if piece in joinable:
            yield facts.Piece(CODE, facts.group(piece), band(uses[CODE]))


def _punctuation() -> Iterator[facts.Piece]:
    """Runs of marks, and for the rarer runs, the parts that they share."""
    runs = [
        Word(chunk, CODE, rate, rate - _agreed(rates, 2))
        for chunk, rates in _chunk_rates().items()
        if not chunk.isalpha() and (rate := statistics.fmean(rates))
    ]
    for piece, uses in learn(runs, {CODE: 1}, RAREST_PUNCTUATION).uses.items():
        yield facts.Piece(CODE, facts.group(piece), band(uses[CODE]))


def _blanks() -> Iterator[facts.Piece]:
    """The word after a run of spaces takes the last of them, and a line feed takes none."""
    text = "".join(_texts())
    scale = BILLION / len(_WORD.findall(text))
    counts = Counter(regex.findall(r" {2,}(?= )|\t{2,}|(?<!\p{P}\n*)\n{2,}", text))
    counts.update(" " * length for length in range(2, 65))
    counts.update("\t" * length for length in range(2, 9))
    for run, count in counts.most_common():
        if len(run) <= 64:
            yield facts.Piece(CODE, facts.group(run), band(max(count * scale, 2 * RAREST_WORD * (len(run) <= 40))))


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    english = frequencies("en")
    rates = {word: _agreed(rates, PROGRAMS_AGREEING) for word, rates in _chunk_rates().items() if word.isalpha()}
    words = [
        w
        for w in rates
        if len(w) > 1 and rates[w] >= max(RAREST_WORD, english.get(w, 0)) and english.get(w, 0) < ENGLISH
    ]
    words.sort(key=lambda word: -rates[word])
    yield SOURCE, (facts.Unit(facts.word(CODE, word), "provisional", band(rates[word])) for word in words)
    yield SOURCE, [*_blanks(), *_punctuation(), *_joins()]
