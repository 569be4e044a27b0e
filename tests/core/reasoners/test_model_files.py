import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants, hf_api

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.early_exits import Stop
from mobile_explorer_core._reasoners.llama.files import HubFiles, presets
from mobile_explorer_core._settings.settings import Settings
from tests.support.models.model_requests import no_progress

REPOSITORIES = {
    "maker/Eye-GGUF": [
        "README.md",
        "Eye-BF16.gguf",
        "Eye-F16.gguf",
        "Eye-Q4_K_M.gguf",
        "big/Eye-Q8_0-00001-of-00002.gguf",
        "big/Eye-Q8_0-00002-of-00002.gguf",
        "mmproj-Eye-F16.gguf",
        "mmproj-Eye-Q8_0.gguf",
    ],
    "maker/Blind-GGUF": ["Blind-Q8_0.gguf"],
    "maker/Eye": ["model.safetensors"],
    **{each.repository: [each.model, each.projector] for each in presets().values()},
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.asked.append(self.path)
        self.server.answering.wait()
        parts = self.path.removeprefix("/api/models")[1:].split("/")
        files = REPOSITORIES.get("/".join(parts[:2]))
        if files is None:
            body = b'{"error": "Repository not found"}'
        elif self.path.startswith("/api/"):
            listing = [{"type": "file", "path": each, "size": 1, "oid": "0"} for each in files]
            body = json.dumps(listing).encode()
        else:
            body = f"GGUF {'/'.join(parts[4:])}".encode()
        self.send_response(404 if files is None else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.answering = [], threading.Event()
        server.answering.set()
        url = f"http://127.0.0.1:{server.server_address[1]}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


def fetch(spec, progress=no_progress, **settings):
    return HubFiles.from_spec(spec, Settings(**settings)).fetch(progress)


def test_downloads_into_the_hub_cache_with_progress(hub, tmp_path, capfd):
    seen = []
    model, projector = fetch("maker/Eye-GGUF", lambda *report: seen.append(report))
    assert model.read_text() == "GGUF Eye-Q4_K_M.gguf"
    assert projector.read_text() == "GGUF mmproj-Eye-Q8_0.gguf"
    assert model.is_relative_to(tmp_path / "hub" / "models--maker--Eye-GGUF")
    assert {("Downloading Eye-Q4_K_M.gguf", 0.0), ("Downloading Eye-Q4_K_M.gguf", 1.0)} <= set(seen)
    assert capfd.readouterr() == ("", "")


def test_a_quantisation_is_matched_whole(hub):
    assert fetch("maker/Eye-GGUF:f16")[0].name == "Eye-F16.gguf"


def test_every_shard_comes(hub):
    model, _ = fetch("maker/Eye-GGUF:Q8_0")
    assert model.name == "Eye-Q8_0-00001-of-00002.gguf"
    assert model.with_name("Eye-Q8_0-00002-of-00002.gguf").is_file()


def test_a_downloaded_model_works_offline(hub, monkeypatch):
    online = fetch("maker/Eye-GGUF")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch("maker/Eye-GGUF") == online
    with pytest.raises(UsageError, match="Check the connection"):
        fetch("maker/Blind-GGUF")


@pytest.mark.parametrize("preset", presets().values(), ids=presets())
def test_a_preset_asks_the_hub_only_once(hub, preset):
    files = HubFiles.from_preset(preset, Settings())
    assert [path.name for path in files.fetch(no_progress)] == [preset.model, preset.projector]
    hub.asked.clear()
    files.fetch(no_progress)
    assert hub.asked == []


@pytest.mark.parametrize("known", [(), ("Eye-F16.gguf", "mmproj-Eye-F16.gguf")])
def test_a_silent_hub_is_given_up_and_a_stop_is_heard_meanwhile(hub, known, monkeypatch):
    def stop_once_asked(what, fraction):
        if hub.asked:
            raise Stop

    hub.answering.clear()
    model = HubFiles("maker/Eye-GGUF", Settings(), known=known)
    with pytest.raises(Stop):
        model.fetch(stop_once_asked)
    monkeypatch.setattr("mobile_explorer_core._reasoners.llama.files._ANSWER_SECONDS", 0.2)
    with pytest.raises(UsageError, match="HF_ENDPOINT"):
        model.fetch(no_progress)


def test_an_agent_without_pictures_needs_no_projector(hub):
    assert fetch("maker/Blind-GGUF", agent="t3a")[1] is None


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("maker/Nothing", "Check the name"),
        ("maker/Eye", "no GGUF model"),
        ("maker/Blind-GGUF", "no projector"),
        (
            "maker/Eye-GGUF:Q4",
            "It has: Eye-BF16.gguf, Eye-F16.gguf, Eye-Q4_K_M.gguf, Eye-Q8_0.gguf",
        ),
    ],
)
def test_an_unusable_repository_is_explained_before_any_download(hub, spec, advice):
    with pytest.raises(UsageError, match=advice):
        fetch(spec)
    assert not any("/resolve/" in path for path in hub.asked)
