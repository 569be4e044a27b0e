"""What one check found."""

from dataclasses import dataclass
from typing import Literal

#: `info` is worth knowing but stops no run. `skipped` needs a check that failed.
Status = Literal["ok", "info", "failed", "skipped"]


@dataclass(frozen=True, slots=True)
class Outcome:
    detail: str
    status: Status = "ok"
    remedy: str = ""
