"""The features of the UniMorph schema, their other spellings, and how Universal Dependencies names them."""

from itertools import product

from lexicode.formats.records import Feature

_ARGUMENTS = product(("NO", "AC", "AB", "ER", "DA", "BE"), "123", ("S", "D", "P"))
_POSSESSORS = product("12345", ("", "S", "D", "P"), ("", "M", "F", "I", "E"))

# A bundle lists its features in this order.
_CATEGORIES = {
    "part of speech": "N PROPN ADJ PRO CLF ART DET V ADV AUX ADP COMP CONJ NUM PART INTJ",
    "verb form": "V.PTCP V.MSDR V.CVB V.AGT",
    "finiteness": "FIN NFIN",
    "mood": "IND SBJV REAL IRR AUPRP AUNPRP IMP COND PURP INTEN POT LKLY ADM OBLIG DEB PERM DED SIM OPT JUS",
    "tense": "PRS PST FUT IMMED HOD 1DAY RCT RMT",
    "aspect": "IPFV PFV PRF PROG PROSP ITER HAB FREQ",
    "aktionsart": "STAT DYN TEL ATEL PCT DUR ACH ACCMP SEMEL ACTY",
    "voice": "ACT MID PASS ANTIP DIR INV AGFOC PFOC LFOC BFOC ACFOC IFOC CFOC",
    "valency": "IMPRS INTR TR DITR REFL RECP CAUS APPL",
    "evidentiality": "FH DRCT SEN VISU NVSEN AUD NFH QUOT RPRT HRSY INFER ASSUM",
    "comparison": "CMPR SPRL AB RL EQT",
    "case": "NOM ACC ERG ABS NOMS DAT BEN PRP GEN REL PRT INS COM VOC COMPV EQTV PRIV PROPR AVR FRML TRANS BYWAY "
    "INTER AT POST IN CIRC ANTE APUD ON ONHR ONVR SUB REM PROXM ESS ALL ABL APPRX TERM PROL VERS LOC OBL",
    "person": "0 1 2 3 4 INCL EXCL PRX OBV",
    "gender": " ".join(
        ["MASC FEM NEUT", *(f"NAKH{n}" for n in range(1, 9)), *(f"BANTU{n}" for n in range(1, 24))],
    ),
    "animacy": "ANIM INAN HUM NHUM",
    "number": "SG PL GRPL DU TRI PAUC GPAUC INVN",
    "definiteness": "DEF INDF SPEC NSPEC",
    "possession": " ".join(["ALN NALN PSSD PSSRS PSSRP", *("PSS" + "".join(parts) for parts in _POSSESSORS)]),
    "argument": " ".join("ARG" + "".join(parts) for parts in _ARGUMENTS),
    "deixis": "PROX MED REMT REF1 REF2 NOREF PHOR VIS NVIS ABV EVEN BEL",
    "politeness": "INFM FORM ELEV HUMB POL AVOID LOW HIGH STELEV STSUPR LIT FOREG COL",
    "polarity": "POS NEG",
    "interrogativity": "DECL INT",
    "information structure": "TOP FOC",
    "switch reference": "SS SSADV DS DSADV OR SIMMA SEQMA LOG",
    "language specific": " ".join(f"LGSPEC{n}" for n in range(1, 100)),
}
_ALIASES = {
    "INST": "INS",
    "INSTR": "INS",
    "NDEF": "INDF",
    "INDEF": "INDF",
    "PRES": "PRS",
    "PAST": "PST",
    "SUBJ": "SBJV",
    "PRON": "PRO",
    "NOUN": "N",
    "VERB": "V",
    "PTCP": "V.PTCP",
    "CVB": "V.CVB",
    "MSDR": "V.MSDR",
    "INF": "NFIN",
    **{f"LGSPEC0{n}": f"LGSPEC{n}" for n in range(1, 10)},
}


def _features() -> tuple[Feature, ...]:
    tags = [(tag, category) for category, listed in _CATEGORIES.items() for tag in listed.split()]
    # Positions are spaced so that a registry can declare a feature between two others.
    own = {tag: Feature(tag, category, 10 * place, "") for place, (tag, category) in enumerate(tags, 1)}
    return (*own.values(), *(own[tag]._replace(tag=alias, alias_of=tag) for alias, tag in _ALIASES.items()))


INVENTORY = _features()


