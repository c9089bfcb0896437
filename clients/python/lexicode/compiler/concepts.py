"""Which words share a concept's row."""

from collections import defaultdict

import numpy as np

from lexicode.compiler.lexicon import Lexicon
from lexicode.support.arrays import Numbers
from lexicode.words.listing import DEPRECATED


def shared_rows(lexicon: Lexicon, usable_words: list[Numbers]) -> Numbers:
    """For each unit, the concept whose row it shares, or else itself.

    A concept takes one word a language, so that synonyms stay distinct, and a word joins one concept. First-ranked
    members are placed before the others, and among them the concepts that span most languages first.
    """
    units, links = lexicon.units, lexicon.links["concept"]
    usable = np.zeros(len(units), bool)
    usable[lexicon.spellings["unit"][np.concatenate(usable_words)]] = True
    words = lexicon.by_id.of(links["unit"])
    links, words = links[usable[words]], words[usable[words]]
    concepts, languages = lexicon.by_id.of(links["target"]), units["language"][words]
    breadth = np.bincount(np.unique(concepts.astype(np.int64) << 8 | languages) >> 8, minlength=len(units))[concepts]
    order = np.lexsort((links["unit"], links["target"], -breadth, links["position"]))
    order = order[((breadth > 1) & (units["status"][concepts] != DEPRECATED))[order]]

    members: dict[int, dict[int, int]] = defaultdict(dict)
    placed = set()
    for concept, language, word in np.stack([concepts, languages, words], axis=1)[order].tolist():
        if word not in placed and language not in members[concept]:
            members[concept][language] = word
            placed.add(word)
    shared = np.arange(len(units), dtype=np.int32)
    for concept, by_language in members.items():
        if len(by_language) > 1:
            shared[list(by_language.values())] = concept
    return shared
