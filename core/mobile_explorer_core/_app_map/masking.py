"""Keeps typed passwords out of stored maps, without lifting the bans that mention them."""

import glob
import re
from collections.abc import Callable, Collection
from fnmatch import fnmatchcase
from functools import cache

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._screens.extraction import without_digits

#: Anything shorter is part of many words by chance, so it counts only as a word of its own.
_SHORTEST_WITHIN_WORDS = 4


def masker(secrets: Collection[str]) -> Callable[[str], str]:
    # A control's key repeats its label, but for the digits.
    forms = {*secrets, *map(without_digits, secrets)}
    finder = SecretSearch(
        {each for each in forms if len(each) >= _SHORTEST_WITHIN_WORDS}, any_case=True
    )
    short = [each for each in secrets if len(each) < _SHORTEST_WITHIN_WORDS and each.strip()]
    words = "|".join(map(re.escape, short)) or "(?!)"
    alone = re.compile(rf"(?<![a-z\d])(?:{words})(?![a-z\d])", re.IGNORECASE)
    return cache(lambda text: alone.sub(MASK, finder.mask(text)))


def stands_for(stored_key: str, key: str) -> bool:
    """Whether a key may be the one that was stored with a password masked in it."""
    if MASK not in stored_key:
        return False
    return fnmatchcase(key, "*".join(map(glob.escape, stored_key.split(MASK))))
