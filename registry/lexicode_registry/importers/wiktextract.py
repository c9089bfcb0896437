"""Wiktionary as wiktextract gives it, on kaikki.org for instance: one entry a line.

Romanizations, table labels, derived words and forms of several words are left out. Wiktionary's own language codes
(`gem-pro`) are refused, and `sh` is `sr` or `sr-Latn`. A form with two persons, moods or cases fills a cell for each.
"""

import re
from collections.abc import Iterator
from functools import partial

from lexicode.words.features import bundles, own_feature, rewrite
from lexicode.words.inventory import pairs
from lexicode.words.problems import Problem, quoted
from lexicode.words.tags import canonical_tag
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.orthography import orthography
from lexicode_registry.catalogue.scripts import in_own_script, script_of
from lexicode_registry.importers.documents import Json, read_objects, text
from lexicode_registry.importers.resource import OTHER_LANGUAGE, LeftOut, Resource, entry
from lexicode_registry.importers.terms import FEATURES, PARTS_OF_SPEECH
from lexicode_registry.importers.words import NO_VALUE, is_no_form, word_or_affix

NEEDS = "one JSON object a line, with word, lang_code and pos"

# Wiktionary makes up codes with hyphens for languages that ISO lacks. They look like BCP 47, and mean something else.
_TAGS = pairs("nds-de:nds-DE nds-nl:nds-NL zh-min-nan:nan nan-hbl:nan fr-CA:fr-CA")
_AFFIXES = frozenset(pairs("affix prefix suffix infix interfix circumfix root combining_form"))
_NOT_WORDS = frozenset(pairs("romanization character punct symbol syllable soft-redirect hard-redirect"))
_OTHER_WORDS = frozenset(pairs("agent diminutive augmentative abbreviation contraction noun-from-adj"))
_NOT_FORMS = frozenset(
    pairs(
        "table-tags inflection-template class romanization transliteration canonical auxiliary also classifier counter "
        "error-unrecognized-form error-unknown-tag misspelling"
    )
)
# These describe the lemma or its spelling. So do tags with a capital, which are places and periods.
_LABELS = frozenset(pairs("kanji hiragana katakana kyūjitai shinjitai hanja hangeul strong weak slang vulgar regional"))
# Where a language has both, `prepositional` has taken the tag that `locative` has elsewhere.
_OWN_MEANINGS = {"ru": {"locative": "LOC"}}
_ELIDED = re.compile(r"\w{1,2}(?=['’])")


def read(resource: Resource) -> Iterator[facts.Statement]:
    return read_objects(resource, partial(_entry, resource), "an entry with word, lang_code and pos")


def _entry(resource: Resource, line: int, value: Json) -> Iterator[facts.Statement]:
    if "redirect" in value:
        raise LeftOut("a letter, a symbol or a redirect")
    word, category, senses = text(value["word"]), text(value["pos"]), value.get("senses", [])
    language = _language(text(value["lang_code"]), word, resource)
    # A Chinese character's senses as a word are listed under the character.
    is_word = category == "character" and script_of(word[:1]) == "Hani" and in_own_script(language, word) and senses
    if category in _NOT_WORDS and not is_word:
        raise LeftOut("a letter, a symbol or a redirect")
    if senses and all("misspelling" in sense.get("tags", []) for sense in senses):
        raise LeftOut("a misspelling")
    if senses and all(sense.get("form_of") and _inflects(category, sense.get("tags", [])) for sense in senses):
        for sense in senses:
            lemma = word_or_affix(language, _unaided(text(sense["form_of"][0]["word"]), word, language))
            yield facts.StatedEntry(
                line, (facts.StatedUnit(lemma), *_forms(lemma, word, category, sense.get("tags", [])))
            )
        return
    key = facts.Key("morpheme", language, word) if category in _AFFIXES else word_or_affix(language, word)
    yield facts.StatedEntry(line, (facts.StatedUnit(key),))
    for sense in senses[:1]:
        yield from (
            facts.StatedEntry(line, (facts.StatedNote(key, "gloss", text(g)),)) for g in sense.get("glosses", [])[-1:]
        )
    for form in value.get("forms", []):
        yield entry(line, _listed_form, key, category, text(form.get("form", "")), form.get("tags", []))


def _language(code: str, word: str, resource: Resource) -> str:
    if code == "sh":
        # Serbo-Croatian has an entry in each alphabet.
        code = "sr" if in_own_script("sr", word) else "sr-Latn"
        if resource.language and canonical_tag(resource.language) != code:
            raise LeftOut(OTHER_LANGUAGE)
    if "-" not in code or code in _TAGS:
        return resource.chosen(_TAGS.get(code, code))
    if resource.language:
        raise LeftOut(OTHER_LANGUAGE)
    what = "a reconstructed language" if code.endswith("-pro") else "a language with no BCP 47 tag"
    raise Problem("bad-language", f"{quoted(code)} is Wiktionary's own code for {what}; leave its entries out")


def _listed_form(key: facts.Key, category: str, written: str, tags: list[str]) -> list[facts.StatedForm]:
    spelled = _unaided(written, key.text, key.language)
    if not _NOT_FORMS.isdisjoint(tags):
        raise LeftOut("a table's label or a romanization")
    if not _inflects(category, tags):
        raise LeftOut("a derived word")
    if is_no_form(spelled, key.text) or not any(map(str.isalnum, spelled)):
        raise LeftOut(NO_VALUE)
    if in_own_script(key.language, key.text) and not in_own_script(key.language, spelled):
        raise LeftOut("a table's label or a romanization")
    elided = _ELIDED.match(spelled)
    has_pronoun = elided and not key.text.startswith(elided[0])
    if has_pronoun or len(spelled.split()) > len(key.text.split()) or "multiword-construction" in tags:
        raise LeftOut("a form with its pronoun, article or auxiliary")
    return _forms(key, spelled, category, tags)


def _inflects(category: str, tags: list[str]) -> bool:
    """`Fahrer` is listed as a form of `fahren`, and `Fahrerin` of `Fahrer`, but they are words of their own."""
    other_sex = category == "noun" and set(tags) - {"form-of"} in ({"feminine"}, {"masculine"})
    return _OTHER_WORDS.isdisjoint(tags) and not other_sex


def _unaided(spelled: str, headword: str, language: str) -> str:
    """Tables have marks of stress and length that a page's title lacks. One that the title has is the word's own."""
    unmarked = partial(orthography(language).unmarked, from_dictionary=True)
    return unmarked(spelled) if unmarked(headword) == headword else spelled


def _forms(key: facts.Key, spelled: str, category: str, tags: list[str]) -> list[facts.StatedForm]:
    is_spelling = "alternative" in tags or (tags and _LABELS.issuperset(tags))
    # The other tags of an alternative spelling say where and when it is used.
    tags = [tag for tag in tags if tag in FEATURES or not (is_spelling or tag in _LABELS or tag[:1].isupper())]
    if "conditional" in tags:
        # Some tables list it among the tenses of the indicative.
        tags = [tag for tag in tags if tag != "indicative"]
    meanings = FEATURES | _OWN_MEANINGS[key.language] if key.language in _OWN_MEANINGS else FEATURES
    features = list(filter(None, (meanings[tag] if tag in meanings else own_feature(tag) for tag in tags)))
    if not features:
        return [facts.StatedForm(key, "" if is_spelling else rewrite(key.text, spelled), spelled)]
    return [
        facts.StatedForm(key, bundle, spelled) for bundle in bundles([PARTS_OF_SPEECH.get(category, ""), *features])
    ]
