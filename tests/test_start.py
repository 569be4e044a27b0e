"""packaging/start.py, with the real pip and an index on loopback."""

import importlib.util
import os
import subprocess
import sys
import threading
import venv
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

START = Path(__file__).parents[1] / "packaging" / "start.py"
PIN_ALONE = ("--no-index", "torch")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the CUDA build")


@pytest.fixture
def start(monkeypatch):
    """The script as a module, where pip has been told nothing."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    spec = importlib.util.spec_from_file_location("start", START)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.PYTHON = Path(sys.executable)
    return module


@pytest.fixture
def index(tmp_path):
    """Has an empty CPU build of the pinned PyTorch."""
    pins = dict(line.partition("==")[::2] for line in START.with_name("constraints.txt").open())
    version = f"{pins['torch'].strip()}+cpu"
    (folder := tmp_path / "index" / "torch").mkdir(parents=True)
    with zipfile.ZipFile(folder / f"torch-{version}-py3-none-any.whl", "w") as wheel:
        info = f"torch-{version}.dist-info"
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: torch\nVersion: {version}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")
    handler = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_the_cpu_build_is_installed_unless_pip_has_links(start, index, tmp_path, monkeypatch):
    venv.create(environment := tmp_path / "venv", with_pip=True)
    start.ENVIRONMENT, start.PYTHON = environment, environment / "bin/python"
    start.CPU_INDEX, pip_install = index, start.pip_install
    # In place of the whole project, its pin on PyTorch is asked for, and must be met already.
    start.pip_install = lambda *words: pip_install(*(words if "torch" in words else PIN_ALONE))
    with monkeypatch.context() as linked, pytest.raises(SystemExit, match="failed"):
        linked.setenv("PIP_FIND_LINKS", str(tmp_path))
        start.install()
    start.install()
    assert list(environment.glob("**/torch-*+cpu.dist-info"))


def test_the_program_takes_the_script_s_place_and_so_gets_its_signals():
    code = (
        "import os, runpy, sys; become = runpy.run_path(sys.argv[1])['become_python'];"
        "become.__globals__['PYTHON'] = sys.executable;"
        "become('-c', 'import os; print(os.getpid())')"
    )
    with subprocess.Popen([sys.executable, "-c", code, START], stdout=subprocess.PIPE) as script:
        assert int(script.stdout.read()) == script.pid
