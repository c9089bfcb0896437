"""The tables of a release and their columns. An absent text is "", and an unknown frequency is 0.

`zipf` is a frequency band: ten times the Zipf value (log10 of uses per billion words), rounded.
"""

from typing import NamedTuple

NO_LANGUAGE = "und"
CODE = "zxx"
KINDS = ("character", "group", "class", "morpheme", "lemma", "phrase", "sentence", "concept", "control")
STATUSES = ("active", "provisional", "deprecated")
# The method of a source whose facts are guesses.
GUESS = "guess"
# The inflection of a stem that occurs only inside a longer word, such as `happi`.
BOUND = "BOUND"
# The scheme of the identifier by which a registry notes the proposal that gave a unit, or one of its forms.
PROPOSAL = "proposal"


class Source(NamedTuple):
    name: str
    license: str
    method: str  # lexicon, corpus, rule, model, guess or contributor
    credit: str
    url: str


class Language(NamedTuple):
    tag: str
    name: str
    scripts: str  # ISO 15924 codes, separated by spaces
    direction: str  # ltr or rtl
    casing: str  # default or turkic


class Feature(NamedTuple):
    tag: str
    category: str
    position: int  # bundles list their features in this order
    alias_of: str


class Characters(NamedTuple):
    """A range of assigned code points with the same Unicode properties."""

    first: int
    last: int
    category: str  # General_Category, short: Lu
    script: str  # Script, short: Latn
    grapheme_break: str  # Grapheme_Cluster_Break, long: Extend, SpacingMark, ZWJ, Other
    conjunct_break: str  # Indic_Conjunct_Break: Linker, Consonant, Extend or None
    combining_class: int


class Mapping(NamedTuple):
    """A character's simple case mappings and, for a primary composite other than Hangul, its two parts; else 0."""

    character: int
    lower: int
    upper: int
    base: int
    mark: int


class Merge(NamedTuple):
    rank: int
    left: int
    right: int
    result: int
    source: str


class Value(NamedTuple):
    """A modifier value that a language's schema allows."""

    dimension: str
    value: str


class Unit(NamedTuple):
    """Any unit but a character. `zipf` and `rank` are those of its own spelling, as for a form."""

    id: int
    kind: str
    text: str
    homograph: int
    status: str
    zipf: int
    rank: int
    source: str


class Form(NamedTuple):
    """One spelling of one cell. Variant 0 of the empty inflection is the unit's own text, and is not listed.

    Among the readings of one spelling in one language, whatever its letter case, the lowest `rank` comes first.
    """

    unit: int
    inflection: str
    variant: int
    text: str
    zipf: int
    rank: int
    source: str


class Link(NamedTuple):
    """`component`: whole to part, in order. `concept`: member to concept, 1 first. `class`: class to member.

    `successor`: a deprecated unit to what replaces it.
    """

    unit: int
    relation: str
    position: int
    target: int
    source: str


class Identifier(NamedTuple):
    unit: int
    scheme: str
    value: str
    source: str


class Note(NamedTuple):
    unit: int
    field: str  # gloss, usage or citation
    text: str
    source: str


class Piece(NamedTuple):
    """How often a group or a character is needed in a language, to spell what has no row of its own."""

    unit: int
    zipf: int
    source: str


class ParadigmRule(NamedTuple):
    """A lemma that ends in `strip` has a form with `append` in its place."""

    paradigm: str
    inflection: str
    variant: int
    strip: str
    append: str
    source: str


class Attachment(NamedTuple):
    """A word or mark that may ride on a neighbour, with the space between them if any: `the `, `l'`, `.`."""

    slot: str  # before or after
    text: str
    source: str


class Respelling(NamedTuple):
    """`typed` may stand for `listed` in a word of the language, by the rule of that name. It needs encoder 2."""

    rule: str
    listed: str  # "" for a mark that may be inserted
    typed: str
    source: str


# Stored once, as NAME.tsv.
SHARED_TABLES: dict[type, str] = {
    Source: "sources",
    Language: "languages",
    Feature: "features",
    Characters: "characters",
    Mapping: "mappings",
    Merge: "merges",
}
# Stored as LANGUAGE/NAME.tsv. Facts about a unit lie with the unit, and units without a language under `und`.
LANGUAGE_TABLES: dict[type, str] = {
    Value: "values",
    Unit: "units",
    Form: "forms",
    Link: "links",
    Identifier: "identifiers",
    Note: "notes",
    Piece: "pieces",
    ParadigmRule: "paradigms",
    Attachment: "attachments",
    Respelling: "respellings",
}
