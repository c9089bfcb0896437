"""Lexicons list many participles and comparatives as adjectives too, which splits a paradigm between two lemmas."""

from functools import cache

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import Lemma, Lexicon, Reading
from lexicode.words import features

# By the language's setting, the cells whose adjectives go to the lemma that has the cell. A participle that is spelled
# as a present form is, such as `besucht`, may be listed only as that.
JOINED = {
    "all": ("V.PTCP", "V.AGT", "CMPR", "SPRL"),
    "past": ("V.PTCP;PST", "CMPR", "SPRL"),
    "bare": ("V.PTCP;PST", "V;IND;PRS;3;SG"),
}
_AGREEMENT = frozenset(["MASC", "FEM", "NEUT", "SG", "PL", "NOM", "ACC", "GEN", "DAT", "PRT", "DEF", "INDF"])
_BASE = frozenset(["V", "ADJ", "V.PTCP", "V.AGT", "CMPR", "SPRL", "PRS", "PST", "ACT", "PASS", "NOM", "MASC", "SG"])
# What is left of the adjective's weight. It keeps its forms only where the verb is far too rare to explain them.
_ADJECTIVE = 0.1


def stand_in_adjectives(lexicon: Lexicon) -> None:
    """Make an adjective of each participle and comparative that is none, so that its own forms are looked for."""
    for key, readings in lexicon.spellings.items():
        if key in lexicon.rates and all(reading.inflection for reading in readings):
            for reading in readings:
                if _is_base(reading.inflection) and reading.text not in lexicon.lemmas:
                    lemma = lexicon.lemma(reading.text, sources.RULES.name, vouched=False)
                    lemma.votes, lemma.stand_in = {"ADJ": 1}, True
                    lemma.parts = {"N": 0.0, "ADJ": 1.0, "V": 0.0}
                    break


@cache
def _is_base(inflection: str) -> bool:
    tags = set(inflection.split(";"))
    return not tags.isdisjoint(JOINED["all"]) and tags <= _BASE


def join_participles(lexicon: Lexicon, which: str) -> None:
    """Read each form of such an adjective as a form of the other lemma too, and prefer that.

    With `bare`, for languages whose inflected participles are always attributes, those stay with the adjective.
    """
    origins: dict[Lemma, Reading] = {}
    for lemma in lexicon.lemmas.values():
        if (lemma.parts.get("ADJ", 0) > 0.4 or not lemma.senses) and lemma.parts.get("V", 0) < 0.4 and not lemma.fixed:
            for reading in lexicon.spellings.get(lexicon.key(lemma.text), ()):
                joined = any(cell in reading.inflection for cell in JOINED[which])
                if joined and reading.lemma is not lemma and reading.text == lemma.text:
                    origins.setdefault(lemma, reading)
    for key, readings in lexicon.spellings.items() if origins else ():
        for reading in readings[:]:
            if origin := origins.get(reading.lemma):
                _join(readings, reading, origin, which)
                if reading.lemma.stand_in and len(readings) > 1:
                    lexicon.drop(key, reading)


def _join(readings: list[Reading], reading: Reading, origin: Reading, which: str) -> None:
    part, *tags = reading.inflection.split(";")
    if which == "bare" and reading.inflection:
        # It may also be spelled as a finite form is, such as `berichtete`.
        finite = any(other.lemma is origin.lemma and "V." not in other.inflection for other in readings)
        reading.weight *= _ADJECTIVE if finite else 1 / _ADJECTIVE
    elif part in ("ADJ", "N", "") and "CMPR" not in tags and "SPRL" not in tags:
        if not any(other.lemma is origin.lemma for other in readings):
            cell = ";".join([*(tag for tag in origin.inflection.split(";") if tag not in _AGREEMENT), *tags])
            readings.append(
                Reading(origin.lemma, features.inflection(cell), reading.text, sources.RULES.name, reading.weight)
            )
        # A noun that a dictionary defines is a word of its own.
        if part != "N" or not reading.lemma.senses:
            reading.weight *= _ADJECTIVE**2 if which == "all" else _ADJECTIVE
