"""Events, blobs, and a row about the session."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "events",
        Column("seq", Integer, primary_key=True, autoincrement=False),
        Column("type", Text, nullable=False),
        Column("version", Integer, nullable=False),
        Column("payload", Text, nullable=False),
    )
    op.create_table(
        "blobs", Column("sha", Text, primary_key=True), Column("data", LargeBinary, nullable=False)
    )
    about = op.create_table(
        "about",
        Column("title", Text, nullable=False),
        Column("notes", Text, nullable=False),
        Column("rewrites", Integer, nullable=False),
    )
    op.bulk_insert(about, [{"title": "", "notes": "", "rewrites": 0}])
