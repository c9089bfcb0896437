"""Lexicons that give a form its lemma and its cells, by their format in sources.toml."""

import csv
import gzip
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product
from typing import Any

from data.recipes.morphology import broken_plurals
from data.recipes.morphology.wordbook import Example
from data.recipes.pinned import Package
from data.recipes.recipe import Input
from lexicode.words.inventory import pairs

_ENGLISH = {
    "noun": ("N;SG", "N;PL"),
    "verb": ("V;NFIN", "V;PST", "V;V.PTCP;PST", "V;V.PTCP;PRS", "V;PRS;3;SG"),
    "adj": ("ADJ", "ADJ;CMPR", "ADJ;SPRL"),
    "adv": ("ADV", "ADV;CMPR", "ADV;SPRL"),
}
# `going` and `used` are nouns or adjectives too, but far less often than their lemmas' frequencies suggest.
_ENGLISH_FORM = 2.5


def _lemminflect(given: Input, _: Iterable[str]) -> Iterator[Example]:
    with gzip.open(given.path(), "rt", encoding="utf-8") as file:
        for lemma, part, *cells in csv.reader(file):
            if part == "verb":
                cells[1] = cells[1] or cells[0]
            yield Example(lemma, lemma, _ENGLISH[part][0])
            for cell, texts in zip(_ENGLISH[part][1:], cells, strict=True):
                # The lexicon gives a mass noun itself as a plural.
                kept = (text for text in texts.split("/") if text and (text != lemma or part == "verb"))
                yield from (Example(lemma, text, cell, _ENGLISH_FORM if lemma.islower() else 1) for text in kept)


def _rosaenlg(given: Input, name: str) -> Iterable[tuple[str, Any]]:
    """The language's three packages have one version, which the declaration gives after the language."""
    language, version = given.name.split()
    path = Package("npm", f"{language}-{name}-dict", version).path("dist", f"{name}.json")
    return dict(json.loads(path.read_bytes())).items()


_GERMAN_CASES = pairs("NOM:NOM AKK:ACC GEN:GEN DAT:DAT")
_GERMAN_TENSES = pairs("PRÄ:IND;PRS PRT:IND;PST KJ1:SBJV;PRS KJ2:SBJV;PST")


def _german_cells(given: Input) -> Iterator[tuple[str, Any, str]]:
    for lemma, entry in _rosaenlg(given, "words"):
        for (key, number), (case, ours) in product((("SIN", "SG"), ("PLU", "PL")), _GERMAN_CASES.items()):
            yield lemma, entry.get(case, {}).get(key), f"N;{ours};{number}"
    for lemma, _ in _rosaenlg(given, "adjectives"):
        yield lemma, lemma, "ADJ"
    for lemma, entry in _rosaenlg(given, "verbs"):
        yield lemma, lemma, "V;NFIN"
        yield from ((lemma, text, "V;V.PTCP;PST") for text in entry.get("PA2", ()))
        for (tense, ours), number, person in product(_GERMAN_TENSES.items(), ("SG", "PL"), "312"):
            text = entry.get(tense, {}).get(number[0], {}).get(person)
            # A separable verb is given as its two parts, which a subordinate clause writes as one word.
            yield lemma, "".join(reversed(text)) if isinstance(text, list) else text, f"V;{ours};{person};{number}"
        yield lemma, entry.get("PA1"), "V;V.PTCP;PRS"
        yield lemma, entry.get("EIZ"), "V;NFIN;LGSPEC_WITH_ZU"


def _german(given: Input, _: Iterable[str]) -> Iterator[Example]:
    return (Example(lemma, text, cell) for lemma, text, cell in _german_cells(given) if text)


# The tables' infinitives and gerunds often carry a clitic (`farvi`), so those cells are not read.
_ITALIAN_TENSES = pairs(
    "ind.pres:IND;PRS part.past:V.PTCP;PST ind.impf:IND;PST;IPFV ind.past:IND;PST;PFV ind.fut:IND;FUT cond.pres:COND "
    "sub.pres:SBJV;PRS sub.impf:SBJV;PST impr.pres:IMP"
)
_ITALIAN_AGREEMENT = pairs("S3:3;SG P3:3;PL S1:1;SG P1:1;PL S2:2;SG P2:2;PL S:MASC;SG P:MASC;PL SF:FEM;SG PF:FEM;PL")
_ITALIAN_NOMINALS = {
    "words": pairs("S:N;SG P:N;PL"),
    "adjectives": pairs("MS:ADJ;MASC;SG MP:ADJ;MASC;PL FS:ADJ;FEM;SG FP:ADJ;FEM;PL"),
}


