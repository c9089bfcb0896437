"""Shares out the uses of an ambiguous spelling among its readings, and orders them.

A lexeme is a lemma under one part of speech. A reading is expected as often as its lexeme is used, times the share
that such a cell usually has. How much a lexeme is used is judged by its other spellings alone, so that no reading can
vouch for itself. Both are estimated in rounds, each from the shares of the round before.
"""

import math
from collections import defaultdict
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import CERTAIN, Lemma, Lexicon, Reading, markedness, part_of

_ROUNDS = 5
# What a cell is taken to have of its lexeme until more than a few lexemes have shown it.
_USUAL_FORM, _USUAL_HEADWORD, _FEW = 0.05, 0.4, 3.0
# A headword may be an uninflected word too, so it always claims this much of its spelling: a dictionary's headword, one
# that only a lemma list has, and one that nothing vouches for.
_CLAIM_DEFINED, _CLAIM_LISTED, _CLAIM_UNVOUCHED = 0.12, 0.04, 0.002
# Against a noun's form, the claim of a headword that may be that very form, and of a known lemma such as `fois`.
_ALSO_A_FORM, _INVARIABLE = 0.15, 6
# What a form claims of its spelling when nothing else of its lexeme is known.
_CLAIM_ALONE, _TRACE = 0.01, 0.05
# Other forms are evidence by the root of their number, up to this many, if their cells have this share together.
_MOST_EVIDENCE, _TELLING_SHARE = 9, 0.033
# Rare misspellings pass for a noun's forms, so these may make it at most this many times as rare as its headword does.
_NOMINAL_SPREAD = 8
_FINITE = 0.3
_VERBAL, _NOMINAL = "V", "N"
# Dictionaries give more senses to nouns, and a feminine form is more often an adjective's.
_ADJECTIVE, _FEMININE = 1.5, 3


class _Nodes(NamedTuple):
    """One entry for each spelling of each lexeme."""

    spelling: np.ndarray
    lexeme: np.ndarray
    cell: np.ndarray
    nominal: np.ndarray
    weight: np.ndarray
    claim: np.ndarray  # 0 for an inflected form


def rank(lexicon: Lexicon) -> None:
    """Set each reading's `share`, and put the likeliest reading of each spelling first."""
    nodes, members = _nodes(lexicon)
    rates = np.array([lexicon.rates.get(key, 0) for key in lexicon.spellings])
    shares = _estimate(nodes, rates[nodes.spelling], min(lexicon.rates.values(), default=1) / 4)
    for readings, share in zip(members, shares.tolist(), strict=True):
        for reading in readings:
            reading.share += share
    for readings in lexicon.spellings.values():
        if len(readings) > 1:
            readings.sort(key=_order)


def _order(reading: Reading) -> tuple[object, ...]:
    """Within a lexeme: the headword, what a table gives, the likelier class, a participle, the sources' order."""
    cell = reading.inflection
    likely = reading.lemma.parts.get(part := part_of(cell), 0.5)
    if part == "ADJ":
        likely *= _ADJECTIVE * (_FEMININE if "FEM" in cell else 1)
    return -reading.share, not reading.is_headword, reading.weight < CERTAIN, -likely, "V.PTCP" not in cell


def _nodes(lexicon: Lexicon) -> tuple[_Nodes, list[list[Reading]]]:
    """The nodes, and the readings that each stands for: the cells and variants that its spelling fills."""
    lexemes: dict[Lemma, dict[str, int]] = defaultdict(dict)
    cells: dict[str, int] = defaultdict(lambda: len(cells))
    numbers, rows, members, headwords = count(), [], [], []
    for spelling, readings in enumerate(lexicon.spellings.values()):
        groups: dict[tuple[Lemma, str], list[Reading]] = {}
        for reading in readings:
            groups.setdefault((reading.lemma, _kind(reading)), []).append(reading)
        for (lemma, kind), group in groups.items():
            if not kind:
                rival = any(other is not lemma and its == _NOMINAL for other, its in groups)
                headwords.append((spelling, group, _claim(lemma, nominal_rival=rival)))
                continue
            if kind not in (own := lexemes[lemma]):
                own[kind] = next(numbers)
            prior = _prior(lemma, group, kind) if len(groups) > 1 else 1
            rows.append((spelling, own[kind], cells[group[0].inflection], kind == _NOMINAL, prior, 0.0))
            members.append(group)
    for spelling, group, claim in headwords:
        own = lexemes[group[0].lemma] or {"": next(numbers)}
        for kind, lexeme in own.items():
            rows.append((spelling, lexeme, cells[f"={kind}"], kind == _NOMINAL, 1, claim / len(own)))
            members.append(group)
    columns = np.array(rows, float).reshape(-1, len(_Nodes._fields)).T
    weights = [group[0].weight if len(group) == 1 else max(reading.weight for reading in group) for group in members]
    spellings, lexemes_of, cells_of, nominal = columns[:4].astype(int)
    return _Nodes(spellings, lexemes_of, cells_of, nominal > 0, columns[4] * weights, columns[5]), members


