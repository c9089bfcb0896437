"""One frequency and one letter case for each spelling, from lists of very different size."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from data.recipes.published import PublishedWords
from data.recipes.recipe import Dataset
from data.recipes.usage import BILLION
from data.recipes.words.evidence import WordList

# A list of this many words has its source's whole weight, and a shorter one less.
_FULL_LIST = 30_000
# A list of n words leaves about this over the root of n of a text unlisted.
_UNLISTED = 11
# Of another language's commonest words, the one at this place shows how much of that language a corpus quotes.
# It is low, because related languages truly share many of their commonest words.
_COMMONEST, _TELLING = 100, 25
# No corpus is taken to quote more than this, or Catalan would lose `que` to Spanish.
_MOST_QUOTED = 0.03
# A spelling is a stray if quotation explains this much of its use.
_EXPLAINED = 1 / 3


class Weighted(NamedTuple):
    dataset: Dataset
    words: WordList

    @property
    def weight(self) -> float:
        return self.dataset.weight * min(1, len(self.words.rates) / _FULL_LIST)


def merged(lists: Sequence[Weighted]) -> dict[str, float]:
    """The weighted mean. A list that lacks a word has a say only if it is deep enough to have had it."""
    spellings = list(dict.fromkeys(chain.from_iterable(found.words.rates for found in lists)))
    if not spellings:
        return {}
    rates = np.array([np.fromiter(map(found.words.rates.get, spellings, repeat(0)), float) for found in lists])
    weights = np.array([[found.weight] for found in lists])
    unseen = np.array([[found.words.floor / 2] for found in lists])

    def mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((values * weights).sum(0) / ((values > 0) * weights).sum(0))

    means = mean(np.where((rates == 0) & (mean(rates) > unseen), unseen, rates))
    means *= BILLION * max(0.5, 1 - _UNLISTED / math.sqrt(len(means))) / means.sum()
    order = np.argsort(-means, kind="stable")
    return dict(zip(map(spellings.__getitem__, order.tolist()), means[order].tolist(), strict=True))


def strays(rates: dict[str, float], other: PublishedWords) -> set[str]:
    """Spellings that quoted foreign text suffices to explain, such as `the` in Dutch."""
    commonest = islice(filter(str.isalpha, other.rates), _COMMONEST)
    shares = sorted(rates.get(word, 0) / other.rates[word] for word in commonest)
    quoted = min(shares[_TELLING * len(shares) // _COMMONEST], _MOST_QUOTED) if shares else 0
    return {word for word in rates.keys() & other.rates if quoted * other.rates[word] > _EXPLAINED * rates[word]}


def casings(lists: Sequence[Weighted]) -> dict[str, dict[str, float]]:
    """For each folded spelling that a cased list ever capitalizes, the share of each way to write it, largest first."""
    cased = [(found.weight, found.words) for found in lists if found.dataset.cased]
    shares = {}
    for folded in dict.fromkeys(folded for _, words in cased for folded in words.capitalized):
        votes = defaultdict[str, float](float)
        for weight, words in cased:
            if total := words.rates.get(folded):
                capitalized = words.capitalized.get(folded, {})
                for text, rate in (*capitalized.items(), (folded, total - sum(capitalized.values()))):
                    votes[text] += weight * rate / total
        total = sum(votes.values())
        ranked = sorted(votes.items(), key=lambda vote: -vote[1])
        shares[folded] = {text: vote / total for text, vote in ranked if vote > total / 1e6}
    return shares
