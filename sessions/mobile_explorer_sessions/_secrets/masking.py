"""Takes secrets out of events and JSON blobs, leaving their structure whole."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from mobile_explorer_core._basics.credentials import MASK
from mobile_explorer_core._record.pieces import ITEMS, PIECE
from mobile_explorer_core._record.secret_search import SecretSearch
from mobile_explorer_core._record.tape import PICTURE
from mobile_explorer_core._screens.extraction import without_digits

#: Fields that name a blob.
PICTURE_FIELDS = frozenset({"frame", "image", "expected", "actual"})
DETAIL_FIELDS = frozenset(
    {"elements", "guidance", "prompt", "candidates"}
    | {"tree", "sent", "own", "conversation", "received", "output", "known"}
)
_MARKERS = frozenset({PIECE, ITEMS, PICTURE})
_NAMING_BLOBS = PICTURE_FIELDS | DETAIL_FIELDS | _MARKERS
_BLOB_NAME = re.compile(r"[0-9a-f]{64}")

# Tags, and names from an app's code. Nothing that a person typed gets into these.
_FIXED = frozenset(
    {"type", "kind", "role", "purpose", "result", "status", "what", "outcome", "agent", "dialect"}
    | {"package", "resource_id", "class_name", "versions", "picture", "source"}
    | {"activity", "lasting", "api", "path", "headers"}
)
# Text that code reads back. A short secret is there by chance, and masking would only break it.
_READ_BACK = frozenset(
    {"grammar", "settings", "changes", "device", "model", "forked_from", "replay_of"}
)
# In another program's JSON any field may hold a secret, but these are read back too.
_READ_BACK_IN_BODIES = frozenset({"role", "type", "object", "model", "prefix", "finish_reason"})
_WORDS_IN_XML = re.compile(r"""(\s(?:text|content-desc|hint)=(["']))(.*?)(?=\2)""", re.S)
_KEYS = frozenset({"key", "element_key"})
_SHORTEST_NOT_BY_CHANCE = 5
_SHORTEST_PIN = 4
_SCREEN_KEY = re.compile(r"[0-9a-f]{16}")

#: Every password that this process has recorded, for text that is kept outside its session.
typed_passwords: set[str] = set()


class Masker:
    def __init__(self, secrets: Iterable[str]) -> None:
        secrets = set(secrets)
        long = {secret for secret in secrets if len(secret) >= _SHORTEST_NOT_BY_CHANCE}
        # An element's key repeats its label, but for the digits.
        digitless = {without_digits(secret) for secret in long}
        self._search = SecretSearch(secrets)
        self.text = self._search.mask
        self._pins = {secret for secret in secrets if len(secret) >= _SHORTEST_PIN}
        self._long = SecretSearch(long).mask
        self._in_keys = SecretSearch(long | {key for key in digitless if len(key) > 3})

    def fields(self, value: Any, renamed: dict[str, str]) -> Any:
        """Parsed JSON with its text masked, and its blobs called by their new names."""

        def walk(value: Any, name: str, mask: Callable[[str], str]) -> Any:
            if name in _FIXED:
                return value
            if name == "body":
                return self._body(value, "", renamed)
            if name in _READ_BACK:
                mask = self._long
            if isinstance(value, dict):
                return {key: walk(each, key, mask) for key, each in value.items()}
            if isinstance(value, list):
                return [walk(each, name, mask) for each in value]
            if not isinstance(value, str):
                return value
            if name in _NAMING_BLOBS and _BLOB_NAME.fullmatch(value):
                return renamed.get(value, value)
            if name == "dump":
                return _WORDS_IN_XML.sub(lambda found: found[1] + mask(found[3]), value)
            return self._mask_key(value) if name in _KEYS else mask(value)

        return walk(value, "", self.text)

    def document(self, text: str, renamed: dict[str, str]) -> str:
        """The same for JSON text, which comes back untouched if it has nothing to mask."""
        names_renamed = renamed and not renamed.keys().isdisjoint(_BLOB_NAME.findall(text))
        in_keys = 'key":' in text and self._in_keys.may_be_in(text)
        if not (names_renamed or in_keys or self._search.may_be_in(text)):
            return text
        parsed = json.loads(text)
        masked = self.fields(parsed, renamed)
        if masked == parsed:
            return text
        return json.dumps(masked, ensure_ascii=False, separators=(",", ":"))

    def blob(self, sha: str, data: bytes, renamed: dict[str, str]) -> tuple[str, bytes]:
        """A blob that changes gets a new name: the old one would confirm a guess at the secret."""
        if not data.startswith((b"{", b"[")):
            return sha, data
        masked = self.document(data.decode(), renamed).encode()
        return (sha, data) if masked == data else (hashlib.sha256(masked).hexdigest(), masked)

    def _body(self, value: Any, name: str, renamed: dict[str, str]) -> Any:
        if isinstance(value, dict):
            return {key: self._body(each, key, renamed) for key, each in value.items()}
        if isinstance(value, list):
            return [self._body(each, name, renamed) for each in value]
        if isinstance(value, str):
            if name in _MARKERS:
                return renamed.get(value, value)
            return self._long(value) if name in _READ_BACK_IN_BODIES else self.text(value)
        # A model may give a tool a PIN as a number.
        is_pin = isinstance(value, int) and str(value) in self._pins
        return MASK if is_pin else value

    def _mask_key(self, key: str) -> str:
        if _SCREEN_KEY.fullmatch(key):
            return key
        # What comes before the first bar is from the app's code.
        start = key.find("|") + 1
        return key[:start] + self._in_keys.mask(key[start:])