def _kind(reading: Reading) -> str:
    """Nothing for a headword. A noun and an adjective of one headword share their spellings, so they count as one."""
    if not reading.inflection or reading.text == reading.lemma.text:
        return ""
    return _VERBAL if reading.inflection[0] == "V" else _NOMINAL


def _claim(lemma: Lemma, *, nominal_rival: bool) -> float:
    claim = (
        _CLAIM_UNVOUCHED if not lemma.vouched else _CLAIM_DEFINED if lemma.votes or lemma.published else _CLAIM_LISTED
    )
    if not nominal_rival or sum(lemma.parts.values()) < 0.5:
        return claim
    if lemma.vouched and sources.is_curated(lemma.source):
        return claim * (_INVARIABLE if lemma.leading else 1)
    return claim * _ALSO_A_FORM


def _prior(lemma: Lemma, group: list[Reading], kind: str) -> float:
    """How likely the lemma is to be a verb or not, softened as far as its sources are few."""
    verb, doubt = lemma.parts.get("V", 0.5), 1 / (2 + math.sqrt(sum(lemma.votes.values())))
    if kind == _NOMINAL:
        return doubt + 1 - verb
    return (doubt + verb) * max(_rarity(reading.inflection) for reading in group)


@cache
def _rarity(inflection: str) -> float:
    """Finite forms, above all imperatives and the like, are often spelled as nouns, whose uses swell their cells."""
    return 1 if "V." in inflection else _FINITE * math.exp(min(0, 1 - markedness(inflection)))


def _estimate(nodes: _Nodes, rates: np.ndarray, floor: float) -> np.ndarray:
    head = nodes.claim > 0
    form = ~head
    prior = np.where(head, _USUAL_HEADWORD, _USUAL_FORM)

    def summed(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.bincount(groups, values)[groups])

    def others(values: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(summed(nodes.lexeme, values) - values, 0))

    usual, scores = prior, nodes.weight * np.where(head, 1, 0.5)
    other_forms, has_head = np.round(others(form * 1.0)), others(head * 1.0) > 0.5
    form_evidence = np.sqrt(np.minimum(other_forms, _MOST_EVIDENCE))
    for _ in range(_ROUNDS):
        uses = rates * scores / summed(nodes.spelling, scores)
        level = (summed(nodes.lexeme, uses) + floor) / summed(nodes.lexeme, usual)
        # Common lexemes show their cells best, but a few function words must not decide for all.
        trust = np.clip(np.log10(level / floor) - 1, 0.02, 2)
        usual = (summed(nodes.cell, trust * uses / level) + _FEW * prior * 0.1) / (summed(nodes.cell, trust) + _FEW)
        by_forms = np.log((others(uses * form) + floor) / (others(usual * form) + 1e-4))
        by_head = np.log((others(uses * head) + floor) / (others(usual * head) + 1e-4))
        by_forms = np.where(
            nodes.nominal & has_head, np.maximum(by_forms, by_head - math.log(_NOMINAL_SPREAD)), by_forms
        )
        evidence = np.minimum(others(usual * form) / _TELLING_SHARE, 1) * form_evidence
        alone = np.log(np.where(head, _CLAIM_UNVOUCHED, _CLAIM_ALONE) * (rates + floor) / usual)
        mean = (evidence * by_forms + has_head * by_head + _TRACE * alone) / (evidence + has_head + _TRACE)
        scores = nodes.weight * (usual * np.exp(mean) + nodes.claim * rates)
    return np.asarray(scores / summed(nodes.spelling, scores))
