"""Corrects a published language in place, by the `[amendments]` table of its declaration.

This is for languages whose forms were made by a program of their own, and which the morphology step does not make anew.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os.path import commonprefix

import regex

from data.recipes.draft import DraftForm, DraftWord, LanguageDraft
from data.recipes.recipe import Declaration
from data.recipes.words import dictionaries
from data.recipes.words.dictionaries import DictionaryEntry
from lexicode.errors import InputError
from lexicode.words import features

# An irregular stem differs from its headword in at most this many of the last letters, its ending included.
_MOST_CHANGED = 5
_SHORTEST_STEM = 2
_HAN, _HIRAGANA = regex.compile(r"\p{Han}"), regex.compile(r"\p{Hiragana}+")


@dataclass(frozen=True)
class Amendments:
    """docs/reference/recipes.md says what each key means."""

    features: dict[str, str] = field(default_factory=dict)
    endings: dict[str, str] = field(default_factory=dict)
    verbs: int = 0
    merge_spellings: bool = False


def rename_features(draft: LanguageDraft, names: Mapping[str, str]) -> None:
    def renamed(cell: str) -> str:
        tags = cell.split(";")
        return cell if names.keys().isdisjoint(tags) else features.inflection(";".join(names.get(t, t) for t in tags))

    for word in draft.words.values():
        for form in word.forms:
            form.inflection = renamed(form.inflection)
    draft.paradigms = [rule._replace(inflection=renamed(rule.inflection)) for rule in draft.paradigms]


def _letters(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _cell(headword: str, form: str, endings: Mapping[str, str]) -> str:
    """That of the first ending that fits. A dictionary lists other verbs' forms too, which lack the headword's stem."""
    stem = len(commonprefix([headword, form]))  # noqa: RUF071
    if stem < max(_SHORTEST_STEM, len(headword) - _MOST_CHANGED):
        return ""
    return next((cell for ending, cell in endings.items() if form.endswith(ending)), "")


def add_listed_forms(
    draft: LanguageDraft, entries: Iterable[DictionaryEntry], source: str, amendments: Amendments
) -> None:
    """Give the commonest verbs the forms that a dictionary lists, where their endings name their cells."""
    endings = {_letters(ending): cell and features.inflection(cell) for ending, cell in amendments.endings.items()}
    spelled = {text for _, text, _ in draft.words} | {form.text for word in draft.words.values() for form in word.forms}
    found = ((draft.find(entry.headword), entry) for entry in entries if entry.parts & {"V", "ADJ"})
    verbs = [(word, entry) for word, entry in found if word and word.forms]
    verbs.sort(key=lambda verb: -_band(verb[0]))
    for word, entry in verbs[: amendments.verbs]:
        for text in entry.forms:
            if text not in spelled and (cell := _cell(_letters(word.text), _letters(text), endings)):
                word.forms.append(DraftForm(cell, text, 0, 0, source))
                spelled.add(text)


def _band(word: DraftWord) -> int:
    return max([word.zipf, *(form.zipf for form in word.forms)])


def _is_respelled(one: str, other: str) -> bool:
    """Other Han characters mark another shade of meaning, and two spellings in hiragana are two pronunciations."""
    first, second = _HAN.findall(one), _HAN.findall(other)
    return (first == second or not first or not second) and not _HIRAGANA.fullmatch(one + other)


def merge_spellings(draft: LanguageDraft, entries: Iterable[DictionaryEntry], source: str) -> None:
    """Of the lemmas that are spellings of one word, the commonest takes the others' forms and succeeds them."""
    families: dict[str, list[DraftWord]] = {}
    for entry in entries:
        if entry.spelling_of and (word := draft.find(entry.headword)) and word.status != "deprecated":
            families.setdefault(entry.spelling_of, []).append(word)
    for family in families.values():
        heir, *others = sorted(family, key=lambda word: (-_band(word), word.text))
        for word in (word for word in others if _is_respelled(word.text, heir.text)):
            heir.forms += [DraftForm("", word.text, word.zipf, word.rank, source), *word.forms]
            draft.deprecate(word, [heir], source)


def apply(draft: LanguageDraft, declaration: Declaration) -> None:
    try:
        amendments = Amendments(**declaration.amendments)
    except TypeError as error:
        keys = ", ".join(Amendments.__annotations__)
        raise InputError(f"[amendments] of {declaration.tag} has an unknown key; use {keys}") from error
    if amendments.features:
        rename_features(draft, amendments.features)
    for given in declaration.inputs:
        if given.dataset.format in dictionaries.FORMATS and not given.dataset.cognates:
            if amendments.verbs:
                add_listed_forms(draft, dictionaries.entries(given), draft.cite(given.dataset.source), amendments)
            if amendments.merge_spellings:
                merge_spellings(draft, dictionaries.entries(given), draft.cite(given.dataset.source))
