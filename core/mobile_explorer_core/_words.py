"""Words, for matching a label with a goal."""

import re
from functools import lru_cache

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_]+")
_FILLER = frozenset({"a", "an", "and", "for", "in", "is", "my", "of", "on", "the", "to", "with"})


@lru_cache(maxsize=20_000)
def stems(text: str) -> frozenset[str]:
    return frozenset(word[:5].rstrip("s") for word in _WORD.findall(text.casefold())) - _FILLER
