"""Spends the language's budget of lemmas and forms, and writes the ranked readings into the draft."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from data.recipes.draft import Draft, Form, Word
from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import Lemma, Lexicon, Reading
from data.recipes.morphology.settings import Settings
from data.recipes.usage import band
from lexicode.formats.records import BOUND

# A reading with less of its spelling than this is not listed. A published one goes only if it was a guess.
_NEGLIGIBLE, _OVERTURNED = 0.08, 0.003
# A spelling in another letter case needs less, but more than careless typing gives it.
_OTHER_CASE = 0.04
_TRUE_CASE, _SHORTEST_HEIR, _HEIR_USES = 0.9, 3, 1.6
# This many lemmas get every cell that a spelling fills; the others, the likeliest.
_DETAILED = 300
# A lemma that nothing vouches for needs this many attested spellings.
_WITNESSES = 2
# What a variant that no list counts apart is taken to have of its form's uses.
_VARIANT_SHARE = 0.3
# An abbreviation has its dots in this share of its uses, and is used at least this often in a billion words.
_DOTTED, _UNCOUNTED = 0.7, 20_000


def retire(lexicon: Lexicon) -> None:
    """Give a successor to each provisional lemma that is another's form, or a name in the wrong letter case."""
    firsts = {readings[0].lemma for key, readings in lexicon.spellings.items() if key in lexicon.rates}
    uses = lexicon.uses()
    for lemma in lexicon.lemmas.values():
        if lemma.published and not lemma.vouched:
            readings = lexicon.spellings.get(key := lexicon.key(lemma.text), [])
            # A lemma is hardly the owner of a word that is most of its uses.
            is_form = (
                lemma not in firsts and readings and uses[readings[0].lemma] >= _HEIR_USES * lexicon.rates.get(key, 0)
            )
            heir = _in_true_case(lexicon, lemma, readings) or (_owner(lemma, readings) if is_form else None)
            if heir and heir.successor is None:
                lemma.successor = heir
                lexicon.retired.append(lemma)


def _in_true_case(lexicon: Lexicon, lemma: Lemma, readings: list[Reading]) -> Lemma | None:
    shares = lexicon.casings.get(lexicon.key(lemma.text), {})
    for reading in readings:
        if reading.is_headword and reading.lemma is not lemma and lemma.text.islower():
            mixed = reading.lemma.vouched and not reading.text[1:].islower() and not reading.text.isupper()
            if mixed or shares.get(reading.text, 0) > _TRUE_CASE:
                return reading.lemma
    return None


def _owner(lemma: Lemma, readings: list[Reading]) -> Lemma | None:
    own = sum(reading.share for reading in readings if reading.lemma is lemma and reading.is_headword)
    if (first := readings[0]).text != lemma.text or own > 2 * _NEGLIGIBLE:
        return None
    # A rule cannot tell a name from a form, as `Adele` from one of `Adel`, and finds short hosts anywhere.
    doubtful = lemma.text.istitle() or (len(first.lemma.text) < _SHORTEST_HEIR and not first.lemma.text.isupper())
    return None if doubtful and first.source == sources.RULES.name else first.lemma


def _is_twin(lexicon: Lexicon, lemma: Lemma) -> bool:
    """Whether the headword is another word with a capital, as any German adjective or infinitive may be."""
    readings = lexicon.spellings.get(lexicon.key(lemma.text), ())
    return lemma.text.istitle() and any(reading.text.islower() for reading in readings)


def _chosen_lemmas(lexicon: Lexicon, settings: Settings) -> dict[Lemma, float]:
    """The published lemmas and the most used new ones, commonest first."""
    uses: dict[Lemma, float] = defaultdict(float)
    witnesses: dict[Lemma, int] = defaultdict(int)
    for key, readings in lexicon.spellings.items():
        texts, rate = set[str](), lexicon.rates.get(key, 0)
        for reading in readings if rate else ():
            if reading.text not in texts and (not texts or reading.share >= _OTHER_CASE):
                texts.add(reading.text)
                uses[reading.lemma] += rate * reading.share
                witnesses[reading.lemma] += 1

    def is_sound(lemma: Lemma) -> bool:
        if not settings.capitalized_twins and _is_twin(lexicon, lemma):
            return False
        if settings.defined_only or lemma.stand_in:
            return lemma.defined
        return lemma.vouched or witnesses[lemma] >= _WITNESSES or lemma.text[1:] != lemma.text[1:].lower()

    sound = (lemma for lemma in uses if not lemma.published and is_sound(lemma))
    new = heapq.nlargest(settings.lemmas, sound, key=lambda lemma: uses[lemma] * min(witnesses[lemma], 3))
    settled = (m for m in lexicon.lemmas.values() if m.published or m.fixed)
    heirs = (lemma.successor for lemma in lexicon.retired if lemma.successor and lemma.published)
    chosen = [lemma for lemma in dict.fromkeys((*settled, *new, *heirs)) if not lemma.successor]
    return {lemma: uses[lemma] for lemma in sorted(chosen, key=lambda lemma: -uses[lemma])}


