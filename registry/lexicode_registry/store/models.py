"""The catalogue's tables: one for each table of a release, with the columns of its record in `formats.records`.

Time is counted in epochs. Writes go to the draft epoch, and a release is a closed one. Writers treat the rows whose
`until` is `OPEN` as ordinary rows: when a row of a closed epoch is updated or deleted, triggers keep its old state.
"""

from datetime import datetime
from typing import Annotated, Any

from sqlalchemy import (
    CheckConstraint,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    SmallInteger,
    Table,
    Text,
    and_,
    column,
    func,
    literal_column,
    select,
)
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
from sqlalchemy.schema import SchemaItem

from lexicode.formats import ids, records

OPEN = 2**31 - 1
RELATIONS = ("component", "concept", "class", "successor")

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


class StoredRelease(Model):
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


_NUMBERS = {"zipf": SmallInteger, "variant": SmallInteger, "homograph": SmallInteger}
# The table of each kind of record.
FACTS: dict[type, Table] = {}


def _facts(name: str, record: type, key: str, *more: SchemaItem, **defaults: str) -> Table:
    """A row holds from the epoch `since` up to, but not in, the epoch `until`. The database sets both."""
    columns = [
        Column(
            field,
            Text if kind is str else _NUMBERS.get(field, Integer),
            nullable=False,
            server_default=defaults.get(field),
        )
        for field, kind in record.__annotations__.items()
    ]
    if "language" in key.split():
        columns.insert(0, Column("language", Text, nullable=False))
    FACTS[record] = Table(
        name,
        Model.metadata,
        *columns,
        Column("since", Integer, nullable=False, server_default=sql("draft()")),
        Column("until", Integer, nullable=False, server_default=str(OPEN)),
        *more,
        PrimaryKeyConstraint(*key.split(), "until"),
        CheckConstraint("since < until", "interval"),
    )
    return FACTS[record]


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


SOURCES = _facts(
    "sources", records.Source, "name", CheckConstraint("name <> '' AND license <> ''", "named"), credit="", url=""
)
LANGUAGES = _facts("languages", records.Language, "tag", CheckConstraint("tag ~ '^[A-Za-z0-9-]{1,64}$'", "tag"))
# Characters have no rows here: their ids are their code points, and `text` could not hold them all.
UNITS = _facts(
    "units",
    records.Unit,
    "id",
    Column("language", Text, nullable=False),
    Column("key", Text(collation="C"), nullable=False),
    _one_of("kind", records.KINDS[1:]),
    _one_of("status", records.STATUSES),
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
    homograph="1",
    zipf="0",
    rank="0",
)
FORMS = _facts(
    "forms",
    records.Form,
    "unit inflection variant",
    CheckConstraint("text <> '' AND variant >= 0 AND (inflection <> '' OR variant > 0)", "cell"),
    _folded("forms"),
    *_by_epoch("forms"),
    zipf="0",
    rank="0",
)
LINKS = _facts(
    "links",
    records.Link,
    "unit relation position target",
    _one_of("relation", RELATIONS),
    CheckConstraint("unit <> target", "other"),
    Index("links_target", "target", "relation"),
    *_by_epoch("links"),
)
NOTES = _facts("notes", records.Note, "unit field", *_by_epoch("notes"))
_facts(
    "identifiers",
    records.Identifier,
    "unit scheme value",
    Index("identifiers_value", "value", "scheme"),
    *_by_epoch("identifiers"),
)
_facts("features", records.Feature, "tag", alias_of="")
_facts("characters", records.Characters, "first")
_facts("mappings", records.Mapping, "character")
_facts("merges", records.Merge, "rank")
_facts("modifier_values", records.Value, "language dimension value")
_facts("pieces", records.Piece, "unit language", *_by_epoch("pieces"), zipf="0")
_facts("paradigm_rules", records.ParadigmRule, "language paradigm inflection variant strip")
_facts("attachments", records.Attachment, "language slot text")
_facts("respellings", records.Respelling, "language rule listed typed")


def in_epoch(table: Table, epoch: int | None = None) -> ColumnElement[bool]:
    """The condition for a row to be part of an epoch, by default the draft."""
    if epoch is None:
        # A literal, so that a prepared statement can still use the partial index on identities.
        return table.c.until == literal_column(str(OPEN))
    return and_(table.c.since <= epoch, table.c.until > epoch)


def sources(connection: Connection, epoch: int | None = None, name: str | None = None) -> list[records.Source]:
    """Those of an epoch, in order of name; or only the one with this name."""
    query = select(*SOURCES.c[records.Source._fields]).where(in_epoch(SOURCES, epoch))
    rows = connection.execute(query if name is None else query.where(SOURCES.c.name == name))
    return sorted(map(records.Source._make, rows))
