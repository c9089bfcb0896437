"""Affixes, and the analyses of derived lemmas, from MorphyNet."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from data.recipes.caching import cached
from data.recipes.draft import DraftForm, DraftLink, DraftWord, LanguageDraft
from data.recipes.morphology import sources
from data.recipes.morphology.settings import LanguageSettings
from data.recipes.morphology.wordbook import WORD
from data.recipes.recipe import Input
from data.recipes.usage import WordUsage, band
from lexicode.formats.records import BOUND
from lexicode_registry.catalogue import facts
from lexicode_registry.importers import morphemes
from lexicode_registry.importers.resource import Resource

# An affix must form this many of the language's lemmas. Rarer ones are mostly slips of the source.
_PRODUCTIVE = 8
# A stem is its base with at most this many last letters changed or dropped.
_MOST_CHANGED, _SHORTEST_STEM = 3, 3


class Derivation(NamedTuple):
    word: str
    base: str
    affix: str  # with its hyphen

    @property
    def stem(self) -> str:
        """The base as the word spells it. Nothing if the parts do not spell the word."""
        word, base, letters = self.word.lower(), self.base.lower(), self.affix.strip("-").lower()
        if self.affix.endswith("-"):
            return base if word == letters + base else ""
        stem = word.removesuffix(letters)
        shared = max(_SHORTEST_STEM, len(base) - _MOST_CHANGED, len(stem) - 1)
        return stem if stem != word and stem[:shared] == base[:shared] else ""


def _read(tag: str, given: Input) -> Iterator[Derivation]:
    for entry in morphemes.read(Resource(given.path(), tag)):
        for fact in entry.facts if isinstance(entry, facts.StatedEntry) else ():
            if isinstance(fact, facts.Components) and isinstance(fact.unit, facts.Key):
                base, affix = sorted(
                    (p for p in fact.parts if isinstance(p, facts.Key)), key=lambda p: p.kind == "morpheme"
                )
                if WORD.fullmatch(affix.text.strip("-")) and affix.text.islower():
                    yield Derivation(fact.unit.text, base.text, affix.text)


def derivations(settings: LanguageSettings) -> list[Derivation]:
    given = settings.given(sources.MORPHYNET, settings.derivations)
    return cached("derivations", (settings.tag, given.pin()), lambda: list(_read(settings.tag, given)))


def add_morphemes(draft: LanguageDraft, found: list[Derivation], usage: WordUsage) -> None:
    """Analyse each lemma that a productive affix forms from a shorter lemma."""
    lemmas = {word.text: word for word in draft.words.values() if word.kind == "lemma" and word.status != "deprecated"}
    usable = [d for d in found if d.word in lemmas and d.base in lemmas and len(d.base) < len(d.word) and d.stem]
    formed = Counter(derivation.affix for derivation in usable)
    # Of two analyses, that with the longer base has one affix where the other has a run of them.
    ordered = sorted(usable, key=lambda derivation: (len(derivation.stem), formed[derivation.affix]))
    chosen = {derivation.word: derivation for derivation in ordered if formed[derivation.affix] >= _PRODUCTIVE}
    uses: dict[DraftWord, float] = defaultdict(float)
    name = sources.MORPHYNET
    for derivation in chosen.values():
        word, base, stem = lemmas[derivation.word], lemmas[derivation.base], derivation.stem
        if any(link.relation == "component" for link in word.links):
            continue
        affix = draft.add(derivation.affix, name, "morpheme")
        parts = (affix, base) if derivation.affix.endswith("-") else (base, affix)
        word.links += [DraftLink("component", place, part, name) for place, part in enumerate(parts, 1)]
        uses[affix] += usage.rates.get(usage.fold(word.text), 0)
        if stem != base.text.lower() and not any(f.inflection == BOUND and f.text == stem for f in base.forms):
            base.forms.append(DraftForm(BOUND, stem, 0, 0, name))
    for affix, total in uses.items():
        affix.zipf = affix.zipf or band(total)
