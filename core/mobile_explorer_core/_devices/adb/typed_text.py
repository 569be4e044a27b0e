"""Whether a field took what was typed. It may format the text, but not lose any of it."""

import re
import unicodedata

_SAME_MARKS = str.maketrans(",’‘“”–", ".''\"\"-")
#: What only groups the digits of a number, a date or a code. A decimal point does more.
_GROUPING = re.compile(r"(?<=[\w)])[ /)-]+(?=[\w(])|\((?=\d)|(?<=\d)\.(?=\d{3}(?!\d))")
#: What a field may put around a number: a country code, a currency or unit, and empty decimals.
_COUNTRY_CODE = re.compile(r"^\+\d{1,3}(?=\W)")
_UNIT = re.compile(r"^\D+|\D+$")
_EMPTY_DECIMALS = re.compile(r"\.0{1,2}$|(?<=\.\d)0$")


def took(text: str, before: str, shown: str, whole: bool, password: bool) -> bool:
    """`whole`: the text is to replace what the field held `before`."""
    if password:
        # It shows only dots, so all that can be done is to count them.
        least = len(text) + (0 if whole else len(before))
        return len(shown) == least or (len(shown) > least > 0 and shown != before)
    if whole:
        return shown == text or (bool(text) and _is_formatted(text, shown))
    if shown == before:
        return False
    return shown.count(text) > before.count(text) or any(
        _is_formatted(held + text, shown) for held in (before, _UNIT.sub("", before))
    )


def _is_formatted(text: str, shown: str) -> bool:
    text, shown = _folded(text), _folded(shown)
    # A space between words is part of the text.
    is_code = any(map(str.isdigit, text)) and not re.search(r"[^\W\d]{5}", text)
    rest = iter(shown)
    if not all(each in rest for each in (_GROUPING.sub("", text) if is_code else text)):
        return False
    forms = [shown]
    if is_code and not any(map(str.isalpha, text)):
        bare = _UNIT.sub("", shown)
        forms += [_COUNTRY_CODE.sub("", shown), bare, _EMPTY_DECIMALS.sub("", bare)]
    return _letters(text) in map(_letters, forms)


def _folded(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text).casefold().translate(_SAME_MARKS)
    return " ".join("".join(str(unicodedata.digit(each, each)) for each in plain).split())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
