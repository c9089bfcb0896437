"""Gives each lemma its parts of speech, and each form a bundle that starts with one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from data.recipes.morphology import sources
from data.recipes.morphology.analogy import EXACT, Analogy, edit
from data.recipes.morphology.lexicon import OPEN_CLASSES, UNLABELLED, Example, Lemma, Lexicon, Reading, part_of
from lexicode.words import features

_STEPS, _STEP_SIZE, _DAMPING = 25, 0.6, 2.0
# What the look of a paradigm counts for, in votes of a source.
_LOOKS = 0.7
# A form is also read under a second part of speech if the lemma has it with this likelihood.
_SECOND_PART = 0.2
# A form whose only labels are those of a class that its lemma has less than this gets none of them.
_OTHER_PART = 0.1
_OTHER_NOMINAL = {"N": "ADJ", "ADJ": "N"}
_NOMINAL = frozenset(["DEF", "INDF", "NOM", "ACC", "GEN", "DAT", "OBL", "PL", "SG", "DU", "FEM", "MASC"])


def known_examples(lexicon: Lexicon) -> Iterator[Example]:
    """The likeliest cell of each labelled form."""
    for readings in lexicon.spellings.values():
        last = None
        for reading in readings:
            if reading.inflection[:1].isalpha() and (lexeme := (reading.lemma, reading.inflection[0])) != last:
                last = lexeme
                yield Example(reading.lemma.text, reading.text, reading.inflection)


def estimate_parts(lexicon: Lexicon, examples: Iterable[Example]) -> None:
    """Join the votes of the sources with a guess from the lemma's ending and those of its attested forms.

    The guess is a logistic regression, fitted to the lemmas that have votes.
    """
    for headword, _, cell in examples:
        if lemma := lexicon.lemmas.get(headword):
            lemma.votes.setdefault(part_of(cell), 1)
    places = {lemma: place for place, lemma in enumerate(lexicon.lemmas.values())}
    numbers: dict[object, int] = defaultdict(lambda: len(numbers))
    owners, traits = [], []
    for lemma, place in places.items():
        text = lemma.text
        owners += [place] * 5
        traits += [numbers[text[0].isupper(), ending] for ending in (0, text[-1:], text[-2:], text[-3:], text[-4:])]
    for key, readings in lexicon.spellings.items():
        last = None
        for reading in readings:
            if reading.inflection:
                if reading.source not in sources.GUESSES or reading.inflection[0] == "V":
                    reading.lemma.votes.setdefault(part_of(reading.inflection), 1)
                if reading.lemma is not last and key in lexicon.rates:
                    owners.append(places[last := reading.lemma])
                    traits.append(numbers[edit(last.text, reading.text)[2:]])
    votes = np.array([[_votes(lemma, part) for lemma in places] for part in (*OPEN_CLASSES, "")]).reshape(4, -1)
    guesses = _regression(np.array(owners, int), np.array(traits, int), votes)
    likely = np.sqrt(votes) * (0.3 + guesses) + _LOOKS * guesses
    for lemma, column in zip(places, (likely / likely.sum(0)).T.tolist(), strict=True):
        lemma.parts = dict(zip(OPEN_CLASSES, column, strict=False))


def _votes(lemma: Lemma, part: str) -> float:
    """Those for an open class or, given none, for all the closed ones."""
    if part:
        return lemma.votes.get(part, 0) + (lemma.votes.get("PROPN", 0) if part == "N" else 0)
    return sum(times for other, times in lemma.votes.items() if other not in (*OPEN_CLASSES, "PROPN", ""))


def _regression(owners: np.ndarray, traits: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each class's probability for each lemma, by Adagrad over sparse traits."""
    count, width, known = votes.shape[1], int(traits.max(initial=0)) + 1, votes.sum(0) > 0
    targets = votes / np.maximum(votes.sum(0), 1e-9)
    values = 1 / np.sqrt(np.bincount(owners, minlength=count))[owners] * 2
    weights, squares = np.zeros((len(votes), width)), np.full((len(votes), width), _DAMPING)

    def predict(chosen: np.ndarray | slice) -> np.ndarray:
        rows, columns, scale = owners[chosen], traits[chosen], values[chosen]
        scores = np.exp([np.bincount(rows, own[columns] * scale, count) for own in weights])
        return np.asarray(scores / scores.sum(0))

    taught = np.flatnonzero(known[owners])
    for _ in range(_STEPS):
        errors = (predict(taught) - targets)[:, owners[taught]] * values[taught]
        slopes = np.array([np.bincount(traits[taught], own, width) for own in errors])
        squares += slopes**2
        weights -= _STEP_SIZE * slopes / np.sqrt(squares)
    return predict(slice(None))


