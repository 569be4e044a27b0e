"""Outside data, which is not part of the project. docs/reference/tests.md describes it."""

import os
from pathlib import Path

import pytest

from tests.benchmarks.reporting import DATA_VARIABLE

_NAMED = os.environ.get(DATA_VARIABLE, "")
DATA = Path(_NAMED).expanduser().resolve()
RECORDINGS = sorted((DATA / "recordings").glob("*")) if _NAMED else []

needs_data = pytest.mark.skipif(not _NAMED, reason=f"{DATA_VARIABLE} names no outside data")
