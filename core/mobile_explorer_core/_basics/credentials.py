"""Keeps a server's key, and the passwords that an address may hold, out of what is stored."""

import os
import re

#: Stands in a record for a password or a key.
MASK = "••••••"
OWN_KEY = "MOBILE_EXPLORER_API_KEY"
#: A vendor's key, with that vendor's host and the variable that gives its client another address.
VENDORS_KEYS = {
    "OPENAI_API_KEY": ("api.openai.com", "OPENAI_BASE_URL"),
    "ANTHROPIC_API_KEY": ("api.anthropic.com", "ANTHROPIC_BASE_URL"),
    "GOOGLE_API_KEY": ("generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"),
    "GEMINI_API_KEY": ("generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"),
}
KEY_VARIABLES = (OWN_KEY, *VENDORS_KEYS)

# With its scheme, or with the port or the version that marks a server typed without one.
_ADDRESS = re.compile(r"://|[\w-](:\d+([/?#]|$)|\.\w+/v\d)")
_QUERY = re.compile(r"([?#]).+", re.S)
_IN_PROSE = re.compile(r"://\S*[^\s'\".,)]")
#: A shorter key is a placeholder such as "none", and masking it would only garble the text.
SHORTEST_KEY = 8


def masked_address(spec: str) -> str:
    """A model or a device as it was typed, less any user, password and query."""
    if not _ADDRESS.search(spec):
        return spec
    scheme, slashes, rest = spec.partition("://") if "://" in spec else ("", "", spec)
    user, at, place = rest.rpartition("@")
    if _QUERY.search(user + at):
        # The @ may be part of a key in the query, and then what follows it is too.
        place = MASK
    return scheme + slashes + (MASK + at if at else "") + _QUERY.sub(rf"\1{MASK}", place)


def without_credentials(text: str) -> str:
    """For the words of a failure, which may quote a request."""
    for variable in KEY_VARIABLES:
        if len(key := os.environ.get(variable, "").strip()) >= SHORTEST_KEY:
            text = text.replace(key, MASK)
    return _IN_PROSE.sub(lambda found: masked_address(found[0]), text)
