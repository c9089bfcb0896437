"""Fills a lexicon from the published release, the language's tables, UniMorph, Wiktionary and simplemma."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

import regex
from simplemma.strategies.dictionaries.dictionary_factory import _load_dictionary_from_disk

from data.recipes.caching import cached, code
from data.recipes.draft import Draft, Form, Word
from data.recipes.morphology import sources
from data.recipes.morphology.lexicon import (
    CERTAIN,
    PARTS_OF_SPEECH,
    UNLABELLED,
    Example,
    Lexicon,
    Reading,
    markedness,
    part_of,
)
from data.recipes.morphology.settings import Settings, table
from data.recipes.pinned import NLTK_DATA, Repository
from lexicode.formats.records import BOUND
from lexicode.words import features
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.orthography import orthography
from lexicode_registry.importers import omw, unimorph
from lexicode_registry.importers.resource import Resource

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’\u200c\u200d·-][\p{L}\p{M}]+)*")

# A lemma list gives the commoner lemma of an ambiguous form, and OpenCorpora has counts of each reading.
_CHOSEN, _SCORED = 2.5, ("opencorpora",)
# This many of its lemmas are read for each new one of the budget, because some turn out to be forms.
_CANDIDATES = 1.4
# Only the commonest lemmas have forms that look nothing like them.
_SUPPLETIVE = 200
# A list that gives a lemma more forms than this has generated them blindly.
_LARGEST_PARADIGM = 400
# A function word may be a noun too, so the table does not silence the dictionaries.
_TABLE_VOTES = 16
_SENSE_PARTS = {"1": "N", "2": "V", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_SYNSET_PARTS = {"n": "N", "v": "V", "a": "ADJ", "r": "ADV"}


def read_published(lexicon: Lexicon, draft: Draft, *, but: str = "") -> None:
    """Take the draft's lemmas with their forms, except those of the source `but`."""
    for word in draft.words.values():
        if word.kind == "lemma" and word.status != "deprecated" and word.homograph == 1:
            lemma = lexicon.lemma(word.text, word.source, vouched=word.status == "active", weight=_weight(word))
            lemma.published, lemma.leading = True, word.rank == 0
            for form in sorted(word.forms, key=lambda form: form.rank):
                # The frequency lists count `l'` as `l`, so an elision keeps its published band.
                if form.zipf and form.text.endswith("'"):
                    lexicon.rates.setdefault(lexicon.key(form.text), 10 ** (form.zipf / 10))
                if form.inflection != BOUND and form.source != but:
                    cell = (
                        form.inflection if features.is_bundle(form.inflection) else UNLABELLED * bool(form.inflection)
                    )
                    lexicon.add(Reading(lemma, cell, form.text, form.source, _weight(form), published=True))


def _weight(reading: Word | Form) -> float:
    return _CHOSEN if reading.rank == 0 and reading.source in _SCORED else 1


def read_words(lexicon: Lexicon) -> None:
    """The table of closed classes, irregular forms and abbreviations, whose readings come before all others.

    A row holds a lemma and its forms, each `text` or `text=FEATURES`. Or it holds `*` or a part of speech, and
    headwords. In a text, `_` is a space.
    """
    for first, items in table(lexicon.tag, "words"):
        listing = first == "*" or first in PARTS_OF_SPEECH
        for headword in items.split() if listing else [first]:
            lemma = lexicon.lemma(headword, sources.WORD_TABLES.name)
            lemma.fixed = True
            if first in PARTS_OF_SPEECH:
                lemma.vote(first, _TABLE_VOTES)
            for item in [headword] if listing else [headword, *items.split()]:
                text, _, written = item.replace("_", " ").partition("=")
                key, cell = lexicon.key(text), features.inflection(written)
                others = lexicon.spellings.setdefault(key, [])
                others[:] = [r for r in others if r.lemma is not lemma or r.text != text or (r.inflection and not cell)]
                others.append(Reading(lemma, cell, text, sources.WORD_TABLES.name, CERTAIN))


def written_examples(tag: str) -> Iterator[Example]:
    """The table of model paradigms, which only teach. A row holds a lemma and its forms, each `text=FEATURES`."""
    for lemma, items in table(tag, "examples"):
        for text, _, written in (item.partition("=") for item in items.split()):
            yield Example(lemma, text, features.inflection(written))


