"""Which server gets which key, and which certificates are trusted."""

import json
import ssl
import subprocess
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from mobile_explorer_core._attach.heard.inbox import Inbox
from mobile_explorer_core._attach.model.proxy import ModelProxy
from mobile_explorer_core._basics.errors import ReasonerError, UsageError
from mobile_explorer_core._reasoners.served import address
from mobile_explorer_core._screens.actions import Action
from tests.support.models.chat_server import ChatServer, ask, fails, lists, says

KEY = "sk-" + "for-openai"


def headers_sent(server):
    seen = []

    def noting(respond):
        return lambda handler: (seen.append(str(handler.headers)), respond(handler))

    server.listings = [noting(lists("m"))]
    ask(server, noting(says("Action: back")))
    return "".join(seen)


def test_nothing_that_is_set_for_openai_goes_to_another_server(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}\nAuthorization: {KEY}")
    assert KEY not in headers_sent(server)
    with pytest.raises(ReasonerError, match="MOBILE_EXPLORER_API_KEY"):
        ask(server, fails(401, "No key"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert f"x-gateway-key: {KEY}" in headers_sent(server).lower()


@pytest.mark.parametrize(
    ("url", "beside", "sent"),
    [
        ("https://api.openai.com/v1", "", True),
        ("https://API.openai.com:443/v1", "", True),
        ("https://eu.api.openai.com/v1", "", True),
        ("http://api.openai.com/v1", "", False),
        ("https://api.openai.com.models.example/v1", "", False),
        ("https://notapi.openai.com.example/api.openai.com", "", False),
        ("http://localhost:8080/v1", "", False),
        ("https://models.example/v1", " https://Models.example/v1/ ", True),
        ("http://models.example/v1", "https://models.example/v1", False),
        ("https://models.example:8443/v1", "https://models.example/v1", False),
        ("http://127.0.0.1:8080/v1", "http://localhost:8080/v1", True),
        ("http://127.0.0.1:8081/v1", "http://localhost:8080/v1", False),
        ("http://127.0.0.1:8081/v1", "http://[broken", False),
    ],
)
def test_openais_key_goes_to_its_host_or_to_the_address_set_beside_it(
    server, monkeypatch, url, beside, sent
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", beside)
    assert address.api_key(url) == (KEY if sent else "")
    monkeypatch.setenv("MOBILE_EXPLORER_API_KEY", "ours")
    assert address.api_key(url) == "ours"


def test_another_vendors_key_goes_to_that_vendor_alone(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert address.api_key("https://api.anthropic.com/v1") == KEY
    assert not address.api_key("https://api.openai.com/v1")


@pytest.fixture
def secure(tmp_path, server):
    """A server whose certificate, which is in `secure.certificate`, is signed by itself."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    made = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    names = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *made.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure = ChatServer()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    secure.url, secure.certificate = secure.url.replace("http", "https"), str(certificate)
    with secure:
        yield secure


def through_the_proxy(server):
    body = json.dumps({"messages": [], "stream": True}).encode()
    with closing(ModelProxy(server.url, Inbox(), lambda _: None)) as proxy:
        try:
            with urlopen(f"{proxy.url}/chat/completions", body) as response:
                return response.read().decode()
        except HTTPError as error:
            with error:
                return error.read().decode()


def test_a_certificate_that_is_not_trusted_is_named(secure):
    assert "certificate is not trusted: self" in through_the_proxy(secure)
    with pytest.raises(UsageError, match=r"certificate is not trusted: self.*SSL_CERT_FILE"):
        ask(secure, says("Action: back"))


def test_a_certificate_in_a_file_that_the_user_names_is_trusted(secure, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", secure.certificate)
    assert "Action: back" in through_the_proxy(secure)
    assert ask(secure, says("Action: back")).action == Action("back")


def test_on_macos_the_proxy_asks_the_system_whom_to_trust(secure, monkeypatch):
    def the_systems(protocol):
        return ssl.create_default_context(cafile=secure.certificate)

    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("truststore.SSLContext", the_systems)
    assert "Action: back" in through_the_proxy(secure)
