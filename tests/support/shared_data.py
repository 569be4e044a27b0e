"""Real-world data, which lies beside the checkout and is not part of the project."""

from pathlib import Path

import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"
RECORDINGS = sorted((DATA / "recordings").glob("*"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
