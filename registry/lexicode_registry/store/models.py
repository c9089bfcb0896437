"""The catalogue's tables: one for each table of a release, under the same names as in `lexicode.formats.records`.

Time is counted in epochs. Writes go to the draft epoch, and a release is a closed one. Writers treat the rows whose
`until` is `OPEN` as ordinary rows: when a row of a closed epoch is updated or deleted, triggers keep its old state.
"""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import (
    CheckConstraint,
    Column,
    ColumnElement,
    DateTime,
    ForeignKey,
    Index,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    and_,
    column,
    func,
    literal_column,
)
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from lexicode.formats import ids
from lexicode.formats.records import KINDS

OPEN = 2**31 - 1
STATUSES = ("active", "provisional", "deprecated")
RELATIONS = ("component", "concept", "class", "successor")

Small = Annotated[int, mapped_column(SmallInteger)]
Optional = Annotated[str, mapped_column(server_default="")]
Band = Annotated[int, mapped_column(SmallInteger, server_default="0")]
Rank = Annotated[int, mapped_column(server_default="0")]
Encoder = Annotated[int, mapped_column(server_default="1")]


class Model(DeclarativeBase):
    metadata = MetaData(naming_convention={"pk": "%(table_name)s_pkey", "ck": "%(table_name)s_%(constraint_name)s"})
    type_annotation_map = {str: Text, datetime: DateTime(timezone=True)}  # noqa: RUF012


class State(Model):
    """The one row that describes this registry. Whoever changes the catalogue holds its lock."""

    __tablename__ = "state"
    __table_args__ = (CheckConstraint("id = 1", "single"),)
    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    root: Mapped[bool]
    draft: Mapped[int]
    unicode: Mapped[str]
    encoder: Mapped[Encoder]


class Release(Model):
    __tablename__ = "releases"
    epoch: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    version: Mapped[str] = mapped_column(unique=True)
    digest: Mapped[str]
    unicode: Mapped[str]
    encoder: Mapped[Encoder]
    created: Mapped[datetime] = mapped_column(server_default=func.now())


class Manifest(Model):
    """Releases lie in the database, so that every worker has them and a backup holds them."""

    __tablename__ = "manifests"
    epoch: Mapped[int] = mapped_column(ForeignKey("releases.epoch"), primary_key=True, autoincrement=False)
    content: Mapped[bytes]
    notice: Mapped[bytes]


class StoredMember(Model):
    """One table of any number of releases: whole, or as its difference from the member `base`."""

    __tablename__ = "members"
    sha256: Mapped[str] = mapped_column(primary_key=True)
    base: Mapped[str | None]
    content: Mapped[bytes]


class StoredFigure(Model):
    """Something counted of one release or two. Any row may be deleted, and is then counted again."""

    __tablename__ = "figures"
    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSONB)


FORM_KEYS = Table(
    "form_keys",
    Model.metadata,
    Column("key", Text(collation="C"), nullable=False),
    Column("spelling", Text, nullable=False),
    Index("form_keys_key", "key"),
)


class Fact(Model):
    """A row that holds from the epoch `since` up to, but not in, the epoch `until`. The database sets both."""

    __abstract__ = True
    since: Mapped[int] = mapped_column(server_default=sql("draft()"))
    until: Mapped[int] = mapped_column(server_default=str(OPEN))

    @classmethod
    def holds(cls, epoch: int | None = None) -> ColumnElement[bool]:
        """The condition for a row to be part of an epoch, by default the draft."""
        # A literal, so that a prepared statement can still use the partial index on identities.
        return cls.until == literal_column(str(OPEN)) if epoch is None else and_(cls.since <= epoch, cls.until > epoch)


def _keyed(*key: str) -> tuple[Any, ...]:
    return PrimaryKeyConstraint(*key, "until"), CheckConstraint("since < until", "interval")


def _one_of(name: str, allowed: tuple[str, ...]) -> CheckConstraint:
    return CheckConstraint(f"{name} IN {allowed}", name)


def _folded(table: str) -> Index:
    return Index(
        f"{table}_folded", func.fold(column("text")).label("folded"), postgresql_ops={"folded": "text_pattern_ops"}
    )


def _by_epoch(table: str) -> tuple[Index, Index]:
    """These find what a release added or ended without a pass over a large table, and cost almost nothing to build."""
    ended = Index(f"{table}_ended", "until", postgresql_where=sql(f"until <> {OPEN}"))
    return Index(f"{table}_since", "since", postgresql_using="brin"), ended


class Source(Fact):
    __tablename__ = "sources"
    __table_args__ = (*_keyed("name"), CheckConstraint("name <> '' AND license <> ''", "named"))
    name: Mapped[str]
    license: Mapped[str]
    method: Mapped[str]
    credit: Mapped[Optional]
    url: Mapped[Optional]


class Language(Fact):
    __tablename__ = "languages"
    __table_args__ = (*_keyed("tag"), CheckConstraint("tag ~ '^[A-Za-z0-9-]{1,64}$'", "tag"))
    tag: Mapped[str]
    name: Mapped[str]
    scripts: Mapped[str]
    direction: Mapped[str]
    casing: Mapped[str]


class Feature(Fact):
    __tablename__ = "features"
    __table_args__ = _keyed("tag")
    tag: Mapped[str]
    category: Mapped[str]
    position: Mapped[int]
    alias_of: Mapped[Optional]


