"""The formats of sources.toml."""

import html
import json
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, repeat
from pathlib import Path
from typing import Any

import regex

from data.recipes.recipe import Input
from data.recipes.words import dictionaries
from lexicode_registry.importers import frequencies
from lexicode_registry.importers.resource import Resource

# How far down a list is read.
DEEPEST = 150_000
WORD = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+(?:['’‘·״-][\p{L}\p{M}\u200c\u200d]+)*")

_TAG = re.compile(r"<head>.*?</head>|<[^>]*>", re.DOTALL)
_COUNTED = re.compile(r"(?m)^([^\s#][^\t\n]*)[\t ](\d+)\s*?$")
_SENSE = re.compile(r"(?m)^(\d{8})-([nvars])\t(?:[\w-]+:)?lemma\t\+?([^\t\n]+)")
_NO_WORDS = re.compile(r"[@#&]\S+|https?:\S+|\[\w+\]")
# Zipf's law, with Mandelbrot's allowance for the first few words.
_RANK_OFFSET = 2
_LONGEST_ACRONYM = 5

Counts = Iterator[tuple[str, float]]


def _lines(given: Input) -> Iterator[str]:
    return (line.rstrip() for line in given.path().read_text("utf-8-sig").split("\n") if line[:1] not in "#")


def _table(given: Input) -> Counts:
    """A word, a tab or a space, and a count. The large lists are this plain, and the importer is ten times as slow."""
    return ((word, float(count)) for word, count in _COUNTED.findall(given.path().read_text("utf-8")))


def _counts(given: Input) -> Counts:
    return frequencies.counts(Resource(given.path()))


def _ranked(given: Input) -> Counts:
    """Words, the commonest first. Lists for OCR repeat words in capitals, at ranks that mean nothing."""
    words = list(islice(_lines(given), DEEPEST))
    usual = {word.upper() for word in words if not word.isupper()}
    kept = (word for word in words if not word.isupper() or (word not in usual and len(word) <= _LONGEST_ACRONYM))
    return ((word, 1 / (rank + _RANK_OFFSET)) for rank, word in enumerate(kept, 1))


def _pairs(given: Input) -> Counts:
    """Pairs of words, the commonest first."""
    counts: dict[str, float] = {}
    for rank, line in enumerate(islice(_lines(given), DEEPEST), 1):
        for word in line.split():
            counts[word] = counts.get(word, 0) + (rank + _RANK_OFFSET) ** -0.7
    return iter(counts.items())


def _text(given: Input) -> Counts:
    """Running text, plain or in HTML. Headings in capitals show no letter case, and are left out."""
    lines = html.unescape(_TAG.sub("\n", "".join(Resource(given.path()).text()))).splitlines()
    return _counted(line for line in lines if not line.isupper())


def _counted(texts: Iterable[str]) -> Counts:
    return iter(Counter(word for text in texts for word in WORD.findall(text)).items())


def _posts(given: Input) -> Counts:
    """A post on each line, before any tab. Its mentions, tags and links are no words."""
    return _counted(_NO_WORDS.sub(" ", line.partition("\t")[0].lower()) for line in dict.fromkeys(_lines(given)))


def _transcripts(given: Input) -> Counts:
    """A sentence on each line, after a tab, with noises in square brackets."""
    return _counted(_NO_WORDS.sub(" ", line.partition("\t")[2]) for line in _lines(given))


def emoji_names(given: Input) -> dict[str, dict[str, list[str]]]:
    """CLDR's name (`tts`) and keywords (`default`) of each emoji."""
    return dict(json.loads(given.path().read_bytes())["annotations"].get("annotations", {}))


def _annotations(given: Input) -> Counts:
    texts = (text for entry in emoji_names(given).values() for texts in entry.values() for text in texts)
    return _counted(dict.fromkeys(texts))


def _wordfreq(given: Input) -> Counts:
    import wordfreq

    for centibels, words in enumerate(wordfreq.get_frequency_list(given.name)):
        # The lists are case-folded, which loses the final sigma.
        yield from zip(
            (f"{word[:-1]}ς" if word[-1] == "σ" else word for word in words), repeat(10 ** (-centibels / 100))
        )


class _CountsUnpickler(pickle.Unpickler):
    """Builds nothing but plain containers, whatever the file asks for."""

    def find_class(self, module: str, name: str) -> Any:
        allowed = {("builtins", "set"): set, ("nltk.probability", "FreqDist"): Counter}
        if (module, name) not in allowed:
            raise pickle.UnpicklingError(f"a word list has no use for {module}.{name}")
        return allowed[module, name]


def _sinling(given: Input) -> Counts:
    with given.path().open("rb") as file:
        counts: dict[str, float] = _CountsUnpickler(file).load()["dist"]
    return iter(counts.items())


# Formats that show how often words are used. Each gives spellings with numbers in proportion to their uses.
LISTS: dict[str, Callable[[Input], Counts]] = {
    "counts": _counts,
    "table": _table,
    "ranked": _ranked,
    "pairs": _pairs,
    "text": _text,
    "posts": _posts,
    "transcripts": _transcripts,
    "annotations": _annotations,
    "wordfreq": _wordfreq,
    "sinling": _sinling,
}

Entries = Iterator[tuple[str, bool]]


def _headwords(given: Input) -> Entries:
    """A word on each line, before any tab."""
    return ((line.partition("\t")[0].strip(), True) for line in _lines(given))


def senses(given: Input) -> Iterator[tuple[str, str]]:
    """A wordnet's words, each with a synset of WordNet 3.0."""
    return wordnet_senses(given.path())


def wordnet_senses(path: Path) -> Iterator[tuple[str, str]]:
    for offset, part, text in _SENSE.findall(path.read_text("utf-8-sig")):
        yield text.replace("_", " ").strip(), f"{offset}-{part.replace('s', 'a')}"


def _wordnet(given: Input) -> Entries:
    return ((text, True) for text, _ in senses(given))


def translations(given: Input) -> Iterator[tuple[str, str]]:
    """English words with their translations. Names, and what was left in English, are no words of the language."""
    for line in _lines(given):
        english, _, own = line.partition("\t")
        if english.islower() and english.strip() != own.strip().lower():
            yield english.strip(), own.strip().lower()


def _glossary(given: Input) -> Entries:
    return ((word, word == own) for _, own in translations(given) for word in WORD.findall(own))


def _dictionary(given: Input) -> Entries:
    return ((entry.headword, True) for entry in dictionaries.entries(given) if entry.senses)


# Formats that vouch for spellings. Each gives spellings, and whether they are entries or only occur in one.
LEXICONS: dict[str, Callable[[Input], Entries]] = {
    "headwords": _headwords,
    "omw": _wordnet,
    "glossary": _glossary,
    **dict.fromkeys(dictionaries.FORMATS, _dictionary),
}
