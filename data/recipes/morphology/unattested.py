"""Fills what is left of a language's budget with the forms that no list counts but that are most to be expected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from data.recipes.draft import DraftForm, DraftWord
from data.recipes.morphology import sources
from data.recipes.morphology.analogy import Analogy, Edit, edit
from data.recipes.morphology.bundles import OPEN_CLASSES, part_of
from data.recipes.morphology.wordbook import Lemma, Wordbook

# The commonest lemmas offer their forms until there are this many for each free place.
_CANDIDATES = 1.7
# Added to a lemma's rank, so that the first few do not take all.
_HEAD_START = 100
# What a guess is worth beside a form that a lexicon lists.
_GUESS = 0.3
# A class is named by this many cells, and learned from this many lemmas.
_PRINCIPAL_PARTS, _MODELS = 4, 8_000
# A class's way to form a cell must be that of this many of its lemmas, and of this share of those that have the cell.
_FEWEST_MODELS, _AGREEMENT = 3, 0.9


def add_unattested(
    book: Wordbook, words: Mapping[Lemma, DraftWord], analogy: Analogy, room: int, *, guesses: bool
) -> None:
    """`words` come commonest first. A form is worth its lemma's rank, and the number of lemmas that attest its cell."""
    if room <= 0:
        return
    shown = Counter(
        form.inflection for word in words.values() for form in word.forms if form.zipf and _leads(form, word)
    )
    classes = _Classes(words.values() if guesses else (), shown)
    offered: dict[str, tuple[float, DraftWord, list[DraftForm]]] = {}
    for place, (lemma, word) in enumerate(words.items(), _HEAD_START):
        if len(offered) >= _CANDIDATES * room:
            break
        forms = list(dict.fromkeys([*lemma.unattested, *_listed(book, lemma, analogy)]))
        filled = {cell for _, cell, _ in forms}.union(form.inflection for form in word.forms)
        forms += (form for form in classes.forms(word) if form[1] not in filled)
        for text, cell, source in forms:
            if book.key(text) not in book.spellings:
                worth = (shown[cell] + 1) / place * (_GUESS if source == sources.GUESSES else 1)
                _, owner, rows = offered.setdefault(text, (worth, word, []))
                if owner is word:
                    rows.append(DraftForm(cell, text, 0, len(rows), source))
    for _, word, rows in sorted(offered.values(), key=lambda offer: -offer[0]):
        if (room := room - len(rows)) < 0:
            break
        word.forms += rows


class _Classes:
    """Lemmas that form the commonest cells of their part of speech in the same ways form the others alike."""

    def __init__(self, words: Iterable[DraftWord], shown: Counter[str]) -> None:
        parts: dict[str, list[str]] = defaultdict(list)
        for cell, _ in shown.most_common():
            if ";" in cell and part_of(cell) in OPEN_CLASSES and len(parts[part_of(cell)]) < _PRINCIPAL_PARTS:
                parts[part_of(cell)].append(cell)
        self._classes: dict[DraftWord, list[object]] = defaultdict(list)
        seen: dict[object, dict[str, Counter[Edit]]] = defaultdict(lambda: defaultdict(Counter))
        for word in islice(words, _MODELS):
            edits = {form.inflection: edit(word.text, form.text) for form in reversed(word.forms) if _leads(form, word)}
            for part, cells in parts.items():
                if all(cell in edits for cell in cells):
                    self._classes[word].append(
                        name := tuple((cell, edits[cell][0], *edits[cell][2:]) for cell in cells)
                    )
                    for cell, (prefix, _, strip, append) in edits.items():
                        if part_of(cell) == part:
                            seen[name][cell][prefix, "", strip, append] += 1
        self._rules = {name: list(_agreed(cells)) for name, cells in seen.items()}

    def forms(self, word: DraftWord) -> Iterator[tuple[str, str, str]]:
        for name in self._classes.get(word, ()):
            for cell, (prefix, _, strip, append) in self._rules[name]:
                if word.text.endswith(strip):
                    yield prefix + word.text.removesuffix(strip) + append, cell, sources.GUESSES


def _agreed(cells: Mapping[str, Counter[Edit]]) -> Iterator[tuple[str, Edit]]:
    for cell, edits in cells.items():
        ((change, times),) = edits.most_common(1)
        if times >= _FEWEST_MODELS and times >= _AGREEMENT * edits.total():
            yield cell, change


def _leads(form: DraftForm, word: DraftWord) -> bool:
    return not form.rank and form.text != word.text


def _listed(book: Wordbook, lemma: Lemma, analogy: Analogy) -> Iterator[tuple[str, str, str]]:
    """Lists have blindly generated forms too, so only those count that are made as a known form is."""
    labelled, part = {text for text, _, _ in lemma.unattested}, max(OPEN_CLASSES, key=lambda p: lemma.parts.get(p, 0))
    for text in book.listed(lemma).values() if analogy else ():
        label = analogy.labels(lemma.text.lower(), text.lower()).get(part)
        if label and label.exact and text not in labelled:
            yield from ((text, bundle, sources.BY_ANALOGY) for bundle in label.bundles)
