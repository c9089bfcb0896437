"""Gives a lemma of its own to each sound word that is not yet a headword or a form."""

from data.recipes.draft import Draft
from data.recipes.respellings import Typed
from data.recipes.usage import Usage


def add_words(draft: Draft, usage: Usage, most: int, typed: Typed) -> None:
    spelled = {usage.fold(word.text) for word in draft.words.values() if word.kind not in ("morpheme", "class")}
    spelled.update(usage.fold(form.text) for word in draft.words.values() for form in word.forms)
    # Unless a lexicon has it, a spelling that the encoder will read as a commoner word is that word.
    respelled = set[str]()
    for word in usage.words[:most]:
        folded = usage.fold(word.text)
        if folded not in spelled and (word.vouched or folded not in respelled):
            draft.add(word.text, word.source, status="active" if word.vouched else "provisional", zipf=word.zipf)
        respelled.update(typed(folded))