def _triples(tag: str, path: Path, mislabelled: list[str]) -> list[Example]:
    """The single words of a UniMorph file, each spelling's likeliest cell first."""
    habits = orthography(tag)

    @cache
    def spelled(text: str) -> str:
        text = (
            text
            if text.isascii()
            else habits.unmarked(habits.in_one_alphabet(habits.recoded(text)), from_dictionary=True)
        )
        return text if WORD.fullmatch(text) else ""

    @cache
    def bundle(written: str) -> str:
        part = part_of(written)
        # Features outside the schema are mostly slips, and no reader could tell what the others mean.
        known = (name for name in written.split(";") if "LGSPEC_" not in name)
        return part if part in mislabelled or not part else ";".join(known)

    entries = (each for each in unimorph.read(Resource(path, tag)) if isinstance(each, facts.Entry))
    forms = (fact for entry in entries for fact in entry.facts if isinstance(fact, facts.Form))
    found = (
        Example(spelled(form.unit.text), spelled(form.text), bundle(form.inflection))
        for form in forms
        if isinstance(form.unit, facts.Key) and " " not in form.text
    )
    return sorted(dict.fromkeys(filter(all, found)), key=lambda example: markedness(example.inflection))


def _cached_triples(tag: str, path: Path, settings: Settings) -> list[Example]:
    key = path.parts[-4:], tag, settings.mislabelled, code("morphology/readers.py")
    return cached("triples", key, lambda: _triples(tag, path, settings.mislabelled))


def unimorph_examples(tag: str, settings: Settings) -> Iterator[Example]:
    """The declared files, each `REPOSITORY/COMMIT/FILE`."""
    for name, commit, file in (place.split("/", 2) for place in settings.unimorph):
        yield from _cached_triples(tag, Repository(f"https://github.com/unimorph/{name}", commit).path(file), settings)


def sample_examples(tag: str, settings: Settings) -> list[Example]:
    return (
        _cached_triples(tag, sources.EXAMPLES_PIN.path("task1", settings.examples), settings)
        if settings.examples
        else []
    )


def read_unimorph(lexicon: Lexicon, examples: list[Example]) -> None:
    """Take the paradigms of which the frequency lists have some spelling."""
    source = sources.UNIMORPH.name
    keys = lexicon.keys("\n".join(example.text for example in examples))
    used = {example.lemma for example, key in zip(examples, keys, strict=False) if key in lexicon.rates}
    for (headword, text, cell), key in zip(examples, keys, strict=False):
        if headword in used and text[0].isupper() == headword[0].isupper():
            lemma = lexicon.lemma(headword, source)
            lemma.votes.setdefault(part_of(cell), 1)
            lemma.defined = True
            cell = cell if ";" in cell else UNLABELLED
            if key not in lexicon.rates:
                lemma.unattested.append((text, cell, source))
            elif text != headword and not any(r.inflection == cell and r.text == text for r in lexicon.of(lemma, key)):
                lexicon.add(Reading(lemma, cell, text, source), key)


def _senses(tag: str, *place: str) -> dict[str, list[str]]:
    def read() -> dict[str, list[str]]:
        senses, habits = defaultdict(list), orthography(tag)
        path = NLTK_DATA.path("lib", "nltk_data", "corpora", *place)
        for entry in omw.read(Resource(path)):
            for fact in entry.facts if isinstance(entry, facts.Entry) else ():
                if (
                    isinstance(fact, facts.Sense)
                    and isinstance(fact.unit, facts.Key)
                    and WORD.fullmatch(fact.unit.text)
                ):
                    assert isinstance(fact.concept, facts.OutsideId)
                    senses[habits.unmarked(habits.recoded(fact.unit.text), from_dictionary=True)].append(
                        fact.concept.value
                    )
        return dict(senses)

    return cached("senses", (tag, place, NLTK_DATA), read)


