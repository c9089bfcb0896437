"""Wikidata lexemes, as the dump and Special:EntityData give them."""

from collections.abc import Iterator
from functools import partial

from lexicode.words.features import bundles, own_feature, rewrite
from lexicode.words.inventory import pairs
from lexicode.words.problems import quoted
from lexicode.words.tags import canonical_tag
from lexicode_registry.catalogue import facts
from lexicode_registry.importers.documents import Json, read_objects, text
from lexicode_registry.importers.resource import LeftOut, Resource, entry
from lexicode_registry.importers.words import label, word_or_affix

NEEDS = "JSON lexemes, each with an id and lemmas"

_CATEGORIES = pairs(
    "Q1084:N Q147276:PROPN Q24905:V Q34698:ADJ Q380057:ADV Q36224:PRO Q468801:PRO Q63116:NUM Q576271:DET Q103184:ART "
    "Q4833830:ADP Q161873:ADP Q134316:ADP Q36484:CONJ Q184943:PART Q83034:INTJ"
)
_AFFIXES = ("Q62155", "Q134830", "Q102047", "Q201322", "Q43249")
_FEATURES = _CATEGORIES | pairs(
    # Number, person and gender.
    "Q110786:SG Q146786:PL Q110022:DU Q21714344:1 Q51929049:2 Q51929074:3 Q51929218:1;SG Q51929369:2;SG "
    "Q51929447:3;SG Q51929290:1;PL Q51929403:2;PL Q51929517:3;PL Q499327:MASC Q1775415:FEM Q1775461:NEUT "
    "Q1305037:MASC+FEM Q27918551:MASC;HUM Q52943434:MASC;INAN Q52943193:MASC;ANIM Q51927507:ANIM Q51927539:INAN "
    "Q47088290:MASC;SG Q47088292:MASC;PL Q47088293:FEM;SG Q47088295:FEM;PL "
    # Case and definiteness.
    "Q131105:NOM Q146233:GEN Q146078:ACC Q145599:DAT Q192997:INS Q185077:VOC Q202142:ESS Q2114906:ESS Q156986:ABL "
    "Q857325:PRT Q950170:TRANS Q324305:ERG Q332734:ABS Q282031:IN+ESS Q474668:IN+ALL Q394253:IN+ABL Q281954:AT+ESS "
    "Q655020:ALL Q747019:TERM Q148465:FRML Q319822:PRIV Q838581:COM Q1233197:OBL Q53997851:DEF Q53997857:INDF "
    # Verbs.
    "Q192613:PRS Q3910936:PRS Q1994301:PST Q1392475:PST Q442485:PST Q501405:FUT Q1475560:FUT Q12547192:PST;IPFV "
    "Q623734:PST;IPFV Q56682909:IND;PRS Q682111:IND Q473746:SBJV Q22716:IMP Q625581:COND Q179230:NFIN Q814722:V.PTCP "
    "Q1230649:V.PTCP;PST Q12717679:V.PTCP;PST Q24133704:V.PTCP;PRS Q10345583:V.PTCP;PRS Q1923028:V.MSDR Q1317831:ACT "
    "Q1194697:PASS Q1478451:NEG Q125286251:IND;PST Q55685962:SBJV Q54671845:SBJV;PST Q3502544:SBJV;PST "
    "Q3502553:SBJV;PRS Q108524486:PST;IPFV Q623742:PST;PRF Q23663136:PST;PRF Q1240211:PRS;PRF Q1234617:FUT;PRF "
    "Q625420:PRF Q371427:IPFV Q1424306:PFV Q904896:V.CVB Q77768790:FORM "
    # Degree, and the unmarked degree, number and polarity.
    "Q3482678 Q53998049 Q109267112 Q14169499:CMPR Q1817208:SPRL"
)


def read(resource: Resource) -> Iterator[facts.Statement]:
    return read_objects(resource, partial(_entities, resource), "a lexeme")


def _entities(resource: Resource, line: int, value: Json) -> Iterator[facts.Statement]:
    for lexeme in value["entities"].values() if "entities" in value else [value]:
        keys: dict[str, facts.Key] = {}
        for code, lemma in lexeme["lemmas"].items():
            yield entry(line, _lemma, lexeme, code, text(lemma["value"]), keys, resource)
        for key in keys.values():
            yield from (facts.StatedEntry(line, stated) for stated in _senses(lexeme, key))
        for form in (lexeme.get("forms") or ()) if keys else ():
            for code, spelled in (form["representations"] or {}).items():
                yield entry(line, _forms, lexeme, form, code, text(spelled["value"]), keys, resource)


def _lemma(lexeme: Json, code: str, lemma: str, keys: dict[str, facts.Key], resource: Resource) -> list[facts.Fact]:
    """Several lemmas of a lexeme are its spellings in other scripts or regions."""
    language = resource.chosen(_tag(code))
    if (tag := canonical_tag(language)) in keys:
        return [facts.StatedForm(keys[tag], "", lemma)]
    is_affix = lexeme.get("lexicalCategory") in _AFFIXES
    key = keys[tag] = facts.Key("morpheme", language, lemma) if is_affix else word_or_affix(language, lemma)
    return [facts.StatedUnit(key), facts.StatedIdentifier(key, "wikidata", text(lexeme["id"]))]


def _forms(
    lexeme: Json, form: Json, code: str, spelled: str, keys: dict[str, facts.Key], resource: Resource
) -> list[facts.Fact]:
    key = keys.get(canonical_tag(resource.chosen(_tag(code))))
    if key is None:
        raise LeftOut("a form in a spelling that has no lemma")
    items = form.get("grammaticalFeatures") or ()
    for item in items:
        if item not in _FEATURES:
            resource.remark(f"the unknown feature {quoted(item)} is kept as the language's own, {own_feature(item)}")
    terms = [_FEATURES.get(item, own_feature(item)) for item in items]
    cells = bundles([_CATEGORIES.get(lexeme.get("lexicalCategory", ""), ""), *terms]) if items else [""]
    return [facts.StatedForm(key, cell or rewrite(key.text, spelled), spelled) for cell in cells]


def _tag(code: str) -> str:
    """Wikidata's codes are BCP 47 but for a few. A private part names a spelling system, or after `mis` a language."""
    code = {"sr-ec": "sr", "sr-el": "sr-Latn"}.get(code, code)
    language, _, private = code.partition("-x-")
    return f"mis-x-{private[:8]}-{private[8:]}".rstrip("-") if language == "mis" and private else language


def _senses(lexeme: Json, key: facts.Key) -> Iterator[list[facts.Fact]]:
    for sense in lexeme.get("senses") or ():
        glosses = sense.get("glosses") or {}
        if gloss := glosses.get("en") or glosses.get(key.language):
            yield [facts.StatedNote(key, "gloss", text(gloss["value"]))]
        # P5137 is "item for this sense".
        for claim in (sense.get("claims") or {}).get("P5137", ()):
            if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]:
                concept = facts.OutsideId("wikidata", text(claim["mainsnak"]["datavalue"]["value"]["id"]))
                yield [facts.Concept(concept, label(key)), facts.StatedSense(key, concept)]
