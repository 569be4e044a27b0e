"""A server's address, and the key that goes to it."""

import ipaddress
import os
from urllib.parse import urlsplit

from mobile_explorer_core._basics.credentials import KEY_VARIABLES
from mobile_explorer_core._basics.errors import UsageError


def base_url(typed: str) -> str:
    """The API's root. No error repeats the address, as it may hold a secret."""
    # Settings are stored in every session, and sessions get shared.
    if any(mark in typed for mark in "@?#"):
        raise UsageError(
            "A server's address may not hold a user name, a password or a query, as it is stored "
            f"in sessions. Put the key in the environment variable {KEY_VARIABLES[0]}."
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


def api_key() -> str:
    for variable in KEY_VARIABLES:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has. Set it again.")
            return key
    return ""
