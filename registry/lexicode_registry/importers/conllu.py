"""CoNLL-U: the lemmas and forms that a Universal Dependencies treebank attests.

Lemmas lose the treebank's marks, and forms keep their letter case. Punctuation, numbers, typos and foreign words are
left out. A word with no lemma is provisional.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexicode.words.casing import lower
from lexicode.words.features import from_ud, inflection, own_feature, rewrite
from lexicode.words.problems import Problem
from lexicode_registry.catalogue import facts
from lexicode_registry.catalogue.scripts import in_own_script
from lexicode_registry.importers.resource import MALFORMED, LeftOut, Resource, entry

NEEDS = "word lines of ten tab-separated columns that start with the word's number"

_NUMBER = re.compile(r"\d+([-.]\d+)?")
_NO_LEMMA = ("_", "unknown", "<unknown>", "UNKNOWN")
# porta1, sum#2, and the Prague treebanks' stát-1_^(státní_útvar).
_HOMOGRAPH = re.compile(r"(?P<lemma>\D*[^\W\d_]\W??)[-#_.]?(?P<number>[1-9]\d?)(?:_[\^;:,].*)?")
_SEAM = re.compile(r"(?<=\w)[#_=+]+(?=\w)|(?<=\w-)[#_=+](?=\w)")
_MOST_SEAMS = 8
# Korean treebanks give all of a word's morphemes for its lemma. These tags mark particles, the copula and endings.
_HANGUL = re.compile("[가-힣]")
_GRAMMATICAL = re.compile(r"(?i)j|e|vcp")
_PLURAL = "들"
_ENDS_A_VERB = re.compile(r"(?i)v[vaxc]|xs[vam]|p[avx]")


class _Token(NamedTuple):
    place: str
    form: str
    lemma: str
    part_of_speech: str
    tags: str
    features: str
    head: str
    relation: str


class _Lemma(NamedTuple):
    text: str
    homograph: int = 1
    endings: tuple[str, ...] = ()


def read(resource: Resource) -> Iterator[facts.Statement]:
    language = resource.sole_language()
    for number, line in resource.lines():
        if not line.startswith("#"):
            yield entry(number, _word, line.split("\t"), language, resource)


def _word(cells: list[str], language: str, resource: Resource) -> Iterator[facts.Fact]:
    if len(cells) != 10 or not _NUMBER.fullmatch(cells[0]):
        raise Problem(MALFORMED, "the line is not ten tab-separated columns that start with a number")
    token = _Token(*cells[:8])
    if rule := _rule_against(token):
        raise LeftOut(rule)
    if token.lemma in _NO_LEMMA and token.lemma.casefold() not in token.form.casefold():
        # With no lemma, the treebank shows only that the word occurs.
        if not in_own_script(language, token.form):
            raise LeftOut("a foreign word")
        is_name = token.part_of_speech == "PROPN"
        yield facts.Frequency(language, token.form if is_name else lower(token.form, language), None)
        return
    lemma = _lemma(token)
    if lemma.text != token.lemma:
        resource.remark("lemmas are filed without the treebank's marks of morphemes, compounds and homographs")
    key = facts.word(language, lemma.text)._replace(homograph=lemma.homograph)
    form, bundle = _cased_like(lemma.text, token.form, language), from_ud(token.part_of_speech, token.features)
    if lemma.endings:
        bundle = inflection(f"{bundle};{own_feature('.'.join(lemma.endings))}")
    yield facts.StatedUnit(key)
    yield facts.StatedForm(key, bundle or rewrite(lemma.text, form), form)


def _rule_against(token: _Token) -> str:
    if not token.place.isdigit():
        return "a multiword token or an empty node"
    is_numeric = token.form[:1].isdigit() or not any(map(str.isalpha, token.form))
    if token.part_of_speech in ("PUNCT", "SYM") or is_numeric:
        return "figures or punctuation"
    if token.part_of_speech == "X" or "Foreign=Yes" in token.features:
        return "a foreign word"
    if token.relation == "goeswith" or "Typo=Yes" in token.features:
        return "a typo"
    return "a part of a word" if "-" in (token.form[0], token.form[-1], token.lemma[:1], token.lemma[-1:]) else ""


def _lemma(token: _Token) -> _Lemma:
    """A mark in a lemma is the treebank's own if the form lacks it."""
    lemma, form, homograph = token.lemma, token.form, 1
    if lemma.isalpha() or lemma == form:
        return _Lemma(lemma)
    if (numbered := _HOMOGRAPH.fullmatch(lemma[:200])) and numbered["number"] not in form:
        lemma, homograph = numbered["lemma"], int(numbered["number"])
    if "+" in lemma and _HANGUL.search(form):
        return _korean(lemma.split("+"), token)
    if "|" in lemma:
        lemma = next((choice for choice in lemma.split("|") if choice.casefold() == form.casefold()), lemma)
    parts = _SEAM.split(lemma)
    if 1 < len(parts) <= _MOST_SEAMS and not _SEAM.search(form):
        if token.part_of_speech != "VERB":
            lemma = _joined(parts, form) or lemma
        elif not form.casefold().startswith(parts[0].casefold()):
            raise LeftOut("a verb apart from its particle")
        else:
            # What `opgebeld` has at its seam is no part of `opbellen`.
            lemma = _joined(parts, form, linked=False) or "".join(parts)
    return _Lemma(lemma, homograph)


def _joined(parts: list[str], form: str, linked: bool = True) -> str:
    """The form shows what is written at each seam: nothing in `fietsbel`, `s` in `staatsbedrijf`, a hyphen, a blank."""
    *first, last = parts
    for shared in (last, last[:3], last[:1]):
        seam = ".{0,3}?" if linked and len(shared) > 1 else "[- ]?"
        if found := re.match("".join(f"{re.escape(part)}({seam})" for part in first) + re.escape(shared), form, re.I):
            return "".join(part + written.lower() for part, written in zip(first, found.groups(), strict=True)) + last
    return ""


def _korean(morphemes: list[str], token: _Token) -> _Lemma:
    tags = token.tags.split("+")
    if len(tags) == len(morphemes):
        ends = (
            place for place in range(1, len(tags)) if _GRAMMATICAL.match(tags[place]) or morphemes[place] == _PLURAL
        )
        stop = next(ends, len(tags))
        is_verb = bool(_ENDS_A_VERB.match(tags[stop - 1]))
    else:
        stop, is_verb = 1, token.part_of_speech in ("VERB", "ADJ", "AUX")
    return _Lemma("".join(morphemes[:stop]) + "다" * is_verb, endings=tuple(morphemes[stop:]))


def _cased_like(lemma: str, form: str, language: str) -> str:
    """Undo the capitals of a sentence's start or of a heading."""
    if form.casefold() == lemma.casefold():
        return lemma
    if lemma.islower():
        return lower(form, language)
    return form[0] + lower(form[1:], language) if lemma.istitle() and form.isupper() else form
