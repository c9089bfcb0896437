"""Grammatical terms in English, as Wiktionary's tags and the headings of word lists have them."""

from lexicode.inputs.sheets import heading_name
from lexicode.words.inventory import UD_PARTS_OF_SPEECH, pairs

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


def part_of_speech(name: str) -> str:
    """The tag for `Noun`, `v.` or `ADJ`; empty if it is not known."""
    term = "-".join(heading_name(name).split())
    return PARTS_OF_SPEECH.get(term) or UD_PARTS_OF_SPEECH.get(term.upper(), "")
