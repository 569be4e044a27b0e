"""Whether a text is in a language that the multilingual model was not taught.

In such a language it misses half the buttons that delete or send, and gives no sign of doubt.
"""

from functools import cache, lru_cache
from typing import Any

#: Those on the model's card, and then close relatives that a screen in one is often taken for.
_TAUGHT = frozenset(
    {
        *("ar", "bg", "ca", "cs", "da", "de", "el", "en", "es", "et", "fa", "fi", "fr", "gl"),
        *("gu", "he", "hi", "hr", "hu", "hy", "id", "it", "ja", "ka", "ko", "ku", "lt", "lv"),
        *("mk", "mn", "mr", "ms", "my", "no", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sq"),
        *("sr", "sv", "th", "tr", "uk", "ur", "vi", "zh"),
        *("an", "ary", "arz", "bs", "ext", "hbo", "jv", "nn", "wuu", "yue", "zxx"),
    }
)
#: In log-likelihood. Three labels mostly give that much, and a name or two do not.
_CLEAR_LEAD = 25
_LONGEST_TEXT = 2000


@lru_cache(maxsize=256)
def is_untaught(text: str) -> bool | None:
    """None if the text is too short to tell."""
    scores = _identifier().rank(text[:_LONGEST_TEXT].lower())
    taught = max(score for language, score in scores if language in _TAUGHT)
    other = max(score for language, score in scores if language not in _TAUGHT)
    return bool(other > taught) if abs(other - taught) > _CLEAR_LEAD else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
