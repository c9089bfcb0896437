"""Names the features of a form by the known forms that differ from their lemmas in the same way."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from data.recipes.morphology.lexicon import OPEN_CLASSES, Example, markedness, part_of

_LONGEST_PREFIX = 5
# How far to trust a match on each of a form's clues, from its whole edit down to its last letter.
EXACT = 0.7
_TRUST = (1, EXACT, 0.4, 0.3, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005)


# A prefix, the last letter of the lemma that stays, what the lemma loses after it, and what takes its place.
Edit = tuple[str, str, str, str]


def edit(lemma: str, text: str) -> Edit:
    start = 0 if text[:2] == lemma[:2] else max(0, text.find(lemma[:3], 0, _LONGEST_PREFIX + 3))
    kept = len(lemma)
    while not text.startswith(lemma[:kept], start):
        kept -= 1
    return text[:start], lemma[kept - 1 : kept], lemma[kept:], text[start + kept :]


Clues = tuple[str, str, str, str, str, str, str]


def _clues(lemma: str, text: str) -> Clues:
    prefix, context, strip, append = edit(lemma, text)
    return (
        prefix,
        context,
        strip,
        append,
        prefix if context else text[:2],
        lemma[-2:],
        text[-max(4, min(len(append), 6)) :],
    )


def _keys(clues: Clues) -> tuple[tuple[object, ...], ...]:
    prefix, context, strip, append, front, last, end = clues
    return (
        (0, prefix, context, strip, append),
        (1, prefix, strip, append),
        (2, front, last, end),
        (3, front, end),
        (4, front, last, end[-3:]),
        (5, front, end[-3:]),
        (6, front, last, end[-2:]),
        (7, front, end[-2:]),
        (8, front, last[-1], end[-1]),
        (9, front, end[-1]),
        (10, end[-2:]),
    )


class Label(NamedTuple):
    inflection: str
    trust: float


@cache
def _under_parts(inflection: str) -> tuple[tuple[str, str], ...]:
    """A bundle with no part of speech is nominal, and teaches of nouns and adjectives alike."""
    part = part_of(inflection)
    if part == "PROPN":
        return (("N", "N" + inflection.removeprefix(part)),)
    if part:
        return ((part, inflection),) if part in OPEN_CLASSES else ()
    return (("N", f"N;{inflection}"), ("ADJ", f"ADJ;{inflection}"))


@cache
def _teaches(inflection: str) -> bool:
    """A plural vocative is spelled as a commoner cell is, which a sample of the paradigms may lack."""
    return inflection not in OPEN_CLASSES and not {"VOC", "PL"} <= set(inflection.split(";"))


class Analogy:
    def __init__(self, examples: Iterable[Example]) -> None:
        """The examples are in lower case."""
        seen = Counter(
            (_clues(lemma, text), cell) for lemma, text, cell in examples if text != lemma and _teaches(cell)
        )
        self._cells: dict[tuple[object, ...], dict[str, float]] = defaultdict(dict)
        self._labels: dict[Clues, dict[str, Label]] = {}
        self._best: dict[tuple[object, ...], dict[str, str]] = {}
        for (clues, cell), times in seen.items():
            weight = times * math.exp(-markedness(cell))
            for key in _keys(clues):
                cells = self._cells[key]
                cells[cell] = cells.get(cell, 0) + weight

    def __bool__(self) -> bool:
        return bool(self._cells)

    def labels(self, lemma: str, text: str) -> dict[str, Label]:
        """The likeliest cell that the form fills under each open class, from the closest match that has one."""
        clues = _clues(lemma, text)
        if (found := self._labels.get(clues)) is None:
            found = self._labels[clues] = {}
            for key, trust in zip(_keys(clues), _TRUST, strict=True):
                if key in self._cells:
                    for part, cell in self._commonest(key).items():
                        if part not in found:
                            found[part] = Label(cell, trust)
                    if len(found) == len(OPEN_CLASSES):
                        break
        return found

    def _commonest(self, key: tuple[object, ...]) -> dict[str, str]:
        if key not in self._best:
            cells = self._cells[key]
            self._best[key] = {
                part: cell for each in sorted(cells, key=cells.__getitem__) for part, cell in _under_parts(each)
            }
        return self._best[key]
