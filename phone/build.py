"""Assembles the phone's code into the resources. It needs Debian's libsmali-java."""

import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("ClosedService.smali")
BUILT = SOURCE.parents[1] / "resources" / "mobile_explorer_resources" / "closed-service.dex"
#: Android 5, the oldest that uiautomator2's service runs on.
_API_LEVEL = "21"


def build(target: Path) -> None:
    target.unlink(missing_ok=True)
    line = ["smali", "assemble", "--api", _API_LEVEL, "--output", str(target), str(SOURCE)]
    subprocess.run(line, check=True)
    # The assembler exits with 0 on a syntax error.
    if not target.exists():
        sys.exit(f"{SOURCE.name} did not assemble.")


if __name__ == "__main__":
    build(BUILT)
