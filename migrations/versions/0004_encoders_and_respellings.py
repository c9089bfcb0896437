"""A release names the encoder that it needs, and a language may list other ways to type its words."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# As every table of facts has them.
_TRIGGERS = {
    "begin_write": "BEFORE INSERT OR UPDATE OR DELETE ON respellings EXECUTE FUNCTION begin_write()",
    "begin_revision": "BEFORE UPDATE ON respellings FOR EACH ROW EXECUTE FUNCTION begin_revision()",
    "archive_updated": "AFTER UPDATE ON respellings REFERENCING OLD TABLE removed EXECUTE FUNCTION keep_history()",
    "archive_deleted": "AFTER DELETE ON respellings REFERENCING OLD TABLE removed EXECUTE FUNCTION keep_history()",
    "check_inserted": "AFTER INSERT ON respellings REFERENCING NEW TABLE added "
    "EXECUTE FUNCTION check_facts(source, language)",
    "check_updated": "AFTER UPDATE ON respellings REFERENCING NEW TABLE added "
    "EXECUTE FUNCTION check_facts(source, language)",
    "no_truncate": "BEFORE TRUNCATE ON respellings EXECUTE FUNCTION forbid('it holds published facts')",
}


def upgrade() -> None:
    for table in ("state", "releases"):
        op.add_column(table, sa.Column("encoder", sa.Integer(), server_default="1", nullable=False))
    op.create_table(
        "respellings",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("language", "rule", "listed", "typed", "source")),
        sa.Column("since", sa.Integer(), server_default=sa.text("draft()"), nullable=False),
        sa.Column("until", sa.Integer(), server_default="2147483647", nullable=False),
        sa.CheckConstraint("since < until", name=op.f("respellings_interval")),
        sa.PrimaryKeyConstraint("language", "rule", "listed", "typed", "until", name=op.f("respellings_pkey")),
    )
    for name, definition in _TRIGGERS.items():
        op.execute(f"CREATE TRIGGER {name} {definition}")
