"""Releases are kept as manifests and members, each member once, and proposals keep what a revert needs."""

import io
import json
import zipfile

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0006"
down_revision = "0005"

_PERMANENT = "BEFORE UPDATE OR DELETE OR TRUNCATE ON {} EXECUTE FUNCTION forbid('a published release never changes')"


def upgrade() -> None:
    _split_archives()
    for column in (
        sa.Column("seen", JSONB(), server_default="[]", nullable=False),
        sa.Column("left_out", ARRAY(sa.Integer()), server_default="{}", nullable=False),
        sa.Column("effect", JSONB()),
        sa.Column("touched", ARRAY(sa.Integer()), server_default="{}", nullable=False),
    ):
        op.add_column("proposals", column)
    op.execute("UPDATE proposals SET touched = array_remove(units, NULL)")
    # Claims have new kinds, and are made again when the queue is next read.
    op.execute("UPDATE proposals SET claims = NULL WHERE status = 'open'")
    op.drop_index("proposals_units", "proposals")
    op.create_index("proposals_touched", "proposals", ["touched"], postgresql_using="gin")
    op.drop_constraint("draft_edits_owner_slot_key", "draft_edits")
    op.create_index("draft_edits_owner", "draft_edits", ["owner"])
    op.create_table(
        "amendments",
        sa.Column("owner", sa.Text(), primary_key=True),
        sa.Column("proposal", sa.BigInteger(), sa.ForeignKey("proposals.id"), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
    )


def _split_archives() -> None:
    manifests = op.create_table(
        "manifests",
        sa.Column("epoch", sa.Integer(), sa.ForeignKey("releases.epoch"), primary_key=True, autoincrement=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.Column("notice", sa.LargeBinary(), nullable=False),
    )
    members = op.create_table(
        "members",
        sa.Column("sha256", sa.Text(), primary_key=True),
        sa.Column("base", sa.Text()),
        sa.Column("content", sa.LargeBinary(), nullable=False),
    )
    op.execute("ALTER TABLE members ALTER content SET STORAGE EXTERNAL")
    connection, kept = op.get_bind(), set()
    parts = sa.text("SELECT content FROM archive_parts WHERE epoch = :epoch ORDER BY position")
    for epoch in connection.scalars(sa.text("SELECT epoch FROM releases ORDER BY epoch")).all():
        with zipfile.ZipFile(io.BytesIO(b"".join(connection.scalars(parts, {"epoch": epoch})))) as archive:
            manifest = archive.read("manifest.json")
            connection.execute(manifests.insert().values(epoch=epoch, content=manifest, notice=archive.read("NOTICE")))
            for name, member in json.loads(manifest)["members"].items():
                if member["sha256"] not in kept:
                    kept.add(member["sha256"])
                    content = archive.read(f"{name}.xz")
                    connection.execute(members.insert().values(sha256=member["sha256"], content=content))
    op.drop_table("archive_parts")
    for table in ("manifests", "members"):
        op.execute(f"CREATE TRIGGER permanent {_PERMANENT.format(table)}")
