"""Drafts, what the queue shows of a proposal, stored figures, the keys of forms, and indexes on what has changed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from lexicode_registry.store import keys

revision = "0005"
down_revision = "0004"

_LARGE_TABLES = ("units", "forms", "links", "notes", "identifiers", "pieces")
# How the site began a title that its author had left empty.
_AUTOMATIC_TITLE = (
    "^(Add a (word|form|note|link|language|paradigm|modifier value)|Set the frequency|Apply a paradigm"
    "|Withdraw a (form|link)|Deprecate|Merge|Split)(: |$)"
)


def _now(name: str) -> sa.Column[object]:
    return sa.Column(name, sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    for column in (
        sa.Column("size", sa.Integer(), sa.Computed("jsonb_array_length(changes)", persisted=True), nullable=False),
        _now("revised"),
        sa.Column("automatic_title", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("news", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("claims", ARRAY(sa.Text())),
        sa.Column("replaced", JSONB(), server_default="[]", nullable=False),
    ):
        op.add_column("proposals", column)
    dated = sa.text("UPDATE proposals SET revised = created, automatic_title = title ~ :automatic")
    op.execute(dated.bindparams(automatic=_AUTOMATIC_TITLE))
    op.create_index(
        "proposals_claims", "proposals", ["claims"], postgresql_using="gin", postgresql_with={"fastupdate": "off"}
    )
    op.create_index("proposals_news", "proposals", ["author"], postgresql_where=sa.text("news"))
    op.create_table(
        "draft_edits",
        sa.Column("id", sa.BigInteger(), sa.Identity(), primary_key=True),
        *_texts("owner", "slot"),
        sa.Column("changes", JSONB(), nullable=False),
        _now("created"),
        sa.UniqueConstraint("owner", "slot"),
    )
    op.create_table(
        "cuts",
        *_texts("version", "actor", "step"),
        sa.Column("failure", sa.Text(), server_default="", nullable=False),
        _now("started"),
        sa.PrimaryKeyConstraint("version"),
    )
    op.create_table(
        "figures", *_texts("name"), sa.Column("value", JSONB(), nullable=False), sa.PrimaryKeyConstraint("name")
    )
    for table in _LARGE_TABLES:
        op.create_index(f"{table}_since", table, ["since"], postgresql_using="brin")
        op.create_index(f"{table}_ended", table, ["until"], postgresql_where=sa.text("until <> 2147483647"))
    op.create_table("form_keys", sa.Column("key", sa.Text(collation="C"), nullable=False), *_texts("spelling"))
    op.create_index("form_keys_key", "form_keys", ["key"])
    keys.add_loaded_forms(op.get_bind())