def _italian(given: Input, _: Iterable[str]) -> Iterator[Example]:
    for name, cells in _ITALIAN_NOMINALS.items():
        for lemma, entry in _rosaenlg(given, name):
            own = {next(iter(cells)): lemma} | entry
            yield from (Example(lemma, own[key], cell) for key, cell in cells.items() if own.get(key))
    for lemma, entry in _rosaenlg(given, "verbs"):
        yield Example(lemma, lemma, "V;NFIN")
        for (name, tense), (key, agreement) in product(_ITALIAN_TENSES.items(), _ITALIAN_AGREEMENT.items()):
            mood, _, time = name.partition(".")
            if text := entry.get(mood, {}).get(time, {}).get(key):
                yield Example(lemma, text, f"V;{tense};{agreement}")


_FRENCH_PARTS = pairs("nc:N np:PROPN adj:ADJ v:V adv:ADV advneg:ADV coo:CONJ csu:CONJ prep:ADP pres:INTJ")
_FRENCH_TAGS = pairs(
    "W:NFIN P:IND;PRS K:V.PTCP;PST I:IND;PST;IPFV F:IND;FUT C:COND G:V.PTCP;PRS J:IND;PST;PFV S:SBJV;PRS T:SBJV;PST "
    "Y:IMP m:MASC f:FEM s:SG p:PL"
)
_FRENCH_TAG = re.compile(r"([WPKIFCGJSTY]*)([123]*)([mf]?)([sp]?)(?:_.*)?")


def _lefff(given: Input, _: Iterable[str]) -> Iterator[Example]:
    for line in given.path().read_text("utf-8").splitlines():
        text, kind, lemma, tag = line.split("\t")
        # Abbreviations and other spellings are filed as forms.
        if (kind == "np" and text != lemma) or (kind != "v" and len(text) < len(lemma) - 1):
            continue
        if (part := _FRENCH_PARTS.get(kind)) and (parsed := _FRENCH_TAG.fullmatch(tag)):
            tenses, persons, gender, number = parsed.groups()
            # The lexicon files a participle's use as an adjective under the verb.
            own = "V" if tenses else part
            agreement = [_FRENCH_TAGS[each] for each in gender + number]
            for tense, person in product(tenses or [""], persons or [""]):
                yield Example(lemma, text, ";".join([own, _FRENCH_TAGS.get(tense, ""), person, *agreement]))


_RUSSIAN_PARTS = pairs(
    "NOUN:N ADJF:ADJ ADJS:ADJ;LGSPEC_SHORT COMP:ADJ;CMPR VERB:V INFN:V;NFIN PRTF:V;V.PTCP GRND:V;V.CVB NUMR:NUM "
    "PRTS:V;V.PTCP;LGSPEC_SHORT NPRO:PRO ADVB:ADV PRED:ADV PREP:ADP CONJ:CONJ PRCL:PART INTJ:INTJ"
)
_RUSSIAN_TAGS = pairs(
    "nomn:NOM gent:GEN gen2:PRT datv:DAT accs:ACC acc2:ACC ablt:INS loct:ESS loc2:LOC voct:VOC sing:SG plur:PL "
    "1per:1 2per:2 3per:3 pres:PRS past:PST futr:FUT impr:IMP actv:ACT pssv:PASS Supr:SPRL"
)
_RUSSIAN_GENDERS = pairs("masc:MASC femn:FEM neut:NEUT")
_RUSSIAN_NAMES = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
_RUSSIAN_SLIPS = frozenset({"Erro", "Dist", "Init"})


@cache
def _russian_cell(part: str, grammemes: frozenset[str]) -> str:
    # A noun's gender is no inflection.
    names = _RUSSIAN_TAGS if part == "NOUN" else _RUSSIAN_TAGS | _RUSSIAN_GENDERS
    own = "PROPN" if part == "NOUN" and grammemes & _RUSSIAN_NAMES else _RUSSIAN_PARTS[part]
    own = "DET" if "Apro" in grammemes and part == "ADJF" else own
    return ";".join([own, *(tag for name, tag in names.items() if name in grammemes)])


