"""Telling concepts apart. Many share a label and have no gloss, but their members differ."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lexicode_registry.browse.snapshot import Snapshot, holds
from lexicode_registry.browse.views import UnitSummary

_NAMES_A_SENSE = 6
# After the reader's own language, the members in these are the likeliest to be understood.
_WIDELY_READ = ["en", "es", "fr", "de", "pt", "ru", "id", "zh"]
# The last letter of a WordNet identifier.
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}

_MEMBERS = f"""
SELECT c.id, m.text, m.language FROM unnest(%(ids)s::integer[]) c (id), LATERAL (
    SELECT u.text, u.language FROM links l,
        LATERAL (SELECT * FROM units u WHERE u.id = l.unit AND {holds("u")} LIMIT 1) u
    WHERE l.target = c.id AND l.relation = 'concept' AND {holds("l")} AND u.status <> 'deprecated'
    ORDER BY array_position(%(languages)s::text[], u.language), l.position, u.zipf DESC, u.id LIMIT {2 * _NAMES_A_SENSE}
) m
"""
_WORDNET = f"""SELECT unit, right(value, 1) FROM identifiers i
    WHERE unit = ANY(%(ids)s::integer[]) AND scheme = 'wn30' AND {holds("i")}"""
_CONCEPTS = f"""SELECT unit, target FROM links l
    WHERE unit = ANY(%(ids)s::integer[]) AND relation = 'concept' AND {holds("l")} ORDER BY position, target"""


class UnitSense(NamedTuple):
    concept: UnitSummary
    part_of_speech: str
    names: dict[str, str]  # a few members' spellings, each with its language


def senses(snapshot: Snapshot, concepts: Iterable[UnitSummary], language: str = "") -> dict[int, UnitSense]:
    """By id, for those of the units that are concepts."""
    wanted = {concept.id: concept for concept in concepts if concept.kind == "concept"}
    if not wanted:
        return {}
    letters = dict(snapshot.rows(_WORDNET, ids=list(wanted)))
    found = {n: UnitSense(concept, _PARTS_OF_SPEECH.get(letters.get(n, ""), ""), {}) for n, concept in wanted.items()}
    for number, text, tag in snapshot.rows(_MEMBERS, ids=list(wanted), languages=[language, *_WIDELY_READ]):
        if len(found[number].names) < _NAMES_A_SENSE:
            found[number].names.setdefault(text, tag)
    return found


def senses_of(snapshot: Snapshot, words: Iterable[UnitSummary], language: str = "") -> dict[int, list[UnitSense]]:
    """The senses of each word that has any, without deprecated ones."""
    links = snapshot.rows(_CONCEPTS, ids=[word.id for word in words])
    described = senses(snapshot, snapshot.units(link.target for link in links).values(), language)
    found: dict[int, list[UnitSense]] = {}
    for word, concept in links:
        if described[concept].concept.status != "deprecated":
            found.setdefault(word, []).append(described[concept])
    return found


def first_senses(snapshot: Snapshot, words: Sequence[UnitSummary]) -> dict[int, UnitSense]:
    """The main sense of each word that has any, named by words other than itself."""
    firsts = dict(reversed(snapshot.rows(_CONCEPTS, ids=[word.id for word in words if not word.gloss])))
    described = senses(snapshot, snapshot.units(firsts.values()).values())
    found = {}
    for word in (word for word in words if word.id in firsts):
        sense = described[firsts[word.id]]
        others = {text: tag for text, tag in sense.names.items() if (text, tag) != (word.text, word.language)}
        found[word.id] = sense._replace(names=others)
    return found
