"""The tape, and details in pieces. They lie in the tables that there are."""

revision = "3"
down_revision = "2"


def upgrade() -> None:
    pass