def read_wordnets(lexicon: Lexicon, settings: Settings) -> None:
    """Wiktionary gives headwords and parts of speech. A wordnet, which is partly made by machine, only the latter."""
    if settings.wiktionary:
        for text, synsets in _senses(lexicon.tag, "extended_omw", "wikt", f"wn-wikt-{settings.wiktionary}.tab").items():
            if text in lexicon.lemmas or lexicon.key(text) in lexicon.rates:
                lemma = lexicon.lemma(text, sources.WIKTIONARY.name)
                lemma.senses, lemma.defined = frozenset(synsets), True
                for synset in synsets:
                    lemma.vote(_SYNSET_PARTS.get(synset[-1], "N"))
    if settings.wordnet:
        for text, synsets in _senses(lexicon.tag, "omw-1.4", f"{settings.wordnet}.tab").items():
            for synset in synsets if text in lexicon.lemmas else ():
                lexicon.lemmas[text].defined = True
                lexicon.lemmas[text].vote(_SYNSET_PARTS.get(synset[-1], "N"), 0.5)


def read_tagged(lexicon: Lexicon, place: str) -> None:
    """A wordnet's index says how often a corpus has each sense, which shows a lemma's usual part of speech."""
    for line in NLTK_DATA.path("lib", "nltk_data", "corpora", place).read_text("utf-8").splitlines():
        key, _, _, times = line.split()
        text, _, position = key.partition("%")
        if times != "0" and (lemma := lexicon.lemmas.get(text)):
            lemma.vote(_SENSE_PARTS[position[0]], int(times))


def _lemma_list(name: str) -> dict[str, str]:
    """Each lemma's forms, one a line."""

    def read() -> dict[str, str]:
        forms = defaultdict(list)
        # The public view decodes every entry three times over, and there are 25 million.
        for text, lemma in _load_dictionary_from_disk(name).items():
            forms[lemma].append(text)
        return {lemma.decode(): b"\n".join(texts).decode() for lemma, texts in forms.items()}

    return cached("lemma-list", (name, version("simplemma")), read)


def read_lemma_list(lexicon: Lexicon, settings: Settings) -> None:
    """The attested forms of simplemma's commoner lemmas."""
    lists, rates, name = _lemma_list(settings.lemma_list), lexicon.rates, sources.LEMMA_LISTS.name
    uses = {lemma: sum(filter(None, map(rates.get, set(lexicon.keys(texts))))) for lemma, texts in lists.items()}
    habits, vacancies = orthography(lexicon.tag), _CANDIDATES * settings.lemmas
    for place, listed in enumerate(sorted(filter(uses.get, lists), key=uses.__getitem__, reverse=True)):
        headword = listed if listed.isascii() else habits.recoded(listed)
        if headword not in lexicon.lemmas and ((vacancies := vacancies - 1) < 0 or not WORD.fullmatch(headword)):
            continue
        lemma, own_key = lexicon.lemma(headword, name), lexicon.key(headword)
        texts = lists[listed].split("\n")
        lemma.listed = lists[listed] if len(texts) <= _LARGEST_PARADIGM else ""
        for text, key in zip(texts, lexicon.keys(lists[listed]), strict=True):
            if key == own_key or key not in rates or (place > _SUPPLETIVE and not resembles(own_key, key)):
                continue
            if known := [r for r in lexicon.spellings.get(key, ()) if r.lemma is lemma and len(r.text) == len(text)]:
                for reading in known:
                    reading.weight = _CHOSEN
            elif (key.isalpha() or WORD.fullmatch(key)) and (cased := cased_like(headword, text, lexicon)):
                lexicon.add(Reading(lemma, UNLABELLED, cased, name, _CHOSEN), key)


def resembles(lemma: str, form: str) -> bool:
    """The lists file some words under another word of the same phrase."""
    return lemma[0] in form[:7] or lemma[1:3] in form


def cased_like(headword: str, text: str, lexicon: Lexicon) -> str:
    """A form in its headword's letter case. Nothing if a name is said to have a form in lower case."""
    if headword.islower():
        return text if text.islower() else lexicon.fold(text)
    return text if text[0].isupper() == headword[0].isupper() else ""


def read_witness(lexicon: Lexicon, place: str) -> None:
    """A pronunciation lexicon vouches for a lemma if it has the headword, or two of its forms."""
    lines = sources.WITNESS_PIN.path(place).read_text("utf-8").splitlines()
    seen = dict.fromkeys(lexicon.lemmas.values(), 0)
    for key in {lexicon.key(line.partition("\t")[0]) for line in lines}:
        for reading in lexicon.spellings.get(key, ())[:1]:
            seen[reading.lemma] += 1 if reading.text != reading.lemma.text else 2
    for lemma, times in seen.items():
        if times >= 2 and not lemma.vouched:
            lemma.vouched, lemma.source = True, sources.WITNESS.name