class Characters(Fact):
    """Characters have no rows in `units`: their ids are their code points, and `text` could not hold them all."""

    __tablename__ = "characters"
    __table_args__ = _keyed("first")
    first: Mapped[int]
    last: Mapped[int]
    category: Mapped[str]
    script: Mapped[str]
    grapheme_break: Mapped[str]
    conjunct_break: Mapped[str]
    combining_class: Mapped[int]


class Mapping(Fact):
    __tablename__ = "mappings"
    __table_args__ = _keyed("character")
    character: Mapped[int]
    lower: Mapped[int]
    upper: Mapped[int]
    base: Mapped[int]
    mark: Mapped[int]


class Merge(Fact):
    __tablename__ = "merges"
    __table_args__ = _keyed("rank")
    rank: Mapped[int]
    left: Mapped[int]
    right: Mapped[int]
    result: Mapped[int]
    source: Mapped[str]


class Value(Fact):
    __tablename__ = "modifier_values"
    __table_args__ = _keyed("language", "dimension", "value")
    language: Mapped[str]
    dimension: Mapped[str]
    value: Mapped[str]


class Unit(Fact):
    __tablename__ = "units"
    __table_args__ = (
        *_keyed("id"),
        _one_of("kind", KINDS[1:]),
        _one_of("status", STATUSES),
        CheckConstraint("homograph >= 1", "homograph"),
        CheckConstraint("text <> '' OR kind = 'concept'", "spelled"),
        CheckConstraint("language = 'und' OR kind NOT IN ('group', 'concept', 'control')", "language"),
        CheckConstraint(
            f"CASE WHEN kind = 'control' THEN id BETWEEN {ids.CONTROLS[0]} AND {ids.CONTROLS[-1]} "
            f"ELSE id BETWEEN {ids.STANDARD[0]} AND {ids.REGISTRY_PRIVATE[-1]} END",
            "range",
        ),
        # The root may add a word that a mirror already has, so each range has identities of its own.
        Index(
            "units_identity",
            *("text", "language", "kind", "homograph", sql(f"(id >= {ids.REGISTRY_PRIVATE[0]})")),
            unique=True,
            postgresql_where=sql(f"until = {OPEN} AND kind <> 'concept'"),
        ),
        _folded("units"),
        *_by_epoch("units"),
        Index("units_key", "key", "id"),
        Index(
            "units_rare_key",
            *("key", "id"),
            postgresql_where=sql("kind NOT IN ('lemma', 'phrase', 'concept') OR status = 'deprecated'"),
        ),
        Index("units_language_key", "language", "key", "id"),
    )
    id: Mapped[int]
    kind: Mapped[str]
    language: Mapped[str]
    text: Mapped[str]
    homograph: Mapped[Small] = mapped_column(server_default="1")
    status: Mapped[str]
    zipf: Mapped[Band]
    rank: Mapped[Rank]
    source: Mapped[str]
    key: Mapped[str] = mapped_column(Text(collation="C"))


class Form(Fact):
    __tablename__ = "forms"
    __table_args__ = (
        *_keyed("unit", "inflection", "variant"),
        CheckConstraint("text <> '' AND variant >= 0 AND (inflection <> '' OR variant > 0)", "cell"),
        _folded("forms"),
        *_by_epoch("forms"),
    )
    unit: Mapped[int]
    inflection: Mapped[str]
    variant: Mapped[Small]
    text: Mapped[str]
    zipf: Mapped[Band]
    rank: Mapped[Rank]
    source: Mapped[str]


class Link(Fact):
    __tablename__ = "links"
    __table_args__ = (
        *_keyed("unit", "relation", "position", "target"),
        _one_of("relation", RELATIONS),
        CheckConstraint("unit <> target", "other"),
        Index("links_target", "target", "relation"),
        *_by_epoch("links"),
    )
    unit: Mapped[int]
    relation: Mapped[str]
    position: Mapped[int]
    target: Mapped[int]
    source: Mapped[str]


class Identifier(Fact):
    __tablename__ = "identifiers"
    __table_args__ = (
        *_keyed("unit", "scheme", "value"),
        Index("identifiers_value", "value", "scheme"),
        *_by_epoch("identifiers"),
    )
    unit: Mapped[int]
    scheme: Mapped[str]
    value: Mapped[str]
    source: Mapped[str]


class Note(Fact):
    __tablename__ = "notes"
    __table_args__ = (*_keyed("unit", "field"), *_by_epoch("notes"))
    unit: Mapped[int]
    field: Mapped[str]
    text: Mapped[str]
    source: Mapped[str]


class Piece(Fact):
    __tablename__ = "pieces"
    __table_args__ = (*_keyed("unit", "language"), *_by_epoch("pieces"))
    language: Mapped[str]
    unit: Mapped[int]
    zipf: Mapped[Band]
    source: Mapped[str]


class ParadigmRule(Fact):
    __tablename__ = "paradigm_rules"
    __table_args__ = _keyed("language", "paradigm", "inflection", "variant", "strip")
    language: Mapped[str]
    paradigm: Mapped[str]
    inflection: Mapped[str]
    variant: Mapped[Small]
    strip: Mapped[str]
    append: Mapped[str]
    source: Mapped[str]


class Attachment(Fact):
    __tablename__ = "attachments"
    __table_args__ = _keyed("language", "slot", "text")
    language: Mapped[str]
    slot: Mapped[str]
    text: Mapped[str]
    source: Mapped[str]


class Respelling(Fact):
    __tablename__ = "respellings"
    __table_args__ = _keyed("language", "rule", "listed", "typed")
    language: Mapped[str]
    rule: Mapped[str]
    listed: Mapped[str]
    typed: Mapped[str]
    source: Mapped[str]
