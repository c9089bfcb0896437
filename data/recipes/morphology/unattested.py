"""Fills what is left of a language's budget with the forms that no list counts but that are most to be expected."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from data.recipes.draft import Form, Word
from data.recipes.morphology import sources
from data.recipes.morphology.analogy import Analogy, Edit, edit
from data.recipes.morphology.labelling import likeliest_cell
from data.recipes.morphology.lexicon import OPEN_CLASSES, UNLABELLED, Lemma, Lexicon, part_of
from data.recipes.morphology.readers import WORD, cased_like, resembles

# The commonest lemmas offer their forms until there are this many for each free place.
_CANDIDATES = 1.7
# Added to a lemma's rank, so that the first few do not take all.
_HEAD_START = 100
# A class is named by this many cells, and learned from this many lemmas.
_PRINCIPAL_PARTS, _MODELS = 4, 8_000
# A class's way to form a cell must be that of this many of its lemmas, and of this share of those that have the cell.
_FEWEST_MODELS, _AGREEMENT = 3, 0.9


def add_unattested(lexicon: Lexicon, words: Mapping[Lemma, Word], analogy: Analogy, room: int) -> None:
    """`words` come commonest first. A form is worth its lemma's rank, and the number of lemmas that attest its cell."""
    if room <= 0:
        return
    shown = Counter(form.inflection for word in words.values() for form in word.forms if form.zipf and not form.rank)
    classes = _Classes(words.values(), shown)
    offered: dict[str, tuple[float, Word, Form]] = {}
    for place, (lemma, word) in enumerate(words.items(), _HEAD_START):
        if len(offered) >= _CANDIDATES * room:
            break
        forms = list(_forms(lexicon, lemma, analogy))
        filled = {cell for _, cell, _ in forms}.union(form.inflection for form in word.forms)
        forms += (
            form
            for form in classes.forms(word)
            if form[1] not in filled and lexicon.key(form[0]) not in lexicon.spellings
        )
        for text, cell, source in forms:
            if text not in offered:
                offered[text] = (shown[cell] + 1) / place, word, Form(cell, text, 0, 0, source)
    for _, word, form in heapq.nlargest(room, offered.values(), key=lambda offer: offer[0]):
        word.forms.append(form)


class _Classes:
    """Lemmas that form the commonest cells of their part of speech in the same ways form the others alike."""

    def __init__(self, words: Iterable[Word], shown: Counter[str]) -> None:
        parts: dict[str, list[str]] = defaultdict(list)
        for cell, _ in shown.most_common():
            if ";" in cell and part_of(cell) in OPEN_CLASSES and len(parts[part_of(cell)]) < _PRINCIPAL_PARTS:
                parts[part_of(cell)].append(cell)
        self._classes: dict[Word, list[object]] = defaultdict(list)
        seen: dict[object, dict[str, Counter[Edit]]] = defaultdict(lambda: defaultdict(Counter))
        for word in islice(words, _MODELS):
            edits = {form.inflection: edit(word.text, form.text) for form in reversed(word.forms) if not form.rank}
            for part, cells in parts.items():
                if all(cell in edits for cell in cells):
                    self._classes[word].append(
                        name := tuple((cell, edits[cell][0], *edits[cell][2:]) for cell in cells)
                    )
                    for cell, (prefix, _, strip, append) in edits.items():
                        if part_of(cell) == part:
                            seen[name][cell][prefix, "", strip, append] += 1
        self._rules = {name: list(_agreed(cells)) for name, cells in seen.items()}

    def forms(self, word: Word) -> Iterator[tuple[str, str, str]]:
        for name in self._classes.get(word, ()):
            for cell, (prefix, _, strip, append) in self._rules[name]:
                if word.text.endswith(strip):
                    yield prefix + word.text.removesuffix(strip) + append, cell, sources.RULES.name


def _agreed(cells: Mapping[str, Counter[Edit]]) -> Iterator[tuple[str, Edit]]:
    for cell, edits in cells.items():
        ((change, times),) = edits.most_common(1)
        if times >= _FEWEST_MODELS and times >= _AGREEMENT * edits.total():
            yield cell, change


def _forms(lexicon: Lexicon, lemma: Lemma, analogy: Analogy) -> Iterator[tuple[str, str, str]]:
    for text, cell, source in lemma.unattested:
        if lexicon.key(text) not in lexicon.spellings:
            yield text, likeliest_cell(lemma, text, analogy) if cell == UNLABELLED else cell, source
    for text, key in zip(lemma.listed.split("\n"), lexicon.keys(lemma.listed), strict=True) if lemma.listed else ():
        new = (
            key not in lexicon.spellings
            and (key.isalpha() or WORD.fullmatch(key))
            and resembles(lemma.text.lower(), key)
        )
        if new and (cased := cased_like(lemma.text, text, lexicon)):
            yield cased, likeliest_cell(lemma, cased, analogy), sources.LABELLED_LISTS.name
