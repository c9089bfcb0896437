"""Lexicons list many participles and comparatives as adjectives too, which splits a paradigm between two lemmas."""

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import Lemma, Lexicon, Reading
from lexicode_registry.catalogue import features

# By the language's setting, the cells whose adjectives go to the lemma that has the cell.
JOINED = {"all": ("V.PTCP", "CMPR", "SPRL"), "past": ("V.PTCP;PST", "CMPR", "SPRL"), "bare": ("V.PTCP;PST",)}
_AGREEMENT = frozenset(["MASC", "FEM", "NEUT", "SG", "PL", "NOM", "ACC", "GEN", "DAT", "PRT", "DEF", "INDF"])
# What is left of the adjective's weight. It keeps its forms only where the verb is far too rare to explain them.
_ADJECTIVE = 0.1


def join_participles(lexicon: Lexicon, which: str) -> None:
    """Read each form of such an adjective as a form of the other lemma too, and prefer that.

    With `bare`, for languages whose inflected participles are always attributes, those stay with the adjective.
    """
    origins: dict[Lemma, Reading] = {}
    for lemma in lexicon.lemmas.values():
        if lemma.parts.get("ADJ", 0) > 0.4 and not lemma.fixed:
            for reading in lexicon.spellings.get(lexicon.key(lemma.text), ()):
                joined = any(cell in reading.inflection for cell in JOINED[which])
                if joined and reading.lemma is not lemma and reading.text == lemma.text:
                    origins.setdefault(lemma, reading)
    for readings in lexicon.spellings.values() if origins else ():
        for reading in readings[:]:
            if origin := origins.get(reading.lemma):
                _join(readings, reading, origin, bare=which == "bare")


def _join(readings: list[Reading], reading: Reading, origin: Reading, *, bare: bool) -> None:
    part, *tags = reading.inflection.split(";")
    if bare and reading.inflection:
        reading.weight /= _ADJECTIVE
    elif part in ("ADJ", "N", "") and "CMPR" not in tags and "SPRL" not in tags:
        if not any(other.lemma is origin.lemma for other in readings):
            cell = ";".join([*(tag for tag in origin.inflection.split(";") if tag not in _AGREEMENT), *tags])
            readings.append(
                Reading(origin.lemma, features.inflection(cell), reading.text, sources.RULES.name, reading.weight)
            )
        # A noun that is spelled like a participle is often a word of its own.
        reading.weight *= _ADJECTIVE if part != "N" else 1
