"""What a proposal may say. Only the shape is checked here; `validation` checks it against the catalogue."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

MAX_CHANGES = 1_000
MAX_FORMS = 1_000
MAX_PARTS = 64
# The members of changes that hold a reference, or a list of them.
REFERENCES = ("unit", "target", "into", "successors", "components", "concepts")

# Postgres text cannot hold NUL, and pydantic refuses half a surrogate pair by itself.
NO_NUL = r"^[^\x00]*$"
Text = Annotated[str, StringConstraints(max_length=2_000, pattern=NO_NUL)]
Prose = Annotated[str, StringConstraints(max_length=10_000, pattern=NO_NUL, strip_whitespace=True)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=NO_NUL, strip_whitespace=True)]
Title = Annotated[Name, AfterValidator(lambda title: " ".join(title.split()))]
Zipf = Annotated[float, Field(ge=0, le=9, description="log10 of uses per billion words: 3 is rare, 6 very common")]
Kind = Literal["lemma", "phrase", "morpheme", "sentence", "group", "class", "concept"]
Relation = Literal["component", "concept", "class"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Identity(Strict):
    """Without a kind, a lemma, or a phrase if the text is several words."""

    language: Text = "und"
    text: Text
    kind: Kind | None = None
    homograph: int = Field(1, ge=1, le=99)


Reference = Annotated[
    Annotated[int, Field(ge=0, lt=1 << 31, strict=True)] | Name | Identity,
    Field(description="An id, `L+20A3F1`, `#0` for the unit that change 0 adds, or an identity"),
]


class NewForm(Strict):
    text: Text
    features: Text = Field("", description="A UniMorph bundle in any order; empty for another spelling of the unit")
    zipf: Zipf | None = None


class NewRule(Strict):
    """A lemma that ends in `strip` has a form with `append` in its place."""

    features: Text
    strip: Text = ""
    append: Text = ""


class AddUnit(Identity):
    op: Literal["add_unit"]
    zipf: Zipf | None = None
    forms: list[NewForm] = Field([], max_length=MAX_FORMS)
    paradigm: Name | None = None
    gloss: Text = ""
    usage: Text = ""
    citation: Text = ""
    components: list[Reference] = Field([], max_length=MAX_PARTS)
    concepts: list[Reference] = Field([], max_length=MAX_PARTS)

    @property
    def is_bare(self) -> bool:
        """Whether it only says that the word exists, as a confirmation does."""
        return not any(value for name, value in self if name not in ("op", *Identity.model_fields))


class AddForm(NewForm):
    op: Literal["add_form"]
    unit: Reference


class AddLink(Strict):
    """`component`: whole to part. `concept`: member to concept. `class`: class to member."""

    op: Literal["add_link"]
    unit: Reference
    relation: Relation
    target: Reference
    rank: int | None = Field(None, ge=1, le=1_000, description="Among a concept's members; by default the last")


class AddGloss(Strict):
    """An empty text clears the note."""

    op: Literal["add_gloss"]
    unit: Reference
    text: Text
    field: Literal["gloss", "usage", "citation"] = "gloss"


class AddParadigm(Strict):
    op: Literal["add_paradigm"]
    language: Text
    name: Name
    rules: list[NewRule] = Field(min_length=1, max_length=MAX_FORMS)


class AddLanguage(Strict):
    """What is left out is taken from ICU."""

    op: Literal["add_language"]
    tag: Text
    name: Name | None = None
    scripts: list[Annotated[str, StringConstraints(pattern="^[A-Z][a-z]{3}$")]] | None = Field(None, max_length=16)
    direction: Literal["ltr", "rtl"] | None = None


class AddValue(Strict):
    """With the dimension `feature`, a new tag for bundles, which every language may then use."""

    op: Literal["add_value"]
    language: Text
    dimension: Name = "inflection"
    value: Text


class SetFrequency(Strict):
    op: Literal["set_frequency"]
    unit: Reference
    zipf: Zipf


class ApplyParadigm(Strict):
    op: Literal["apply_paradigm"]
    unit: Reference
    paradigm: Name


class WithdrawForm(Strict):
    op: Literal["withdraw_form"]
    unit: Reference
    text: Text
    features: Text | None = Field(None, description="By default, every cell with this spelling")


class WithdrawLink(Strict):
    op: Literal["withdraw_link"]
    unit: Reference
    relation: Relation
    target: Reference


class Deprecate(Strict):
    op: Literal["deprecate"]
    unit: Reference
    successors: list[Reference] = Field([], max_length=MAX_PARTS)


class MergeUnits(Strict):
    """Deprecates `unit`. `into` takes over its concepts or members, and its spellings if they share a language."""

    op: Literal["merge"]
    unit: Reference
    into: Reference
    features: Text | None = Field(None, description="Which form of `into` it is; by default another spelling")


class Split(Strict):
    op: Literal["split"]
    unit: Reference
    into: list[Reference] = Field(min_length=2, max_length=MAX_PARTS)


class Reinstate(Strict):
    """A deprecated unit is used again, under its own id."""

    op: Literal["reinstate"]
    unit: Reference
    status: Literal["active", "provisional"] | None = Field(None, description="By default the one that it had")


class Revert(Strict):
    """The reverse of an accepted proposal. It is a proposal's only change."""

    op: Literal["revert"]
    proposal: int = Field(ge=1, lt=1 << 31)


Change = Annotated[
    AddUnit
    | AddForm
    | AddLink
    | AddGloss
    | AddParadigm
    | AddLanguage
    | AddValue
    | SetFrequency
    | ApplyParadigm
    | WithdrawForm
    | WithdrawLink
    | Deprecate
    | MergeUnits
    | Split
    | Reinstate
    | Revert,
    Field(discriminator="op"),
]


def change_number(reference: object) -> int | None:
    """The N of `#N`, which stands for the unit that change N adds."""
    digits = reference[1:] if isinstance(reference, str) and reference.startswith("#") else ""
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None


def referred_changes(change: Mapping[str, Any]) -> list[int]:
    """The N of each `#N` in a change."""
    listed = (value if isinstance(value, list) else [value] for name, value in change.items() if name in REFERENCES)
    return [number for references in listed for number in map(change_number, references) if number is not None]


def renumbered(change: Mapping[str, Any], numbers: Mapping[int, int]) -> dict[str, Any]:
    """A change whose references to other changes have new numbers. KeyError names an old one that has none."""

    def moved(reference: object) -> object:
        if isinstance(reference, list):
            return list(map(moved, reference))
        return reference if (number := change_number(reference)) is None else f"#{numbers[number]}"

    return {name: moved(value) if name in REFERENCES else value for name, value in change.items()}


class Changes(Strict):
    changes: list[Change] = Field(min_length=1, max_length=MAX_CHANGES)


class NewSource(Strict):
    name: Title
    license: Title = Field(description="An SPDX identifier")
    method: Literal["lexicon", "corpus", "rule", "model", "guess", "contributor"] = "lexicon"
    credit: Title
    url: Text = ""


class Draft(Changes):
    title: Title
    description: Prose = ""
    source: Name | NewSource | None = Field(None, description="A known source's name, or a new one; else the author")

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "title": "Add frobnicate",
                    "changes": [
                        {
                            "op": "add_unit",
                            "kind": "lemma",
                            "language": "en",
                            "text": "frobnicate",
                            "zipf": 4.0,
                            "forms": [{"text": "frobnicated", "features": "V;PST"}],
                        }
                    ],
                }
            ]
        }
    )
