"""What the writer accepts: facts that name units by identity, so that their author need know no id.

The writer turns them into the records of `lexicode.formats.records`: a `StatedForm` becomes a `Form`.

A fact's empty `source` stands for the one given to the writer. A `zipf` is a band, as in `lexicode.formats.records`,
and a `zipf` or `rank` of None leaves the matter open.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from lexicode.formats.records import Feature, Language, Source


class Key(NamedTuple):
    """A unit's identity. A key that the catalogue lacks is minted where it is first mentioned."""

    kind: str
    language: str
    text: str
    homograph: int = 1


class OutsideId(NamedTuple):
    """The concept that has this identifier, such as `wn30` `02084071-n`. A `Concept` fact must declare a new one."""

    scheme: str
    value: str


Reference: TypeAlias = Key | OutsideId | int
# The one scheme whose identifiers name words, and not concepts: a wordnet's id, a slash, and an entry's id.
WORDNET_ENTRY = "wn-lmf-entry"
# The inflection of a form whose author does not know how its unit is spelled. It is filed under its ending rewrite.
BY_ENDING = "-+"


def exported(concept: int, label: str) -> OutsideId:
    """For a concept that has no identifier. Its id alone would not do, as private ids recur in other registries."""
    return OutsideId("lexicode", f"{concept:X} {label}"[:100].strip())


def word(language: str, text: str) -> Key:
    """A lemma, or a phrase if the text is several words."""
    return Key("phrase" if len(text.split()) > 1 else "lemma", language, text)


class StatedUnit(NamedTuple):
    """Vouches for a unit. One that is only mentioned by other facts is provisional; a group or a control is active."""

    unit: Reference
    status: str = "active"
    zipf: int | None = None
    rank: int | None = None
    source: str = ""


class Concept(NamedTuple):
    """Mints a concept with this permanent label, unless one has the identifier already, or is known by another name.

    An id among those names counts only if its concept has the same label.
    """

    unit: OutsideId
    label: str
    source: str = ""
    known_as: Sequence[OutsideId | int] = ()


class StatedForm(NamedTuple):
    """`inflection` is a bundle in any order, a rewrite, BOUND, or empty for another spelling of the unit itself."""

    unit: Reference
    inflection: str
    text: str
    zipf: int | None = None
    rank: int | None = None
    source: str = ""


class Frequency(NamedTuple):
    """The band of every reading of a spelling, in any letter case. One with no reading becomes a provisional word."""

    language: str
    text: str
    zipf: int | None
    source: str = ""


class Components(NamedTuple):
    unit: Reference
    parts: Sequence[Reference]
    source: str = ""


class StatedSense(NamedTuple):
    """Membership of a concept. Without a rank, a member comes after those of its language that are already there."""

    unit: Reference
    concept: Reference
    rank: int | None = None
    source: str = ""


class Member(NamedTuple):
    """Membership of a class, in the order given."""

    unit: Reference
    member: Reference
    source: str = ""


class Deprecation(NamedTuple):
    unit: Reference
    successors: Sequence[Reference]
    source: str = ""


class StatedIdentifier(NamedTuple):
    unit: Reference
    scheme: str
    value: str
    source: str = ""


class StatedNote(NamedTuple):
    unit: Reference
    field: str  # gloss, usage or citation
    text: str
    source: str = ""


class Rule(NamedTuple):
    """One rule of a paradigm: a lemma that ends in `strip` has a form with `append` in its place."""

    language: str
    paradigm: str
    inflection: str
    strip: str
    append: str
    source: str = ""


class StatedValue(NamedTuple):
    """A value of a language's schema. The inflections that forms and rules use are added without being declared."""

    language: str
    dimension: str
    value: str


Fact: TypeAlias = (
    Source
    | Language
    | Feature
    | StatedUnit
    | Concept
    | StatedForm
    | Frequency
    | Components
    | StatedSense
    | Member
    | Deprecation
    | StatedIdentifier
    | StatedNote
    | Rule
    | StatedValue
)


class StatedEntry(NamedTuple):
    """Facts that stand or fall together, and the line that a refusal should name."""

    line: int
    facts: Sequence[Fact]


class Refusal(NamedTuple):
    """An entry that is not written. A reader yields one for a line that it cannot make facts of."""

    line: int
    code: str
    message: str


class Omission(NamedTuple):
    """Rows that a reader leaves out on purpose, under the name of its rule, such as "punctuation"."""

    line: int
    rule: str
    rows: int = 1


Statement: TypeAlias = Fact | StatedEntry | Refusal | Omission
