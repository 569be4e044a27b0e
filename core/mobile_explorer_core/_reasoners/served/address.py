"""A server's address, and the key that goes to it."""

import ipaddress
import os
from urllib.parse import urlsplit

from mobile_explorer_core._basics.credentials import OWN_KEY, VENDORS_KEYS
from mobile_explorer_core._basics.errors import UsageError


def base_url(typed: str) -> str:
    """The API's root. No error repeats the address, as it may hold a secret."""
    # Settings are stored in every session, and sessions get shared.
    if any(mark in typed for mark in "@?#"):
        raise UsageError(
            "A server's address may not hold a user name, a password or a query, as it is stored "
            f"in sessions. Put the key in the environment variable {OWN_KEY}."
        )
    try:
        parts = urlsplit(typed)
        usable = parts.hostname and parts.port != 0 and typed.isprintable() and " " not in typed
    except ValueError:
        usable = False
    if not usable:
        raise UsageError("Write the server's address like http://localhost:8080/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path if parts.path.strip('/') else '/v1'}"


def remote_host(url: str) -> str:
    """The address's host, unless that is this machine."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "" if host == "localhost" else host
    return "" if address.is_loopback or address.is_unspecified else host


def api_key(url: str) -> str:
    """Ours is for whichever server is named. A vendor's goes only where it was meant for."""
    for variable in (OWN_KEY, *(each for each in VENDORS_KEYS if is_meant_for(each, url))):
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has. Set it again.")
            return key
    return ""


def is_meant_for(variable: str, url: str) -> bool:
    """Whether that vendor's own client would send its key to this server."""
    vendor, beside = VENDORS_KEYS[variable]
    if (origin := _origin(url)) is None:
        return False
    scheme, host, port = origin
    theirs = (scheme, port) == ("https", 443) and f".{host}".endswith(f".{vendor}")
    return theirs or origin == _origin(os.environ.get(beside, "").strip())


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return (parts.scheme, remote_host(url), port) if parts.hostname else None
    except ValueError:
        return None
