"""The codecs, by name and by the path of a call."""

import importlib
import pkgutil
import re

from mobile_explorer_core._record.details import TapedRequest
from mobile_explorer_core._wire import apis
from mobile_explorer_core._wire.codec import Codec

_PLAIN_PATH = re.compile(r"(/(?!\.\.|%2[eE])[\w.:%@~+-]+)+/?(\?alt=sse)?", re.ASCII)


def _found() -> dict[str, Codec]:
    found: dict[str, Codec] = {}
    for module in pkgutil.iter_modules(apis.__path__, f"{apis.__name__}."):
        for kind in vars(importlib.import_module(module.name)).values():
            if isinstance(kind, type) and issubclass(kind, Codec) and kind is not Codec:
                found[kind.name] = kind()
    return found


CODECS = _found()
CHAT = CODECS["chat"]


def codec_for(path: str) -> Codec | None:
    bare = path.partition("?")[0].rstrip("/")
    return next((codec for codec in CODECS.values() if codec.path.search(bare)), None)


def is_sendable(request: TapedRequest) -> bool:
    """A session may come from anyone, and must not choose where else a request goes."""
    codec = codec_for(request.path)
    if not (codec and codec.name == request.api and isinstance(request.body, dict)):
        return False
    try:
        codec.check(request.body)
    except ValueError:
        return False
    plain = all(each.isascii() and each.isprintable() for each in request.headers.values())
    known = request.headers.keys() <= set(codec.kept_headers)
    return plain and known and bool(_PLAIN_PATH.fullmatch(request.path))


def address(base: str, path: str) -> str:
    """Where a call goes, if its client is given `base` and not our own address."""
    # Such as /v1/messages/count_tokens.
    codec = codec_for(path) or codec_for(path.partition("?")[0].rpartition("/")[0])
    if codec.version_in_base if codec else path.startswith(("/v1/", "/models")):
        return base + path.removeprefix("/v1")
    return base.removesuffix("/v1") + path
