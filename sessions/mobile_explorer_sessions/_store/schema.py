"""The tables of the current format, and its limits."""

from sqlalchemy import Column, Integer, LargeBinary, MetaData, String, Table, Text

SUFFIX = ".mxs"
APPLICATION_ID = int.from_bytes(b"MXS1")
#: Also the newest Alembic revision. Raising it takes a script in migrations/versions, and a real
#: file of the new version in tests/fixtures/sessions.
FORMAT_VERSION = 3
#: The formats that changed no table, with the tables that they added. A file that lacks no more is
#: read as it lies, and is upgraded when it first needs such a table.
ADDED_TABLES = {2: ("annotations",), 3: ()}

MAX_EVENTS = 2_000_000
MAX_EVENT_BYTES = 4_000_000
MAX_BLOB_BYTES = 64_000_000
MAX_NOTES = 100_000
MAX_ANNOTATIONS = 200_000

metadata = MetaData()

events = Table(
    "events",
    metadata,
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("type", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("payload", Text, nullable=False),
)

blobs = Table(
    "blobs",
    metadata,
    Column("sha", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

#: One row.
about = Table(
    "about",
    metadata,
    Column("title", Text, nullable=False),
    Column("notes", Text, nullable=False),
    Column("rewrites", Integer, nullable=False),
)

annotations = Table(
    "annotations",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("payload", Text, nullable=False),
)

alembic_version = Table(
    "alembic_version", metadata, Column("version_num", String(32), primary_key=True)
)
