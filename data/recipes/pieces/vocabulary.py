"""Finds pieces with the `tokenizers` library's BPE trainer, then measures each by pruning.

The encoder takes the cheapest path and a table keeps only the most used pieces. So a piece's frequency is its use in
the smallest vocabulary that still keeps it, which makes the commonest n pieces a good vocabulary for every n.
"""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

LONGEST = 12
_BATCH = 2_000
_PRIVATE_USE = 0xF0000

LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")
# A grapheme cluster of several characters. A virama with a joiner on either side holds on to the next one.
_MARK = regex.compile(r"[\p{M}\u200c\u200d\u0e33\u0eb3\u1100-\u11ff]")
_CLUSTER = regex.compile(r"\X(?:(?<=\p{ccc=Virama}\u200d|\u200d\p{ccc=Virama})\X)*")


class PieceSample(NamedTuple):
    """A word that stands for a part of the text that pieces must spell."""

    text: str
    rate: float  # per billion words
    luck: float  # the part of that which it may owe to chance


class _Alphabet(dict[str, str]):
    """One character for each cluster, so that no piece cuts one."""

    def __init__(self) -> None:
        self._clusters: dict[int, str] = {}

    def __missing__(self, cluster: str) -> str:
        self[cluster] = code = cluster if len(cluster) == 1 else chr(_PRIVATE_USE + len(self._clusters))
        if code != cluster:
            self._clusters[ord(code)] = cluster
        return code

    def encode(self, text: str) -> str:
        return "".join(map(self.__getitem__, _CLUSTER.findall(text))) if _MARK.search(text) else text

    def decode(self, codes: str) -> str:
        return codes.translate(self._clusters)


def _lines(texts: Sequence[str]) -> Iterable[str]:
    return (" ".join(texts[at : at + _BATCH]) + " " for at in range(0, len(texts), _BATCH))


def _merged(texts: Sequence[str], least: int) -> list[str]:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.CharDelimiterSplit(" ")
    trainer = trainers.BpeTrainer(vocab_size=50_000, min_frequency=least, max_token_length=LONGEST, show_progress=False)
    tokenizer.train_from_iterator(_lines(texts), trainer)
    return [left + right for left, right in json.loads(tokenizer.to_str())["model"]["merges"]]


class _Paths:
    """The fewest pieces that spell each word, as pairs of a word's number and a piece's. Earlier pieces win ties."""

    def __init__(self, texts: list[str], pieces: list[str]) -> None:
        self._texts = texts
        self._scored = list(zip(pieces, (-1 - 1e-3 * np.log1p(np.arange(len(pieces)))).tolist(), strict=True))
        self.kept = np.ones(len(pieces), dtype=bool)
        self.word, self.piece = self._cut(np.arange(len(texts)))

    def _cut(self, words: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        numbers = np.flatnonzero(self.kept)
        tokenizer = Tokenizer(models.Unigram([*map(self._scored.__getitem__, numbers.tolist()), (" ", -1.0)]))
        lines = _lines([self._texts[word] for word in words.tolist()])
        encoded = (tokenizer.encode_batch_fast([line])[0].ids for line in lines)
        ids = np.fromiter(chain.from_iterable(encoded), dtype=np.int64)
        ends = ids == len(numbers)
        return words[np.cumsum(ends)[~ends]], numbers[ids[~ends]]

    def drop(self, pieces: NDArray[np.bool_]) -> None:
        self.kept &= ~pieces
        stale = np.unique(self.word[pieces[self.piece]])
        if len(stale):
            valid = ~np.isin(self.word, stale)
            word, piece = self._cut(stale)
            self.word, self.piece = np.concatenate([self.word[valid], word]), np.concatenate([self.piece[valid], piece])


def learn(samples: Sequence[PieceSample], thresholds: Sequence[float]) -> dict[str, float]:
    """Pieces with their frequencies, the likeliest first.

    Pieces used less than each threshold are dropped in turn, and those under the first for good.
    """
    alphabet = _Alphabet()
    texts = [alphabet.encode(sample.text) for sample in samples]
    rates, luck = np.array([sample.rate for sample in samples]), np.array([sample.luck for sample in samples])
    clusters = sorted(set("".join(texts)))
    pieces = list(dict.fromkeys([*clusters, *_merged(texts, least=3)]))
    prunable = np.arange(len(pieces)) >= len(clusters)
    paths, uses = _Paths(texts, pieces), np.zeros(len(pieces))
    for turn, threshold in enumerate([*thresholds, np.inf]):
        lucky = np.zeros(len(pieces))
        np.maximum.at(lucky, paths.piece, luck[paths.word])
        used = np.bincount(paths.piece, rates[paths.word], len(pieces)) - lucky
        falling = paths.kept & prunable & (used < threshold)
        if turn:
            uses[falling] = used[falling]
        if turn == len(thresholds) // 2:
            # Clusters are never dropped, so they are measured in a vocabulary of middling size.
            uses[~prunable] = used[~prunable]
        if turn < len(thresholds):
            paths.drop(falling)
    worth = np.flatnonzero(uses >= np.where(prunable, thresholds[0], thresholds[0] / 8))
    ranked = worth[np.argsort(-uses[worth], kind="stable")]
    return {alphabet.decode(pieces[n]): use for n, use in zip(ranked.tolist(), uses[ranked].tolist(), strict=True)}
