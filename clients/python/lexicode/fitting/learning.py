"""From counts to an extension: the corpus's words, its multiword tokens, and pieces to spell what is left."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count, pairwise

import numpy as np
from numpy.typing import ArrayLike

from lexicode.encoder.tokenizer import Tokenizer
from lexicode.errors import InputError
from lexicode.fitting.counting import NO_ROW, Counts, sample
from lexicode.fitting.merging import BREAK, Merger, SymbolRun
from lexicode.formats.extension import MAX_SPELLING, MAX_ZIPF, Extension, OwnWord
from lexicode.formats.records import CODE, NO_LANGUAGE
from lexicode.formats.sections import MAX_PIECE
from lexicode.words.tags import filing_tag

METHODS, DEFAULT_METHOD = ("pairwise", "backoff"), "pairwise"

# Merging looks at no more than this, spread evenly over the corpus.
_MERGED_CHUNKS, _MERGED_CHARACTERS = 6_000_000, 4_000_000
_LONGEST_PHRASE, _LONGEST_PIECE = 5, 8
# However many rows there are, what is rarer than this is more likely chance than habit.
_LEAST_WORD, _LEAST_PIECE, _LEAST_PHRASE = 2, 3, 6
_WORDS_SHARE = 0.45
# A pairwise round takes the pairs at least this fraction as frequent as the first, which is close to one at a time.
_ROUND = 0.7
_JOINING_MARKS = frozenset("'’-._")
_SURROGATE = re.compile("[\ud800-\udfff]")


def fit(
    texts: Iterable[str],
    tokenizer: Tokenizer,
    *,
    method: str = DEFAULT_METHOD,
    phrases: bool = True,
    language: str | None = None,
    progress: Callable[[str], object] = lambda _stage: None,
) -> Extension:
    """Learn what the profile of `tokenizer`, which is not yet fitted, should spend its rows on for these documents.

    Without `phrases`, no new token spans a space. `language` is that of new words, and may be one the release lacks.

    Examples:
        >>> extension = fit(["The glorbnik hums."] * 9, load(languages=["en"], size=8000), phrases=False)
        >>> "glorbnik" in [word.text for word in extension.words]
        True
    """
    if method not in METHODS:
        raise InputError(f"there is no merging method {method!r:.40}; use {' or '.join(METHODS)}")
    if isinstance(texts, str):
        raise InputError("fit takes documents, not one str; put it in a list")
    tag = language and language_tag(language, tokenizer)
    progress("Reading")
    if not (blocks := [unicodedata.normalize("NFC", block) for block in sample(texts)]):
        raise InputError("there is no text to fit to; check the files and --field")
    progress("Counting words")
    counts = Counts(blocks, tokenizer, tag if tag in tokenizer.languages else None)
    del blocks
    if tag and tag not in tokenizer.languages:
        counts.languages = [tag] * len(counts.words)
    learner = _Learner(counts, tokenizer, method)
    progress("Merging words")
    learner.learn_words(phrases)
    progress("Merging pieces")
    learner.learn_pieces()
    return learner.extension()


def language_tag(given: str, tokenizer: Tokenizer) -> str:
    """The table's tag for a language, or the tag of a new one."""
    return filing_tag(given, (*tokenizer.languages, CODE, NO_LANGUAGE))


def merged(symbols: ArrayLike, uses: ArrayLike, method: str, least: int, longest: int) -> Mapping[SymbolRun, int]:
    """The symbols and the runs of them that spell a text, with their uses. A run occurs at least `least` times."""
    text = np.append(np.asarray(symbols, np.int64), BREAK)
    lengths, near = (range(longest, 1, -1), 0) if method == "backoff" else ([2], _ROUND)
    runs: list[SymbolRun] = [(symbol,) for symbol in range(text.max() + 1)]
    merger = Merger(text, np.append(uses, 0.0), runs, lambda _, run: len(run) <= longest, length=lengths[0])
    for length in lengths:
        if length != lengths[0]:
            merger.look_for(length)
        while merger.merge(near, least=least):
            pass
    counts, found = merger.symbol_uses(), Counter[SymbolRun]()
    for symbol in np.flatnonzero(counts).tolist():
        found[runs[symbol]] += int(counts[symbol])
    return found


