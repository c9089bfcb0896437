"""Lemmas, forms, their ranks and morphemes for one language. docs/reference/morphology.md gives the method."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from data.recipes.draft import Draft
from data.recipes.morphology import casing, filing, labelling, readers, sources, variants
from data.recipes.morphology.analogy import Analogy
from data.recipes.morphology.clitics import add_clitics
from data.recipes.morphology.completion import Completion
from data.recipes.morphology.compounds import add_compounds, inflect_compounds
from data.recipes.morphology.induction import induce
from data.recipes.morphology.lexicon import Example, Lexicon
from data.recipes.morphology.morphemes import add_morphemes, derivations
from data.recipes.morphology.paradigms import Grammar
from data.recipes.morphology.participles import join_participles, stand_in_adjectives
from data.recipes.morphology.ranking import rank
from data.recipes.morphology.settings import Settings
from data.recipes.morphology.unattested import add_unattested
from data.recipes.usage import Usage

# More examples than this teach nothing new. The written ones are few, so each counts as many.
_ENOUGH, _WRITTEN = 60_000, 10
# Rules read as many spellings as may be kept, and at least this many.
_FEWEST_SPELLINGS = 60_000


def apply(draft: Draft, table: Mapping[str, Any], usage: Usage) -> None:
    settings, grammar = Settings.of(draft.tag, table), Grammar.of(draft.tag)
    lexicon = Lexicon(draft.tag, usage.rates, usage.casings, usage.fold)
    paradigms = list(readers.unimorph_examples(draft.tag, settings))
    samples = [*readers.sample_examples(draft.tag, settings), *_WRITTEN * list(readers.written_examples(draft.tag))]

    # What was induced for the published release is induced anew.
    readers.read_published(lexicon, draft, but=sources.INFLECTED.name if grammar else "")
    _read_lexicons(lexicon, settings, paradigms)
    likeliest = {(lemma, text, cell[0]): Example(lemma, text, cell) for lemma, text, cell in reversed(paradigms)}
    analogy = Analogy(_lowered([*_some(labelling.known_examples(lexicon)), *_some(likeliest.values()), *samples]))
    if grammar:
        induce(lexicon, grammar, {lexicon.key(word.text) for word in usage.words})
        draft.paradigms = grammar.rules(draft.paradigms, draft.cite(sources.PARADIGMS))
    labelling.estimate_parts(lexicon, samples)
    labelling.label(lexicon, analogy)

    keys = lexicon.commonest(max(settings.forms + len(lexicon.lemmas), _FEWEST_SPELLINGS))
    if not grammar:
        completion = Completion(lexicon, analogy, _lowered([*_some(labelling.known_examples(lexicon)), *samples]))
        if settings.participles == "all":
            stand_in_adjectives(lexicon)
        completion.run(keys, (word.text for word in usage.words))
        inflect_compounds(lexicon, keys)
    _apply_rules(lexicon, settings, keys)
    _weigh(lexicon, settings)

    filing.retire(lexicon)
    words = filing.file(lexicon, draft, settings)
    add_unattested(lexicon, words, analogy, settings.forms - sum(len(word.forms) for word in words.values()))
    if settings.derivations:
        add_morphemes(draft, derivations(draft.tag, settings.derivations), usage)
    _cite(draft)


def _read_lexicons(lexicon: Lexicon, settings: Settings, paradigms: list[Example]) -> None:
    if settings.cased:
        lexicon.casings = casing.counted(lexicon, settings.cased)
    readers.read_unimorph(lexicon, paradigms)
    if settings.lemma_list:
        readers.read_lemma_list(lexicon, settings)
    readers.read_words(lexicon)
    readers.read_wordnets(lexicon, settings)
    if settings.tagged:
        readers.read_tagged(lexicon, settings.tagged)
    if settings.variants:
        variants.merge_lemmas(lexicon, settings.variants)


def _apply_rules(lexicon: Lexicon, settings: Settings, keys: list[str]) -> None:
    join_participles(lexicon, settings.participles)
    if settings.compounds:
        add_compounds(lexicon, keys, settings.compounds, capitalized_nouns=settings.capitalized_nouns)
    add_clitics(lexicon, keys)
    if settings.variants:
        variants.add_plain_spellings(lexicon, settings.variants)
    labelling.start_with_parts(lexicon, capitalized_nouns=settings.capitalized_nouns)


def _weigh(lexicon: Lexicon, settings: Settings) -> None:
    casing.add_cased_words(lexicon)
    casing.weigh_cases(lexicon, capitalized_nouns=settings.capitalized_nouns)
    rank(lexicon)
    if settings.cased:
        casing.share_by_case(lexicon)
    if settings.witness:
        readers.read_witness(lexicon, settings.witness)


def _some(examples: Iterable[Example]) -> list[Example]:
    """An even sample. More would teach nothing new."""
    listed = list(examples)
    return listed[:: len(listed) // _ENOUGH + 1]


def _lowered(examples: Iterable[Example]) -> Iterator[Example]:
    return (Example(lemma.lower(), text.lower(), cell) for lemma, text, cell in examples)


def _cite(draft: Draft) -> None:
    words = draft.words.values()
    named = {word.source for word in words} | {form.source for word in words for form in word.forms}
    named |= {link.source for word in words for link in word.links}
    for source in sources.ALL:
        if source.name in named:
            draft.cite(source)
