"""Lemmas whose paradigm lies inside another's, such as a participle that is listed as an adjective too."""

from functools import cache

from data.recipes.morphology import sources
from data.recipes.morphology.bundles import category, cells_of, joined
from data.recipes.morphology.wordbook import DraftReading, Lemma, Wordbook
from lexicode.words import features

# By the language's setting, the cells whose adjectives go to the lemma that has the cell. A participle that is spelled
# as a present form is, such as `besucht`, may be listed only as that.
_JOINED = {
    "all": ("V.PTCP", "V.AGT", "CMPR", "SPRL"),
    "past": ("V.PTCP;PST", "CMPR", "SPRL"),
    "bare": ("V.PTCP;PST", "V;IND;PRS;3;SG"),
    "none": (),
}
_AGREEMENT = ("case", "gender", "animacy", "number", "definiteness")
# What is left of the adjective's weight. It keeps its forms only where the verb is far too rare to explain them.
_ADJECTIVE = 0.1
# A lemma is nested in another if that has this share of its forms.
_NESTED = 0.8
# A word that is a noun or a verb with this likelihood is one of its own.
_HAS_PART = 0.5


@cache
def _has_any(bundle: str, cells: tuple[str, ...]) -> bool:
    return any(features.fills(bundle, cell) for cell in cells)


def demote_nested(book: Wordbook) -> None:
    """Lists head a part of a paradigm by one of its forms, as Hungarian `háza`, "his house". Prefer the true lemma."""
    for lemma, forms in book.forms_by_lemma().items():
        if lemma.defined or lemma.fixed or lemma.text[0].isupper():
            continue
        readings = [r for r in book.spellings.get(book.key(lemma.text), ()) if ";" in r.inflection and not r.is_guess]
        for owner in dict.fromkeys(reading.lemma for reading in readings if reading.lemma.defined):
            stated = [key for key, own in forms.items() if not own[0].is_guess]
            if sum(bool(book.of(owner, key)) for key in stated) >= _NESTED * len(stated):
                lemma.fitted = False
                for reading in (reading for key in (book.key(lemma.text), *forms) for reading in book.of(lemma, key)):
                    reading.weight *= _ADJECTIVE**2
                break


def join_participles(book: Wordbook, which: str) -> None:
    """Read each form of such an adjective as a form of the other lemma too, and prefer that.

    With `bare`, for languages whose inflected participles are always attributes, those stay with the adjective.
    """
    origins: dict[Lemma, DraftReading] = {}
    for lemma in book.lemmas.values():
        if lemma.parts.get("N", 0) < _HAS_PART and lemma.parts.get("V", 0) < _HAS_PART and not lemma.fixed:
            for reading in book.spellings.get(book.key(lemma.text), ()):
                is_form = reading.lemma is not lemma and reading.text == lemma.text and not reading.is_guess
                if is_form and _has_any(reading.inflection, _JOINED[which]):
                    origins.setdefault(lemma, reading)
    for readings in book.spellings.values() if origins else ():
        for lemma in dict.fromkeys(reading.lemma for reading in readings if reading.lemma in origins):
            _join(readings, [reading for reading in readings if reading.lemma is lemma], origins[lemma], which)


def _join(readings: list[DraftReading], own: list[DraftReading], origin: DraftReading, which: str) -> None:
    """`own` are the adjective's readings of one spelling."""
    theirs = [reading for reading in readings if reading.lemma is origin.lemma]
    if which == "bare" and own[0].inflection:
        # It may also be spelled as a finite form is, such as `berichtete`.
        finite = any("V." not in reading.inflection for reading in theirs)
        for reading in own:
            reading.weight *= _ADJECTIVE if finite else 1 / _ADJECTIVE
        return
    own = [r for r in own if r.inflection[:1] in ("A", "") and not _has_any(r.inflection, ("CMPR", "SPRL"))]
    if own and not theirs and not own[0].is_guess:
        kept = [tag for tag in origin.inflection.split(";") if category(tag) not in _AGREEMENT]
        cells = (";".join([*kept, *cell.split(";")[1:]]) for reading in own for cell in cells_of(reading.inflection))
        bundles = joined(map(features.inflection, cells))
        readings += (DraftReading(origin.lemma, each, own[0].text, sources.RULES, own[0].weight) for each in bundles)
    for reading in own:
        reading.weight *= _ADJECTIVE**2 if which == "all" else _ADJECTIVE
