"""Names the cells of a form by the known forms that differ from their lemmas in the same way."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from data.recipes.morphology.bundles import OPEN_CLASSES, joined, markedness, part_of
from data.recipes.morphology.wordbook import Example

_LONGEST_PREFIX = 5
# A cell is stated if the examples show it at least this often, beside their commonest cell.
_ALSO = 0.4
# Where only the ending is alike, a feature is stated if there are this many examples, and this share has it.
_FEWEST, _AGREEING = 4, 0.95

# A prefix, the last letter of the lemma that stays, what the lemma loses after it, and what takes its place.
Edit = tuple[str, str, str, str]


def edit(lemma: str, text: str) -> Edit:
    start = 0 if text[:2] == lemma[:2] else max(0, text.find(lemma[:3], 0, _LONGEST_PREFIX + 3))
    kept = len(lemma)
    while not text.startswith(lemma[:kept], start):
        kept -= 1
    return text[:start], lemma[kept - 1 : kept], lemma[kept:], text[start + kept :]


class Label(NamedTuple):
    bundles: tuple[str, ...]
    exact: bool  # a known form has the same edit. Otherwise there is one bundle, of what like endings share.


def _clues(lemma: str, text: str) -> tuple[tuple[str, ...], ...]:
    """What a form may have in common with an example, the most telling first: two exact clues, and two endings."""
    prefix, context, strip, append = edit(lemma, text)
    front = prefix if context else text[:2]
    return (prefix, context, strip, append), (prefix, strip, append), (front, text[-4:]), (front + "…" + text[-2:],)


class Analogy:
    def __init__(self, examples: Iterable[Example]) -> None:
        """The examples are in lower case, and have one cell each."""
        self._cells: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._labels: dict[tuple[str, ...], dict[str, Label]] = {}
        seen = Counter(
            (_clues(lemma, text), cell) for lemma, text, cell, _ in examples if text != lemma and ";" in cell
        )
        for (clues, cell), times in seen.items():
            for clue in clues:
                self._cells[clue][cell.replace("PROPN", "N")] += times

    def __bool__(self) -> bool:
        return bool(self._cells)

    def labels(self, lemma: str, text: str) -> dict[str, Label]:
        """What can be said of the form under each open class, from the closest match that has one."""
        found: dict[str, Label] = {}
        for clue in reversed(_clues(lemma, text)):
            if clue in self._cells:
                if clue not in self._labels:
                    self._labels[clue] = self._shown(self._cells[clue], exact=len(clue) > 2)
                found |= self._labels[clue]
        return found

    def _shown(self, counts: Counter[str], *, exact: bool) -> dict[str, Label]:
        labels = {}
        for part in OPEN_CLASSES:
            own = Counter({cell: times for cell, times in counts.items() if part_of(cell) == part})
            if own and exact:
                usual = [cell for cell, times in own.items() if times >= _ALSO * max(own.values())]
                labels[part] = Label(joined(sorted(usual, key=markedness)), True)
            elif own.total() >= _FEWEST:
                tags = Counter[str]()
                for cell, times in own.items():
                    tags.update(dict.fromkeys(cell.split(";"), times))
                shared = [
                    tag for tag in next(iter(own.most_common()))[0].split(";") if tags[tag] >= _AGREEING * own.total()
                ]
                labels[part] = Label((";".join(shared),), False)
        return labels
