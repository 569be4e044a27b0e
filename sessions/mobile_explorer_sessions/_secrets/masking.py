"""Takes secrets out of events and JSON blobs, leaving their structure whole."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._screens.extraction import without_digits

#: Fields that name a blob.
PICTURE_FIELDS = frozenset({"frame", "image", "expected", "actual"})
DETAIL_FIELDS = frozenset({"elements", "guidance", "prompt", "candidates"})

# Tags, and names from an app's code. Nothing that a person typed gets into these.
_FIXED = frozenset(
    {"type", "kind", "role", "purpose", "result", "status", "what", "outcome", "agent", "dialect"}
    | {"package", "resource_id", "class_name", "versions", "picture", "source"}
)
# Text that code reads back. A short secret is there by chance, and masking would only break it.
_READ_BACK = frozenset({"grammar", "settings", "changes", "device", "model", "forked_from"})
_KEYS = frozenset({"key", "element_key"})
_SHORTEST_NOT_BY_CHANCE = 5
_SCREEN_KEY = re.compile(r"[0-9a-f]{16}")

#: Every password that this process has recorded, for text that is kept outside its session.
typed_passwords: set[str] = set()


class Masker:
    """`loosely` is for a copy to be read by people: any letter case counts, and keys may break."""

    def __init__(self, secrets: Iterable[str], loosely: bool = False) -> None:
        secrets = set(secrets)
        long = {secret for secret in secrets if len(secret) >= _SHORTEST_NOT_BY_CHANCE}
        in_keys = secrets if loosely else long
        # An element's key repeats its label, but for the digits.
        digitless = {without_digits(secret) for secret in in_keys}
        self.text = SecretSearch(secrets, loosely).mask
        self._long = SecretSearch(long, loosely).mask
        self._key = SecretSearch(in_keys | {key for key in digitless if len(key) > 3}, loosely).mask

    def fields(self, value: Any, renamed: dict[str, str]) -> Any:
        """Parsed JSON with its text masked, and its blobs called by their new names."""

        def walk(value: Any, name: str, mask: Callable[[str], str]) -> Any:
            if name in _FIXED:
                return value
            if name in _READ_BACK:
                mask = self._long
            if isinstance(value, dict):
                return {key: walk(each, key, mask) for key, each in value.items()}
            if isinstance(value, list):
                return [walk(each, name, mask) for each in value]
            if not isinstance(value, str):
                return value
            if name in PICTURE_FIELDS or name in DETAIL_FIELDS:
                return renamed.get(value, value)
            return self._mask_key(value) if name in _KEYS else mask(value)

        return walk(value, "", self.text)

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

    def _mask_key(self, key: str) -> str:
        if _SCREEN_KEY.fullmatch(key):
            return key
        # What comes before the first bar is from the app's code.
        start = key.find("|") + 1
        return key[:start] + self._key(key[start:])
