"""Which servers' certificates are trusted, and what to say of one that is not."""

import ssl


def tls_context() -> ssl.SSLContext:
    """Trusts what the system does, which Python by itself may not, or else SSL_CERT_FILE."""
    import httpx2

    return httpx2.create_ssl_context()


def certificate_problem(error: BaseException | None) -> str:
    """A sentence about a server, if its certificate is why this failed."""
    why = ""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            why = str(getattr(error, "verify_message", error)).rstrip(".")
        error = error.__cause__ or error.__context__
    if not why:
        return ""
    return (
        f"Its certificate is not trusted: {why}. If you trust it, add it to the system's "
        "certificates, or name its file in SSL_CERT_FILE."
    )
