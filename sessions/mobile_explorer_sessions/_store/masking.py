"""Takes secrets out of events and JSON blobs, leaving their structure whole."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from mobile_explorer_core._record.sink import MASK

#: Fields that name a blob.
PICTURE_FIELDS = frozenset({"frame", "image", "expected", "actual"})
DETAIL_FIELDS = frozenset({"elements", "guidance", "prompt", "candidates"})

# Tags, and names from an app's code. Nothing that a person typed gets into these.
_FIXED = frozenset(
    {"type", "kind", "role", "purpose", "result", "status", "what", "outcome", "agent", "dialect"}
    | {"package", "resource_id", "class_name", "versions"}
)
# Text that code reads back. A short secret is there by chance, and masking would only break it.
_READ_BACK = frozenset(
    {"key", "element_key", "grammar", "settings", "changes", "device", "model", "forked_from"}
)
_SHORTEST_NOT_BY_CHANCE = 5
_SCREEN_KEY = re.compile(r"[0-9a-f]{16}")


class Masker:
    def __init__(self, secrets: Iterable[str], ignore_case: bool = False) -> None:
        secrets = set(secrets)
        long = (secret for secret in secrets if len(secret) >= _SHORTEST_NOT_BY_CHANCE)
        self._any = _pattern(secrets, ignore_case)
        self._long = _pattern(long, ignore_case)

    def text(self, text: str) -> str:
        return self._any.sub(MASK, text)

    def fields(self, value: Any, renamed: dict[str, str]) -> Any:
        """Parsed JSON with its text masked, and its blobs called by their new names."""

        def walk(value: Any, name: str, pattern: re.Pattern[str]) -> Any:
            if name in _FIXED:
                return value
            if name in _READ_BACK:
                pattern = self._long
            if isinstance(value, dict):
                return {key: walk(each, key, pattern) for key, each in value.items()}
            if isinstance(value, list):
                return [walk(each, name, pattern) for each in value]
            if not isinstance(value, str) or (name == "key" and _SCREEN_KEY.fullmatch(value)):
                return value
            if name in PICTURE_FIELDS or name in DETAIL_FIELDS:
                return renamed.get(value, value)
            return pattern.sub(MASK, value)

        return walk(value, "", self._any)

    def document(self, text: str, renamed: dict[str, str]) -> str:
        """The same for JSON text, which comes back untouched if it has nothing to mask."""
        parsed = json.loads(text)
        masked = self.fields(parsed, renamed)
        if masked == parsed:
            return text
        return json.dumps(masked, ensure_ascii=False, separators=(",", ":"))

    def blob(self, sha: str, data: bytes) -> tuple[str, bytes]:
        """A blob that changes gets a new name: the old one would confirm a guess at the secret."""
        if not data.startswith((b"{", b"[")):
            return sha, data
        masked = self.document(data.decode(), {}).encode()
        return (sha, data) if masked == data else (hashlib.sha256(masked).hexdigest(), masked)


def _pattern(secrets: Iterable[str], ignore_case: bool) -> re.Pattern[str]:
    forms = {form for secret in secrets for form in (secret, " ".join(secret.split()))}
    # A reply quotes the secret, and a prompt may quote that reply.
    for _ in range(2):
        forms |= {quoted for form in forms for quoted in _quoted(form)}
    longest_first = sorted(filter(None, forms), key=len, reverse=True)
    alternatives = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(alternatives, re.IGNORECASE if ignore_case else 0)


def _quoted(text: str) -> set[str]:
    """How it reads inside a JSON or a Python string."""
    in_ascii = json.dumps(text)[1:-1]
    return {
        in_ascii,
        in_ascii.replace("/", r"\/"),
        re.sub(r"(?<=\\u)[0-9a-f]{4}", lambda digits: digits[0].upper(), in_ascii),
        json.dumps(text, ensure_ascii=False)[1:-1],
        repr(text)[1:-1],
        text.replace("\\", "\\\\").replace("'", r"\'"),
    }
