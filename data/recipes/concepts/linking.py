"""Chooses the concepts, and ranks their members among the words that the lexicons have."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from data.recipes.concepts.cldr import cldr_members
from data.recipes.concepts.everyday import everyday_members
from data.recipes.concepts.members import ISO_639_3, Member, members
from data.recipes.concepts.wordnet import interlingual_index, sense_shares, synsets
from data.recipes.languages import LANGUAGES
from data.recipes.recipe import Batch, Recipe
from data.recipes.sources import CLDR, CLDR_WORDNET, TRANSLATIONS, WIKTIONARY, WORDNET
from data.recipes.vocabulary import Vocabulary
from lexicode.formats.records import Source
from lexicode_registry.catalogue import facts

_CONCEPTS = 22_000
_MEMBERS = 2  # of one language
# Languages with few sources. A word that their lexicons lack is minted for any concept, and they count double.
_THIN = ("vi", "si", "ta", "hi")
# The other wordnets were partly built by machine, so they only link words that a lexicon has.
# The everyday word is to come before the formal one that CLDR and news text prefer.
_WEIGHTS = {TRANSLATIONS: 6, CLDR: 3, CLDR_WORDNET: 2, WIKTIONARY: 2}
_MOST_WORDS = 4
_LATE_RANK = 8


def _spelled(scripts: str) -> regex.Pattern[str]:
    # Korean has Han among its scripts, but a dictionary's Han spellings are not how its words are written.
    letters = "".join(rf"\p{{scx={script}}}" for script in scripts.replace("Hang Hani", "Hang").split())
    word = rf"(?=\p{{L}})(?:(?=[\p{{L}}\p{{M}}])[{letters}]|\u200d)+"
    return regex.compile(rf"{word}(?:[ '-]{word}){{0,{_MOST_WORDS - 1}}}")


_SPELLED = {language.tag: _spelled(language.scripts) for language in LANGUAGES}


class _Choice(NamedTuple):
    weight: float
    key: facts.Key
    source: Source


def _unit(words: Vocabulary, member: Member) -> facts.Key | None:
    """The unit that a member names. It may be one that is not minted yet."""
    _, tag, text, source = member
    key, entry = facts.word(tag, text), words.first(tag, text)
    if key in words.units:
        return key
    if entry and entry.text == text and (not entry.inflection or (source in _WEIGHTS and tag in _THIN)):
        return entry.key
    mintable = source in (CLDR, WORDNET) or (source in _WEIGHTS and tag in _THIN)
    return key if mintable and not entry and _SPELLED[tag].fullmatch(text) else None


def _choices(words: Vocabulary, stated: Sequence[Member]) -> dict[str, dict[str, list[_Choice]]]:
    """By concept and language, the best first: by the sources that agree, then by frequency."""
    votes: dict[tuple[str, facts.Key], _Choice] = {}
    for member in dict.fromkeys(stated):
        if key := _unit(words, member):
            share = sense_shares().get((member.text.lower(), member.concept), 0) if member.source == WORDNET else 0
            weight, _, source = votes.get((member.concept, key), _Choice(0, key, member.source))
            votes[member.concept, key] = _Choice(weight + _WEIGHTS.get(member.source, 1) + 3 * share, key, source)
    concepts: dict[str, dict[str, list[_Choice]]] = defaultdict(lambda: defaultdict(list))
    # A step of the Zipf scale is worth most of a source, and a word that has to be minted comes last.
    for (concept, key), choice in sorted(
        votes.items(), key=lambda v: -v[1].weight - words.units.get(v[0][1], -40) / 12
    ):
        if key in words.units or not concepts[concept].get(key.language):
            concepts[concept][key.language].append(choice)
    return concepts


def build(lexicons: Sequence[Recipe]) -> Iterator[Batch]:
    words, index = Vocabulary(lexicons), interlingual_index()
    stated = [member for tag in ISO_639_3 for member in members(tag) if member.concept in index]
    english = (Member(name, "en", word, WORDNET) for name, synset in synsets().items() for word in synset.words)
    concepts = _choices(words, [*stated, *cldr_members(stated), *everyday_members(), *english])

    def reach(concept: str) -> float:
        best = [choices[0] for choices in concepts[concept].values()]
        return sum(min(choice.weight, 2) * (1 + 2 * (choice.key.language in _THIN)) for choice in best)

    linking = (concept for concept, languages in concepts.items() if len(languages) > 1 and "en" in languages)
    stream: list[facts.Fact] = []
    sources, vouched = set(), set()
    for concept in sorted(linking, key=lambda concept: (-reach(concept), concept))[:_CONCEPTS]:
        if concept in index:
            name = facts.OutsideId("wn30", concept)
            stream += [facts.Concept(name, synsets()[concept].words[0]), facts.Identifier(name, "cili", index[concept])]
        else:
            name = facts.OutsideId("cldr", "-".join(f"{ord(character):X}" for character in concept))
            stream.append(facts.Concept(name, concepts[concept]["en"][0].key.text, CLDR.name))
        ranked = (enumerate(choices[:_MEMBERS], 1) for choices in concepts[concept].values())
        for rank, (weight, key, source) in chain.from_iterable(ranked):
            if rank > 1 and weight < 2:
                continue
            sources.add(source)
            if key not in vouched and (key not in words.units or (key in words.provisional and weight >= 2)):
                vouched.add(key)
                status = "provisional" if source == TRANSLATIONS else "active"
                stream.append(facts.Unit(key, status, None, None if key in words.units else _LATE_RANK, source.name))
            stream.append(facts.Sense(key, name, rank, source.name))
    yield WORDNET, [*sorted(sources), *stream]
