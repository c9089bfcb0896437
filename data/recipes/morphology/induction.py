"""Finds lemmas in a word list: a paradigm applies to a stem if enough of the forms that it predicts are attested."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import regex

from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import CERTAIN, Lemma, Lexicon, Reading, part_of
from data.recipes.morphology.paradigms import Ending, Grammar, Paradigm

# In uses per billion words. A rarer word suggests no lemma, though it may be a form of one.
_WITNESS = 250
# A spelling that is this much commoner than all its supposed siblings together is some other word.
_LOPSIDED = 60
# The witnesses must have this share of a lemma's uses, or other words have been mistaken for its forms.
_WITNESS_SHARE = 0.008
# A lemma has the whole of a set of endings if this many of them are attested.
_SHOWN = 2
_SOUND_FORMS = 3
_LETTERS = regex.compile(r"\p{L}(?!\p{ccc=Virama})")


class _Candidate(NamedTuple):
    score: float
    root: str
    paradigm: Paradigm
    forms: dict[str, Ending]


def _roots(paradigm: Paradigm, words: list[str]) -> list[str]:
    roots = {
        word.removesuffix(ending): None for ending in paradigm.witnesses for word in words if word.endswith(ending)
    }
    # One syllable is too little: it would join any short words that happen to rhyme.
    shortest = 2 - bool(_LETTERS.search(paradigm.strip))
    return [
        root
        for root in roots
        if (len(_LETTERS.findall(root)) >= shortest or (paradigm.irregular and not root))
        and paradigm.pattern.search(root + paradigm.strip)
    ]


def _inflected(grammar: Grammar, root: str, paradigm: Paradigm, rates: Mapping[str, float]) -> list[tuple[str, Ending]]:
    def attested(stem: str) -> int:
        return sum(stem + ending.append in rates for ending in paradigm.endings if ending.fronted)

    fronted = max(grammar.fronted(root), key=attested) if paradigm.endings[-1].fronted else ""
    return [((fronted if ending.fronted else root) + ending.append, ending) for ending in paradigm.endings]


def _candidates(grammar: Grammar, rates: Mapping[str, float]) -> Iterator[_Candidate]:
    words = [word for word, rate in rates.items() if rate >= _WITNESS]
    for paradigm in grammar.paradigms:
        for root in _roots(paradigm, words):
            if root and paradigm.unless and rates.get(root + paradigm.unless, 0) >= _WITNESS:
                continue
            forms = dict(reversed([pair for pair in _inflected(grammar, root, paradigm, rates) if pair[0] in rates]))
            if not paradigm.irregular:
                total = sum(rates[form] for form in forms)
                forms = {form: end for form, end in forms.items() if rates[form] <= _LOPSIDED * (total - rates[form])}
                if sum(rates.get(root + ending, 0) for ending in paradigm.witnesses) < _WITNESS_SHARE * total:
                    continue
            if len(forms) >= paradigm.support:
                score = sum(math.log1p(rates[form] / 100) for form in forms)
                yield _Candidate(score * (1 + paradigm.irregular), root, paradigm, forms)


def induce(lexicon: Lexicon, grammar: Grammar, sound: Container[str]) -> None:
    """The best attested paradigms choose their spellings first. A new lemma needs some that are `sound`."""
    taken = {key for key, readings in lexicon.spellings.items() if any(r.weight >= CERTAIN for r in readings)}
    found, name = set[str](), sources.INFLECTED.name
    for candidate in sorted(_candidates(grammar, lexicon.rates), key=lambda candidate: -candidate.score):
        _, root, paradigm, forms = candidate
        headword = root + paradigm.strip
        free = {form: ending for form, ending in forms.items() if form not in taken and form != headword}
        if len(free) < paradigm.support or (headword in taken and headword not in found):
            continue
        if headword not in lexicon.spellings and sum(form in sound for form in (headword, *free)) < _SOUND_FORMS:
            continue
        spelled = _spelled_root(lexicon, root, forms)
        lemma = _lemma(lexicon, headword, spelled + paradigm.strip)
        for form, ending in free.items():
            lemma.votes.setdefault(part_of(ending.inflection), 1)
            lexicon.add(Reading(lemma, ending.inflection, lexicon.written.get(form, form), name), form)
        shown = Counter(ending.group for ending in free.values())
        lemma.unattested += (
            (text, ending.inflection, name)
            for text, ending in _inflected(grammar, spelled, paradigm, lexicon.rates)
            if ending.usual and shown[ending.group] >= _SHOWN
        )
        taken.update(free, [headword])
        found.add(headword)


def _spelled_root(lexicon: Lexicon, root: str, forms: dict[str, Ending]) -> str:
    """The root with the joiners that it has in its commonest form."""
    commonest = max((form for form in forms if form.startswith(root)), key=lexicon.rates.__getitem__, default=root)
    written = lexicon.written.get(commonest, commonest)
    return next(
        (written[:end] for end in range(len(root), len(written) + 1) if lexicon.key(written[:end]) == root), root
    )


def _lemma(lexicon: Lexicon, key: str, text: str) -> Lemma:
    known = (reading.lemma for reading in lexicon.spellings.get(key, ()) if reading.is_headword)
    return next(known, None) or lexicon.lemma(text, sources.INFLECTED.name, vouched=False)