class _Learner:
    def __init__(self, counts: Counts, tokenizer: Tokenizer, method: str) -> None:
        self._counts, self._tokenizer, self._method = counts, tokenizer, method
        self._words: Counter[tuple[str, str]] = Counter()
        self._pieces: Counter[str] = Counter()
        self._lettered = np.array([word[0].isalpha() and len(word) <= MAX_PIECE for word in counts.words])
        # The forms of a lemma share a row, so they earn it together.
        owners = np.where(counts.rows == NO_ROW, tokenizer.vocab_size + np.arange(len(counts.rows)), counts.rows)
        by_row = np.bincount(owners, counts.counts)
        self._worth = by_row[owners]
        # About how many uses it takes to win a row.
        ranked = np.sort(by_row)[::-1]
        self._price = int(ranked[min(int(tokenizer.profile.size * _WORDS_SHARE), len(ranked) - 1)])

    def learn_words(self, phrases: bool) -> None:
        counts, runs = self._counts, self._runs(across_spaces=True)
        if not phrases:
            known = [run for run in runs if " " in run[0] and self._tokenizer.lookup(run[0])]
            runs = known + self._runs(across_spaces=False)
        alone = counts.counts.copy()
        for text, words, uses in runs:
            rarest = min(words, key=lambda word: (not self._lettered[word], counts.counts[word]))
            self._words[text, counts.languages[rarest]] += uses
            np.subtract.at(alone, list(words), uses)
        # A word keeps some of its uses, since a phrase that holds it may not win a row.
        self._alone = np.maximum(alone, counts.counts // 8).clip(1)
        listed = self._lettered & (counts.counts >= max(_LEAST_WORD, self._price // 8))
        for word in np.flatnonzero(listed).tolist():
            self._words[counts.spellings[word], counts.languages[word]] += int(self._alone[word])

    def _runs(self, across_spaces: bool) -> list[tuple[str, SymbolRun, int]]:
        """Frequent runs of words with one space between them, or a mark such as a hyphen and no space."""
        counts = self._counts
        chunks = np.concatenate(counts.streams[:: math.ceil(counts.counts.sum() / _MERGED_CHUNKS)])
        words, spaced, scale = counts.word_of[chunks], counts.spaced[chunks], counts.counts.sum() / len(chunks)
        lettered, marks = self._lettered[words], np.array([word in _JOINING_MARKS for word in counts.words])[words]
        joining = marks & ~spaced & np.roll(lettered, 1) & np.roll(lettered & ~spaced, -1)
        apart = np.flatnonzero(lettered & np.roll(lettered, 1) & ~(spaced & across_spaces))
        symbols = np.insert(np.where(lettered | joining, words, BREAK), apart, BREAK)
        least = max(_LEAST_PHRASE, round(self._price / scale))
        found = merged(symbols, np.ones(len(symbols)), self._method, least, _LONGEST_PHRASE)
        return [(self._spell(run), run, round(uses * scale)) for run, uses in found.items() if len(run) > 1]

    def _spell(self, run: SymbolRun) -> str:
        gaps = ("", *(" " * bool(self._lettered[last] and self._lettered[word]) for last, word in pairwise(run)))
        return "".join(gap + self._counts.spellings[word] for gap, word in zip(gaps, run, strict=True))

    def learn_pieces(self) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        symbols: list[int] = []
        weights: list[int] = []
        for text, uses in self._unlisted():
            clusters = self._counts.characters.clusters(text)
            symbols += [*map(numbers.__getitem__, clusters), BREAK]
            weights += [uses] * (len(clusters) + 1)
        clusters, least = list(numbers), max(_LEAST_PIECE, self._price)
        for run, uses in merged(symbols, weights, self._method, least, _LONGEST_PIECE).items():
            self._pieces["".join(clusters[cluster] for cluster in run)] += uses

    def _unlisted(self) -> Iterator[tuple[str, int]]:
        """What will have to be spelled in pieces. Frequent marks and numbers become pieces as they are."""
        words, digits = self._counts.words, self._tokenizer.profile.digits
        frequent = self._worth >= max(_LEAST_WORD, self._price)
        rest = []
        for word in np.flatnonzero(~(self._lettered & frequent)).tolist():
            text, uses = words[word], int(self._alone[word])
            if text.isdecimal():
                for at in range(0, len(text), digits):
                    self._pieces[text[at : at + digits]] += uses
            elif frequent[word] and len(text) <= MAX_PIECE:
                self._pieces[text] += uses
            else:
                rest.append((text, uses))
        stride = math.ceil(sum(len(text) for text, _ in rest) / _MERGED_CHARACTERS)
        for number, (text, uses) in enumerate(rest):
            if uses >= stride or number % stride < uses:
                yield text, max(uses, stride)

    def extension(self) -> Extension:
        total = max(1, int(self._counts.counts[self._lettered].sum()))

        def band(uses: int) -> int:
            return min(max(round(10 * math.log10(uses * 1e9 / total)), 1), MAX_ZIPF)

        pieces = {}
        for text, uses in self._pieces.items():
            if uses and len(text) <= MAX_PIECE and not _SURROGATE.search(text):
                # A piece that the release has as a word keeps that word's id, as most of Chinese and Thai do.
                token = self._tokenizer.lookup(text) if len(text) > 1 else None
                if (
                    token
                    and token.kind == "lemma"
                    and token.label == text
                    and token.language in self._tokenizer.languages
                ):
                    self._words[text, token.language] += uses
                else:
                    pieces[text] = band(uses)
        words = (
            OwnWord(text, language, band(uses), "phrase" if " " in text else "lemma")
            for (text, language), uses in sorted(self._words.items(), key=lambda item: (-item[1], item[0]))
            if len(text) <= MAX_SPELLING and not _SURROGATE.search(text)
        )
        return Extension(tuple(words), pieces)