def _worth_listing(readings: list[Reading], lemmas: dict[Lemma, float], detailed: set[Lemma]) -> list[Reading]:
    if len(readings) == 1:
        return readings if readings[0].lemma in lemmas else []
    kept: list[Reading] = []
    for reading in readings:
        if reading.lemma not in lemmas:
            continue
        if reading.is_headword or reading.source == sources.WORD_TABLES.name:
            wanted = True
        elif reading.published:
            wanted = reading.share >= _OVERTURNED or reading.source not in sources.GUESSES
        else:
            part = reading.inflection[:1]
            again = any(r.lemma is reading.lemma and r.text == reading.text and r.inflection[:1] == part for r in kept)
            # The encoder tells spellings apart by their case, so each needs its best reading.
            floor = _NEGLIGIBLE if any(r.text == reading.text for r in kept) else _OTHER_CASE
            wanted = reading.share >= floor and (not again or reading.lemma in detailed)
        if wanted and not any(
            r.lemma is reading.lemma and r.text == reading.text and r.inflection == reading.inflection for r in kept
        ):
            kept.append(reading)
    return kept


def _abbreviation_rate(lexicon: Lexicon, key: str) -> float:
    """The lists drop a last dot, so they cannot tell `Dr.` from `Dr`, and they split at spaces."""
    return max(lexicon.rates.get(key.replace(" ", "").rstrip("."), 0) * _DOTTED, _UNCOUNTED)


def _chosen_spellings(
    lexicon: Lexicon, lemmas: dict[Lemma, float], limit: int
) -> Iterator[tuple[float, list[Reading]]]:
    """With their uses: all that is published or a headword, and then the commonest forms."""
    detailed, optional = set(list(lemmas)[:_DETAILED]), []
    for key, readings in lexicon.spellings.items():
        if kept := _worth_listing(readings, lemmas, detailed):
            rate = _abbreviation_rate(lexicon, key) if "." in key else lexicon.rates.get(key, 0)
            if any(r.published or not r.inflection or r.source == sources.WORD_TABLES.name for r in kept):
                yield rate, kept
                limit -= sum(not reading.is_headword for reading in kept)
            else:
                optional.append((rate, kept))
    for rate, kept in sorted(optional, key=lambda option: -option[0]):
        if (limit := limit - len(kept)) < 0:
            return
        yield rate, kept


def file(lexicon: Lexicon, draft: Draft, settings: Settings) -> dict[Lemma, Word]:
    """Returns the words, commonest first."""
    lemmas = _chosen_lemmas(lexicon, settings)
    words: dict[Lemma, Word] = {}
    for lemma in lemmas:
        word = words[lemma] = draft.add(lemma.text, lemma.source)
        word.status, word.source = "active" if lemma.vouched else "provisional", lemma.source
        word.forms = [form for form in word.forms if form.inflection == BOUND]
    for rate, readings in _chosen_spellings(lexicon, lemmas, settings.forms):
        for rank, reading in enumerate(readings):
            word, uses = words[reading.lemma], rate * reading.share
            if rank and reading.lemma is readings[0].lemma and reading.text != readings[0].text:
                uses *= _VARIANT_SHARE
            zipf = band(uses)
            if reading.is_headword:
                word.zipf, word.rank = zipf or word.zipf * (word.id > 0), rank
            else:
                word.forms.append(Form(reading.inflection, reading.text, zipf, rank, reading.source))
    for word in words.values():
        word.forms.sort(key=lambda form: -form.zipf)
    for lemma in lexicon.retired:
        heir = lemma
        while heir.successor:
            heir = heir.successor
        if lemma.published and (old := draft.find(lemma.text)) and heir in words:
            draft.deprecate(old, [words[heir]], sources.RULES.name)
    return words
