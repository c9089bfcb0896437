"""The pieces of `und`: what the average language beyond the published ones needs in a table of all languages."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from data.recipes.pieces.own import Needs
from data.recipes.pieces.vocabulary import Sample, learn

_FULL_WEIGHT_SPEAKERS, _LEAST_WEIGHT = 2_000_000, 0.2
# The published pieces keep this share, since they were learned from languages that still have no list.
_PUBLISHED_SHARE = 0.15
_MOST_PIECES = 95_000
# In uses per billion words of the average language.
_THRESHOLDS = tuple(400 * 1.5**step for step in range(11))


def weight(speakers: int) -> float:
    return min(1, max(_LEAST_WEIGHT, math.sqrt(speakers / _FULL_WEIGHT_SPEAKERS)))


def average(languages: Sequence[tuple[float, Needs]], published: Mapping[str, float]) -> dict[str, float]:
    """`languages` are weighted, and `published` has the rates that `und`'s learned pieces had."""
    total = sum(share for share, _ in languages)
    candidates, samples = Counter(published), list[Sample]()
    for share, needs in languages:
        scale = share / total
        candidates.update({piece: rate * scale for piece, rate in needs.pieces.items()})
        samples += (Sample(text, rate * scale, luck * scale) for text, rate, luck in needs.shared)
    free = (word for share, needs in languages if share == 1 for word in needs.common)
    learned = learn(samples, _THRESHOLDS, (piece for piece, _ in candidates.most_common()), free)
    blend = Counter({piece: rate * _PUBLISHED_SHARE for piece, rate in published.items()})
    blend.update({piece: rate * (1 - _PUBLISHED_SHARE) for piece, rate in learned.items()})
    return dict(blend.most_common(_MOST_PIECES))