def likeliest_cell(lemma: Lemma, text: str, analogy: Analogy) -> str:
    """Where no example is like the form, its part of speech alone, or in a language with no examples a rewrite."""
    if not analogy:
        return features.rewrite(lemma.text, text)
    best, score = "", 0.0
    for part, (cell, trust) in analogy.labels(lemma.text.lower(), text.lower()).items():
        if (likely := lemma.parts.get(part, 0)) >= _OTHER_PART and likely * likely * trust > score:
            best, score = cell, likely * likely * trust
    return best or _likeliest_part(lemma, "")


def label(lexicon: Lexicon, analogy: Analogy) -> None:
    """Name the cell of each form that has none."""
    for readings in lexicon.spellings.values():
        for reading in readings:
            if reading.inflection == UNLABELLED:
                lemma = reading.lemma
                reading.inflection = likeliest_cell(lemma, reading.text, analogy)
                if analogy and reading.source != sources.UNIMORPH.name:
                    reading.source = sources.LABELLED_LISTS.name
                if max(lemma.parts.values()) <= 1 - _SECOND_PART:
                    for part, (cell, trust) in analogy.labels(lemma.text.lower(), reading.text.lower()).items():
                        if trust >= EXACT and lemma.parts[part] >= _SECOND_PART and cell != reading.inflection:
                            readings.append(Reading(lemma, cell, reading.text, reading.source, reading.weight))
            elif reading.published and (part := part_of(reading.inflection)) in _OTHER_NOMINAL:
                _add_likelier_class(readings, reading, _OTHER_NOMINAL[part], analogy)


def _add_likelier_class(readings: list[Reading], reading: Reading, other: str, analogy: Analogy) -> None:
    """A published form may have only an adjective's cell although its lemma is mostly a noun, or the reverse."""
    lemma = reading.lemma
    if lemma.parts[other] > 0.5 and not any(r.lemma is lemma and part_of(r.inflection) == other for r in readings):
        cell, trust = analogy.labels(lemma.text.lower(), reading.text.lower()).get(other, ("", 0))
        if trust >= EXACT:
            readings.append(Reading(lemma, cell, reading.text, sources.RULES.name, reading.weight))


def start_with_parts(lexicon: Lexicon, *, capitalized_nouns: bool) -> None:
    """Put a part of speech before each bundle that has none, and call a name's forms those of a name."""
    for reading in lexicon.readings():
        if (cell := reading.inflection) and cell[0] != "-":
            lemma = reading.lemma
            if not part_of(cell):
                reading.inflection = cell = features.inflection(f"{_likeliest_part(lemma, cell)};{cell}")
            if (
                cell[:2] == "N;"
                and lemma.text.istitle()
                and not capitalized_nouns
                and reading.source in sources.GUESSES
            ):
                reading.inflection = "PROP" + cell


def _likeliest_part(lemma: Lemma, inflection: str) -> str:
    nominal = not _NOMINAL.isdisjoint(inflection.split(";"))
    if sum(lemma.parts.values()) < 0.5 and any(lemma.votes):
        return max(filter(None, lemma.votes), key=lemma.votes.__getitem__)
    if not lemma.votes and lemma.text[0].isupper():
        return "N"
    return max(("N", "ADJ") if nominal else OPEN_CLASSES, key=lambda part: lemma.parts.get(part, 0))