def pairs(text: str) -> dict[str, str]:
    """Read `name:TAGS` items. A name with no colon stands for no feature."""
    return {name: tags for name, _, tags in (item.partition(":") for item in text.split())}


UD_PARTS_OF_SPEECH = pairs(
    "NOUN:N PROPN:PROPN ADJ:ADJ PRON:PRO DET:DET VERB:V AUX:V ADV:ADV ADP:ADP SCONJ:COMP CCONJ:CONJ NUM:NUM "
    "PART:PART INTJ:INTJ X SYM PUNCT _"
)
UD_FEATURES = {
    "Animacy": pairs("Anim:ANIM Inan:INAN Hum:HUM Nhum:NHUM"),
    "Aspect": pairs("Hab:HAB Imp:IPFV Iter:ITER Perf:PFV Prog:PROG Prosp:PROSP"),
    "Case": pairs(
        "Nom:NOM Acc:ACC Erg:ERG Abs:ABS Dat:DAT Gen:GEN Voc:VOC Ins:INS Par:PRT Ben:BEN Com:COM Abe:PRIV Cau:PRP "
        "Cmp:COMPV Equ:EQTV Tra:TRANS Ess:FRML Loc:ESS Ine:IN+ESS Ill:IN+ALL Ela:IN+ABL Ade:AT+ESS All:ALL Abl:ABL "
        "Sup:ON+ESS Spl:ON+ALL Del:ON+ABL Sub:SUB+ESS Sbl:SUB+ALL Sbe:SUB+ABL Per:PROL Ter:TERM"
    ),
    "Clusivity": pairs("In:INCL Ex:EXCL"),
    "Definite": pairs("Def:DEF Ind:INDF Spec:SPEC Cons:PSSD"),
    "Degree": pairs("Pos Cmp:CMPR Sup:SPRL Abs:SPRL;AB Equ:EQT"),
    "Deixis": pairs("Prox:PROX Med:MED Remt:REMT Nvis:NVIS Abv:ABV Even:EVEN Bel:BEL"),
    "Evident": pairs("Fh:FH Nfh:NFH"),
    "Gender": pairs("Masc:MASC Fem:FEM Neut:NEUT Com:MASC+FEM"),
    "Mood": pairs(
        "Ind:IND Imp:IMP Cnd:COND Pot:POT Sub:SBJV Jus:JUS Prp:PURP Qot:QUOT Opt:OPT Nec:OBLIG Int:INT Irr:IRR Adm:ADM"
    ),
    "NounClass": {f"Bantu{n}": f"BANTU{n}" for n in range(1, 24)},
    "Number": pairs("Sing:SG Plur:PL Dual:DU Tri:TRI Pauc:PAUC Grpa:GPAUC Grpl:GRPL Inv:INVN Ptan:PL Coll:SG"),
    "PartForm": pairs("Pres:PRS Past:PST Agt:V.AGT Neg:NEG"),
    "Person": pairs("0:0 1:1 2:2 3:3 4:4"),
    "Polarity": pairs("Pos:POS Neg:NEG"),
    "Polite": pairs("Infm:INFM Form:FORM Elev:ELEV Humb:HUMB"),
    "Reflex": pairs("Yes:REFL"),
    "Tense": pairs("Pres:PRS Past:PST Fut:FUT Imp:PST;IPFV Pqp:PST;PRF"),
    "VerbForm": pairs("Fin Inf:NFIN Part:V.PTCP Conv:V.CVB Ger:V.MSDR Vnoun:V.MSDR Gdv:V.PTCP;OBLIG Sup:NFIN;PURP"),
    "Voice": pairs("Act:ACT Mid:MID Pass:PASS Antip:ANTIP Cau:CAUS Rcp:RECP Rfl:REFL Dir:DIR Inv:INV"),
}
# The layers that name an argument, and the case by which UniMorph names it.
UD_ARGUMENTS = pairs("abs:ABS erg:ERG dat:DAT subj:NOM obj:ACC")
# These describe the word or the token, and so tell no two cells of a paradigm apart.
UD_IGNORED = frozenset(
    pairs(
        "Abbr AdjType AdpType AdvType ConjType Derivation ExtPos Foreign HebBinyan Hyph InflClass InflClass[nominal] "
        "NameType NounType NumForm NumType NumValue PartType Poss PronType PunctSide PunctType Style Subcat Typo "
        "VerbType"
    )
)
