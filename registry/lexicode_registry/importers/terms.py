"""Grammatical terms in English, as Wiktionary's tags have them, and what the headings of a word list mean."""

import re

from lexicode.inputs.sheets import heading_name
from lexicode.inputs.wordlists import LANGUAGE_HEADINGS, WORD_HEADINGS
from lexicode.words.features import inflection
from lexicode.words.inventory import UD_PARTS_OF_SPEECH, pairs
from lexicode.words.problems import Problem

PARTS_OF_SPEECH = pairs(
    "noun:N name:PROPN proper-noun:PROPN verb:V adj:ADJ adjective:ADJ adv:ADV adverb:ADV pron:PRO pronoun:PRO det:DET "
    "determiner:DET article:ART prep:ADP preposition:ADP postp:ADP postposition:ADP conj:CONJ conjunction:CONJ num:NUM "
    "proper-name:PROPN numeral:NUM particle:PART intj:INTJ interjection:INTJ classifier:CLF counter:CLF "
    "n:N v:V"
)
FEATURES = pairs(
    "singular:SG plural:PL dual:DU paucal:PAUC first-person:1 second-person:2 third-person:3 inclusive:INCL "
    "exclusive:EXCL masculine:MASC feminine:FEM neuter:NEUT animate:ANIM inanimate:INAN definite:DEF indefinite:INDF "
    "construct:PSSD nominative:NOM accusative:ACC genitive:GEN dative:DAT vocative:VOC instrumental:INS "
    "instructive:INS locative:ESS prepositional:ESS ergative:ERG absolutive:ABS oblique:OBL partitive:PRT "
    "inessive:IN+ESS illative:IN+ALL elative:IN+ABL adessive:AT+ESS allative:ALL ablative:ABL essive:FRML "
    "translative:TRANS abessive:PRIV comitative:COM terminative:TERM present:PRS non-past:PRS/FUT past:PST future:FUT "
    "preterite:PST;PFV imperfect:PST;IPFV pluperfect:PST;PRF perfect:PRF perfective:PFV imperfective:IPFV "
    "progressive:PROG habitual:HAB indicative:IND subjunctive:SBJV subjunctive-i:SBJV;PRS subjunctive-ii:SBJV;PST "
    "imperative:IMP conditional:COND potential:POT optative:OPT desiderative:OPT volitional:INTEN jussive:JUS "
    "realis:REAL irrealis:IRR interrogative:INT infinitive:NFIN participle:V.PTCP gerund:V.CVB converb:V.CVB "
    "noun-from-verb:V.MSDR active:ACT passive:PASS middle:MID causative:CAUS reflexive:REFL negative:NEG "
    "comparative:CMPR superlative:SPRL formal:FORM informal:INFM polite:POL colloquial:COL literary:LIT "
    # These tell variants of one cell apart, or describe the lemma.
    "positive alternative archaic dated obsolete rare dialectal historical poetic uncommon nonstandard form-of "
    "transitive intransitive countable uncountable irregular triptote diptote broken-form sound-form imperfect-se"
)
_NAMES = {
    "word": ", ".join(WORD_HEADINGS),
    "language": ", ".join(LANGUAGE_HEADINGS),
    "kind": "kind",
    "homograph": "homograph, homograph number, homonym",
    "pos": "pos, part of speech, word class, lexical category",
    "form": "form, forms, word form, wordform, inflected form, inflected forms",
    "features": "features, feats, tags, inflection, unimorph, morphology",
    "variant": "variant, variants, alternative, alternatives, other spellings, alternative spelling",
    "gloss": "gloss, meaning, definition, translation, english, english gloss",
    "usage": "usage, usage label, label, register",
    "citation": "citation, reference, source",
    "zipf": "zipf, zipf frequency",
    "frequency": "frequency, freq",
    "concept": "concept, concept id",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split(", ")}


def part_of_speech(name: str) -> str:
    """The tag for `Noun`, `v.` or `ADJ`; empty if it is not known."""
    term = "-".join(heading_name(name).split())
    return PARTS_OF_SPEECH.get(term) or UD_PARTS_OF_SPEECH.get(term.upper(), "")


def meaning(heading: str) -> str:
    """A field's name; or `=` and a bundle, for a column of forms such as `Past participle` or `N;PL`; or nothing."""
    name = heading_name(heading)
    if name in _FIELDS:
        return _FIELDS[name]
    terms = [term for term in name.replace(" person", "-person").split() if term not in ("form", "tense", "case")]
    if terms and all(FEATURES.get(term) for term in terms):
        return "=" + ";".join(FEATURES[term] for term in terms)
    try:
        bundle = inflection(heading) if len(heading) < 100 and re.search(r"\w[;=]\w", heading) else ""
    except Problem:
        return ""
    return bundle and f"={bundle}"


def meanings(cells: list[str]) -> list[str]:
    """The meaning of each cell if the row is the headings of a word list, and otherwise nothing."""
    found = [meaning(cell) for cell in cells]
    if "word" not in found and "form" in found:
        found[found.index("form")] = "word"
    # Where several columns could hold the headword, the name that comes first among them decides.
    words = [place for place, field in enumerate(found) if field == "word"]
    words.sort(
        key=lambda place: WORD_HEADINGS.index(name) if (name := heading_name(cells[place])) in WORD_HEADINGS else 0
    )
    if len(words) > 1 and cells[words[1]].strip().casefold() in ("lemma", "headword") and "form" not in found:
        # Beside a lemma, `word` is the word as it was written.
        found[words.pop(0)] = "form"
    for place in words[1:]:
        found[place] = ""
    return found if words else []
