"""What reading gives back. These models are the API's answers and the pages' data."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

UnitKind = Literal["character", "group", "class", "morpheme", "lemma", "phrase", "sentence", "concept", "control"]
Status = Literal["active", "provisional", "deprecated"]


class UnitSummary(BaseModel):
    id: int = Field(examples=[2139121])
    code: str = Field(description="The id as people write it", examples=["L+20A3F1"])
    kind: UnitKind = Field(examples=["lemma"])
    language: str = Field(description="BCP 47; `und` for a unit without a language", examples=["en"])
    text: str = Field(description="The spelling, or a concept's label", examples=["bus"])
    homograph: int = Field(examples=[1])
    status: Status
    zipf: float = Field(description="log10 of uses per billion words; 0 if unknown", examples=[4.8])
    gloss: str = Field(examples=["a vehicle that carries many passengers"])


class ReadingView(UnitSummary):
    """A unit, and the modifiers with which it spells the text."""

    surface: str = Field(description="The spelling as the registry lists it", examples=["busses"])
    modifiers: dict[str, str] = Field(examples=[{"space": "leading", "inflection": "N;PL", "variant": "1"}])


class Found(UnitSummary):
    form: str = Field(
        default="", description="The form that matched, if not the unit's own spelling", examples=["buses"]
    )


class Related(UnitSummary):
    position: int = Field(description="A component's place, or a member's rank")
    source: str
    guessed: bool = Field(description="Whether its source only guesses it")


class Equivalent(UnitSummary):
    concept: int
    rank: int = Field(description="Among the concept's members in this language; 1 is the first")
    guessed: bool = Field(description="Whether its source only guesses that it has this meaning")


class FormView(BaseModel):
    text: str = Field(examples=["buses"])
    features: str = Field(description="A bundle, an ending rewrite, or empty for another spelling", examples=["N;PL"])
    variant: int
    zipf: float
    source: str
    guessed: bool = Field(description="Whether its source only guesses it")


class IdentifierView(BaseModel):
    scheme: str = Field(examples=["wn30"])
    value: str = Field(examples=["02084071-n"])
    source: str


class SourceView(BaseModel):
    name: str
    license: str
    method: str
    credit: str
    url: str


class Event(BaseModel):
    """What one release did to a unit."""

    release: str | None = Field(description="Null for what no release holds yet")
    changes: list[str] = Field(examples=[["added as active", "3 forms added"]])


class UnitDetail(UnitSummary):
    usage: str
    citation: str
    source: str
    characters: list[int]
    forms: list[FormView]
    components: list[Related]
    part_of: list[Related] = Field(description="At most 100 of the units that have this one as a component")
    classes: list[Related]
    members: list[Related] = Field(description="Of a class")
    concepts: list[Related]
    equivalents: list[Equivalent]
    successors: list[Related]
    predecessors: list[Related]
    identifiers: list[IdentifierView]
    sources: list[SourceView]
    history: list[Event]
    proposals: list[int] = Field(description="The accepted proposals that changed it")


class LanguageView(BaseModel):
    tag: str = Field(examples=["si"])
    name: str = Field(examples=["Sinhala"])
    scripts: list[str] = Field(examples=[["Sinh"]])
    direction: str = Field(examples=["ltr"])
    casing: str = Field(examples=["default"])


class Coverage(LanguageView):
    units: dict[str, int] = Field(description="By kind, without deprecated ones", examples=[{"lemma": 31000}])
    total: int = Field(description="The sum of `units`")
    provisional: int
    forms: int
    concepts: int
    with_frequency: int = Field(description="How many lemmas and phrases have a frequency")
    with_forms: int = Field(description="How many of them have an inflected form")
    with_concept: int = Field(description="How many of them are members of a concept")


class SchemaView(BaseModel):
    language: str = Field(examples=["en"])
    dimensions: dict[str, list[str]] = Field(examples=[{"inflection": ["N;PL", "V;PST"]}])
    attachments: dict[str, list[str]] = Field(examples=[{"before": ["the "], "after": ["."]}])
    paradigms: list[str]


class ReleaseView(BaseModel):
    version: str = Field(examples=["1.0.0"])
    digest: str = Field(description="SHA-256 over the manifest, and so over the uncompressed content")
    unicode: str = Field(examples=["15.0.0"])
    created: datetime


class Difference(BaseModel):
    table: str = Field(description="As in the release format", examples=["forms"])
    change: Literal["added", "withdrawn", "changed"]
    old: dict[str, int | str] | None
    new: dict[str, int | str] | None

    @classmethod
    def of(cls, table: str, old: dict[str, int | str] | None, new: dict[str, int | str] | None) -> "Difference":
        return cls(table=table, change="changed" if old and new else "withdrawn" if old else "added", old=old, new=new)
