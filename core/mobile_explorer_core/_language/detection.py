"""Whether a goal or a screen is in English. It needs no model, since it chooses the model.

Names, brands and a picker's "Deutsch" are not English either, so being unknown proves little.
What proves another language is one of its everyday labels, or a phrase that is no name.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from spellchecker import SpellChecker

from mobile_explorer_core._language.examples import all_examples
from mobile_explorer_core._language.words import is_unspaced, normalised, runs, units

#: Brackets, quotations, addresses, file names and codes may be in any language.
_ASIDES = re.compile(r"""\(.*?\)|".*?"|“.*?”|(?<!\w)'.*?'(?!\w)|[!-~]*[!-~][@_./][A-Za-z][!-~]*""")
#: The same in every language.
_EVERYWHERE = frozenset({"android", "bluetooth", "google", "hotspot", "internet", "wifi"})
#: Newer than the dictionary.
_ALSO_ENGLISH = frozenset({"app", "apps", "emoji", "login", "logout", "signup", "username"})
#: Which are English. Other words of two letters are units or initials as often as not.
_SHORT_WORDS = dict.fromkeys(("my", "of", "on", "to", "up"), True) | dict.fromkeys(
    ("de", "di", "du", "el", "en", "et", "il", "la", "le", "zu"), False
)
_LONGEST_TEXT = 200


def is_english(label: str) -> bool:
    """Whether English rules can read it: most of its words are English, and the rest names."""
    english, others = _sorted_words(label)
    names = all(word.isascii() or word.istitle() for word in others)
    return not others or (english > len(others) and names)


def has_english(text: str) -> bool:
    english, others = _sorted_words(text)
    return english >= max(1, len(others))


def is_foreign_goal(goal: str) -> bool:
    """The names in "Call Kwame Osei" or "Text 김민수" do not count against it."""
    english, others = _sorted_words(goal)
    names = [word for word in others if word.istitle() and not goal.lstrip().startswith(word)]
    words = [word for word in others if word not in names]
    return len(words) + sum(bool(all_examples().within(word)) for word in words) > english


def is_foreign_screen(labels: Iterable[str], english_app: bool = False) -> bool:
    """`english_app`: its other screens were English, so a bare list of names is no surprise."""
    english, unknown, proof = 0, 0, 0.0
    for label in set(labels):
        known, others = _sorted_words(label)
        if known > len(others):
            english += 1
        elif others:
            unknown += 1
            proof += _proof(label)
    # Other languages borrow "System" and "Display", and most of their labels are merely unknown.
    if proof >= 1 and (2 * proof >= english or (proof >= 1.5 and unknown > english)):
        return True
    return unknown > 1 and not english and not english_app


@lru_cache(maxsize=20_000)
def _proof(label: str) -> float:
    """1 if it is or holds an everyday label of another language, and half that for a phrase."""
    examples, others = all_examples(), _sorted_words(label)[1]
    caseless = [word for word in others if word.lower() == word.upper()]
    # Short words are names too: Ara, Geri, Kup.
    telling = [text for text in (label, *others) if len(text) > 4 or not text.isascii()]
    if any(examples.kinds(text) for text in telling) or any(map(examples.within, caseless)):
        return 1
    # A name has capitals or, in a script without them, up to three words or five characters.
    lower = len(others) > 2 and any(len(word) > 4 and word.islower() for word in others)
    long = sum(len(word) * 0.6 if is_unspaced(word) else 1 for word in caseless) > 3
    return 0.5 if lower or long else 0


@lru_cache(maxsize=20_000)
def _sorted_words(text: str) -> tuple[int, tuple[str, ...]]:
    """How many words are English, and the others. Numbers and initials are neither."""
    words = [
        word
        for word in runs(_ASIDES.sub(" ", text[:_LONGEST_TEXT]))
        if not any(map(str.isdigit, word)) and word.lower() not in _EVERYWHERE
        if not word.isascii() or len(word) > 2 or word.lower() in _SHORT_WORDS
        if not (word.isupper() and word.isascii() and len(word) < 5) or _is_known(word)
    ]
    others = tuple(word for word in words if not _is_known(word))
    return len(words) - len(others), others


def _is_known(word: str) -> bool:
    word, known = normalised(word), _english_words()
    # New words are mostly two old ones: ringtone, autofill.
    halves = (word[:at] in known and word[at:] in known for at in range(4, len(word) - 3))
    return _SHORT_WORDS.get(word, word in known or any(halves))


@cache
def _english_words() -> frozenset[str]:
    ours = (units(each.label) for each in all_examples().every if each.language == "en")
    return _ALSO_ENGLISH.union(SpellChecker(language="en").word_frequency.keys(), *ours)
