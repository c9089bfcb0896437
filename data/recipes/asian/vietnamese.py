"""Vietnamese: syllables from wordfreq, compounds from pyvi's dictionary, and both placements of the tone mark."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import regex

from data.recipes.asian import lexemes
from data.recipes.asian.lexemes import Lexeme, Spelling
from data.recipes.counts import word_counts
from data.recipes.packages import Package
from data.recipes.sources import WORDFREQ
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts

PYVI = Package("pypi", "pyvi", "0.1.1")
COMPOUND_COUNTS = Package("pypi", "genz-tokenize", "1.2.7")
DICTIONARY = Source("pyvi", "MIT", "lexicon", "pyvi's word list, by Viet-Trung Tran", "https://github.com/trungtv/pyvi")
COUNTS = Source(
    "genz-tokenize",
    "MIT",
    "corpus",
    "genz-tokenize's word counts, by Van Nghiem",
    "https://github.com/nghiemIUH/genz-tokenize",
)
WRITTEN = Source("vietnamese-words", "MIT", "model", "Model-written Vietnamese names and everyday words.", "")
# For a compound that the corpus lacks: under the corpus's least count, and this share of its rarer syllable at most.
UNSEEN, UNSEEN_SHARE = 600, 0.05
SMOOTHING = 0.7
OTHER_PLACEMENT_SHARE = 0.2

_TONE = "[\u0300\u0301\u0303\u0309\u0323]"
_SYLLABLE = regex.compile(
    "(?:ngh?|[cgknpt]h|gi|qu|tr|[bcdđghklmnprstvx])?"
    "(?:[aăâeêioôơuưy]|[aâêiơư]u|[aâ]y|[aoôơuư]i|[ae]o|[iuư]a|[iy]êu?|o[aăe]|oa[iyo]|oeo|oo|u[âêơy]|uây|uôi?|uy[aêu]|ươ[iu]?)"
    "(?:[cmnpt]|ch|n[gh])?"
)
# In an open oa, oe or uy the mark stands on the first vowel (hòa) or on the second (hoà).
_ON_FIRST = regex.compile(rf"(?i)(o|(?<!q)u)({_TONE})((?<=o.)[ae]|(?<=u.)y)\b")
_ON_SECOND = regex.compile(rf"(?i)(o[ae]|(?<!q)uy)({_TONE})\b")


def _nfd(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def mark_first(text: str) -> str:
    return unicodedata.normalize("NFC", _ON_SECOND.sub(lambda found: found[1][0] + found[2] + found[1][1], _nfd(text)))


def mark_second(text: str) -> str:
    return unicodedata.normalize("NFC", _ON_FIRST.sub(r"\1\3\2", _nfd(text)))


def is_syllable(text: str) -> bool:
    toneless, tones = regex.subn(_TONE, "", _nfd(text))
    return tones < 2 and bool(_SYLLABLE.fullmatch(unicodedata.normalize("NFC", toneless)))


def _corpus_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in COMPOUND_COUNTS.path("genz_tokenize", "data", "vocab.txt").read_text("utf-8").splitlines():
        word, _, count = line.rpartition(" ")
        counts[mark_first(word.replace("_", " "))] += int(count)
    return counts


def _estimate(compounds: Iterable[str], syllables: Counter[str]) -> dict[str, float]:
    """A compound takes the same share of its syllables' frequencies in wordfreq as it has in the segmented corpus.

    That corpus is mostly fiction, so the syllable that it neglects most sets the scale, and low counts are raised.
    """
    corpus = {word: count**SMOOTHING for word, count in _corpus_counts().items()}
    in_corpus = defaultdict[str, float](float)
    for word, count in corpus.items():
        for syllable in word.split():
            in_corpus[syllable] += count
    estimates = {}
    for compound in compounds:
        parts = compound.lower().split()
        ceiling = min(syllables[part] for part in parts)
        if count := corpus.get(compound.lower()):
            estimates[compound] = min(ceiling, count * max(syllables[part] / in_corpus[part] for part in parts))
        else:
            estimates[compound] = min(UNSEEN, ceiling * UNSEEN_SHARE)
    return estimates


def _written() -> dict[str, float]:
    lines = Path(__file__).with_name("vietnamese.txt").read_text("utf-8").splitlines()
    rows = (line.split(" ", 1) for line in lines if not line.startswith("#"))
    return {mark_first(word): 10 ** float(zipf) for zipf, words in rows for word in words.split(", ")}


def _lexeme(text: str, frequency: float, vouched: bool) -> Lexeme:
    other = mark_second(text)
    variants = [Spelling("", other, frequency * OTHER_PLACEMENT_SHARE)] if other != text else []
    return Lexeme(text, frequency, vouched, variants)


def build() -> Iterator[tuple[Source, Iterable[Any]]]:
    listed = PYVI.path("pyvi", "models", "words.txt").read_text("utf-8-sig").splitlines()
    known = dict.fromkeys(mark_first(word) for word in listed if regex.fullmatch(r"\p{L}+(?: \p{L}+)*", word))
    syllables: Counter[str] = Counter()
    for word, count in word_counts("vi").items():
        syllables[mark_first(word)] += round(count)
    written = _written()
    folded = {word.lower() for word in written}
    compounds = _estimate((word for word in known if " " in word and word.lower() not in folded), syllables)
    parts = {part for word in (*known, *written) for part in word.lower().split()}
    # Without a mark or a place in the dictionary, a syllable is more likely English, or typed without accents.
    native = [s for s in dict.fromkeys((*syllables, *known)) if is_syllable(s) and (s in parts or not s.isascii())]
    found = [_lexeme(syllable, max(syllables[syllable], 100), syllable in known) for syllable in native]
    found += (_lexeme(compound, max(count, 100), True) for compound, count in compounds.items())
    words = lexemes.commonest(found, len(found))
    added = [_lexeme(word, count, True) for word, count in written.items()]
    yield COUNTS, []
    yield from lexemes.credited("vi", words, DICTIONARY, WORDFREQ)
    yield WRITTEN, lexemes.units("vi", added)
    lemmas = set(native)
    phrases = [word.headword for word in words + added if " " in word.headword]
    yield (
        DICTIONARY,
        [
            *lexemes.forms("vi", words + added),
            *(facts.Unit(facts.group(syllable)) for syllable in native if len(syllable) > 1),
            *(
                facts.Components(facts.word("vi", phrase), [facts.word("vi", part) for part in phrase.lower().split()])
                for phrase in phrases
                if lemmas.issuperset(phrase.lower().split())
            ),
        ],
    )
