"""The versions that a run records, since its results may depend on them."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version

_LIBRARIES = (
    "mobile-explorer",
    "sentence-transformers",
    "imagehash",
    "uiautomator2",
    "llama-cpp-python",
)


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
