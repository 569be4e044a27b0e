"""What is said of a run afterwards: verdicts, tags, right actions and rechecks."""

from alembic import op
from sqlalchemy import Column, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.create_table(
        "annotations",
        Column("kind", Text, primary_key=True),
        Column("key", Text, primary_key=True),
        Column("payload", Text, nullable=False),
    )
