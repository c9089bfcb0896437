"""All that a language's sources say of its spellings, in one encoding and on one scale, before anything is judged."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import NamedTuple

import regex

from data.recipes.recipe import Declaration, Input
from data.recipes.usage import BILLION, fold
from data.recipes.words import readers
from lexicode.errors import InputError
from lexicode_registry.catalogue.orthography import orthography

# What an English word of a glossary counts for at least, in uses per billion.
_RARE_ENGLISH = 5_000


class WordList(NamedTuple):
    rates: dict[str, float]  # by folded spelling, in uses per billion
    capitalized: dict[str, dict[str, float]]  # for a folded spelling, the rates of those of its spellings that differ
    floor: float  # the rate of its rarest words


class Headwords(NamedTuple):
    entries: dict[str, dict[str, bool]]  # by folded spelling: its spellings, and whether each is an entry of its own


class SourceEvidence(NamedTuple):
    """By the place of the input in the declaration. A glossary is both a list and a lexicon."""

    lists: dict[int, WordList]
    lexicons: dict[int, Headwords]


class _Cleaner:
    """Works on all of a source's spellings at once, a line each, which is ten times as fast as one at a time."""

    def __init__(self, declaration: Declaration) -> None:
        self._respell = {"’": "'", "‘": "'", **declaration.respell}
        self._orthography, self._turkic = orthography(declaration.tag), declaration.casing == "turkic"
        scripts = "".join(rf"\p{{scx={script}}}" for script in declaration.scripts)
        self._own = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]&&[{scripts}]]|[\p{{sc=Zinh}}\u02b0-\u02ff'·״\n-]")

    def __call__(self, written: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each spelling as it is filed and as it is folded. Both are empty for what is no word of the scripts."""
        text = unicodedata.normalize("NFC", "\n".join(written))
        for wrong, right in self._respell.items():
            text = text.replace(wrong, right)
        text = self._orthography.recoded(text)
        if foreign := "".join(character for character in set(text) if not self._own.match(character)):
            search = re.compile(f"[{re.escape(foreign)}]").search
            text = "\n".join(["" if search(line) else line for line in text.split("\n")])
        return zip(text.split("\n"), fold(text, self._turkic).split("\n"), strict=True)


def _word_list(counts: Iterable[tuple[str, float]], clean: _Cleaner) -> WordList:
    listed = [pair for pair in counts if pair[0][:1].isalpha() and pair[1] > 0]
    scale = BILLION / (sum(map(itemgetter(1), listed)) or 1)
    rates, capitalized = dict[str, float](), dict[str, dict[str, float]]()
    for (text, folded), (_, count) in zip(clean(map(itemgetter(0), listed)), listed, strict=False):
        rates[folded] = rates.get(folded, 0) + count * scale
        if text != folded:
            spellings = capitalized.setdefault(folded, {})
            spellings[text] = spellings.get(text, 0) + count * scale
    rates.pop("", None)
    return WordList(rates, capitalized, min(rates.values(), default=BILLION))


def _estimated(glossary: Input, english: Mapping[str, float]) -> readers.Counts:
    """A word is taken to be about as common as the English words that it translates."""
    translations = defaultdict[str, list[str]](list)
    for word, own in readers.translations(glossary):
        translations[word].append(own)
    for word, owns in translations.items():
        rate = max(english.get(word, 0), _RARE_ENGLISH)
        for parts in map(readers.WORD.findall, owns):
            yield from ((part, rate / len(owns) / len(parts)) for part in parts)


def _lexicon(entries: dict[str, bool], clean: _Cleaner) -> Headwords:
    found = dict[str, dict[str, bool]]()
    for (text, folded), is_entry in zip(clean(entries), entries.values(), strict=False):
        spellings = found.setdefault(folded, {})
        spellings[text] = is_entry or spellings.get(text, False)
    return Headwords(found)


def gather(declaration: Declaration, english: Mapping[str, float]) -> SourceEvidence:
    clean, evidence = _Cleaner(declaration), SourceEvidence({}, {})
    for place, given in enumerate(declaration.inputs):
        name = given.dataset.format
        if name in readers.LISTS or name == "glossary":
            counts = readers.LISTS[name](given) if name in readers.LISTS else _estimated(given, english)
            evidence.lists[place] = _word_list(counts, clean)
        elif name not in readers.LEXICONS and given.dataset.vouches:
            formats = ", ".join([*readers.LISTS, *readers.LEXICONS])
            raise InputError(f"the source {given.dataset.source.name} has the format {name!r}; use one of {formats}")
        if given.dataset.vouches and (read := readers.LEXICONS.get(name)):
            evidence.lexicons[place] = _lexicon(dict(sorted(read(given))), clean)
    return evidence