def _pymorphy(given: Input, spellings: Iterable[str]) -> Iterator[Example]:
    import pymorphy3

    analyser = pymorphy3.MorphAnalyzer(lang=given.name, units=[pymorphy3.units.DictionaryAnalyzer()])
    for spelling in spellings:
        parses = [parse for parse in analyser.parse(spelling) if _RUSSIAN_SLIPS.isdisjoint(parse.tag.grammemes)]
        for parse in parses:
            grammemes, lemma, text = parse.tag.grammemes, parse.normal_form, spelling
            # The scores are the shares that a corpus shows the readings to have.
            weight = 0.05 + 2.5 * sum(other.score for other in parses if other.normal_form == lemma) ** 2
            if grammemes & _RUSSIAN_NAMES:
                cased = str.upper if "Abbr" in grammemes else str.capitalize
                lemma, text = cased(lemma), cased(text)
            if "Abbr" not in grammemes or lemma == text:
                yield Example(lemma, text, _russian_cell(str(parse.tag.POS), grammemes), weight)


_POLISH_PARTS = pairs(
    "subst:N depr:N adj:ADJ adv:ADV num:NUM ppron12:PRO ppron3:PRO siebie:PRO fin:V;IND;PRS bedzie:V;IND;FUT "
    "praet:V;PST cond:V;COND impt:V;IMP imps:V;PST;IMPRS inf:V;NFIN pcon:V;V.CVB;PRS pant:V;V.CVB;PST ger:V;V.MSDR "
    "pact:V;V.PTCP;ACT ppas:V;V.PTCP;PASS winien:V;PRS pred:V prep:ADP conj:CONJ comp:CONJ part:PART interj:INTJ"
)
_POLISH_TAGS = pairs(
    "sg:SG pl:PL nom:NOM gen:GEN dat:DAT acc:ACC inst:INS loc:ESS voc:VOC pri:1 sec:2 ter:3 com:CMPR sup:SPRL neg:NEG"
)
_POLISH_GENDERS = pairs("m1:MASC m2:MASC m3:MASC f:FEM n:NEUT")
# The weight of a word that is marked as rare or dated, or is only a surname. A verbal noun has a little less
# than a finite form.
_POLISH_RARE = 0.2


@cache
def _polish_cell(tag: str) -> str:
    part, *fields = (field.split(".") for field in tag.split(":"))
    if part[0] not in _POLISH_PARTS or part[0] == "prep":
        return _POLISH_PARTS.get(part[0], "")
    names = _POLISH_TAGS
    if part[0] not in ("subst", "depr", "ger", "ppron12") and ["sg"] in fields:
        names = names | _POLISH_GENDERS
    tags = ["/".join(names[value] for value in values if value in names) for values in fields]
    virile = part[0] not in ("subst", "depr") and ["pl"] in fields and ["m1"] in fields
    # The present of a perfective verb is its future.
    own = "V;IND;FUT" if part[0] == "fin" and ["perf"] in fields else _POLISH_PARTS[part[0]]
    return ";".join([own, *tags, *["MASC;HUM"] * virile])


def _morfeusz(_: Input, spellings: Iterable[str]) -> Iterator[Example]:
    import morfeusz2

    analyser = morfeusz2.Morfeusz(generate=False, praet="composite")
    for spelling in spellings:
        for _start, _end, (surface, entry, tag, names, labels) in analyser.analyse(spelling):
            if surface == spelling and (cell := _polish_cell(tag)):
                lemma = entry.partition(":")[0]
                text = spelling if lemma.islower() else spelling.upper() if lemma.isupper() else spelling.capitalize()
                weight = _POLISH_RARE ** (bool(labels) + (names == ["nazwisko"]) + tag.startswith("ger") / 4)
                yield Example(lemma, text, cell, weight)


# A reader gets its file and the language's commonest spellings, which an analyser needs to be asked about.
LEXICONS: dict[str, Callable[[Input, Iterable[str]], Iterator[Example]]] = {
    "lemminflect": _lemminflect,
    "rosaenlg-german": _german,
    "rosaenlg-italian": _italian,
    "lefff": _lefff,
    "stardict": broken_plurals.read,
    "pymorphy": _pymorphy,
    "morfeusz": _morfeusz,
}
