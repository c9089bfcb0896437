"""Gives a lemma of its own to each sound word that is not yet a headword or a form."""

import regex

from data.recipes.draft import LanguageDraft
from data.recipes.recipe import Limits
from data.recipes.respellings import Typed
from data.recipes.usage import WordUsage


def add_words(draft: LanguageDraft, usage: WordUsage, limits: Limits, typed: Typed) -> None:
    spelled = {usage.fold(word.text) for word in draft.words.values() if word.kind not in ("morpheme", "class")}
    spelled.update(usage.fold(form.text) for word in draft.words.values() for form in word.forms)
    # Unless a lexicon has it, a spelling that the encoder will read as a commoner word is that word.
    respelled, is_headword = set[str](), regex.compile(limits.headword).search
    for word in usage.words[: limits.most]:
        folded = usage.fold(word.text)
        is_own = folded not in respelled and is_headword(folded)
        if folded not in spelled and (word.vouched or is_own):
            draft.add(word.text, word.source, status="active" if word.vouched else "provisional", zipf=word.zipf)
        respelled.update(typed(folded))
