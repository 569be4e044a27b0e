"""A real llama-server with SmolVLM, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager


@contextmanager
def llama_server(settings, *options):
    """Serve the model that `settings` names, and give the port. It may still be loading."""
    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    assert program, "Put llama-server (conda-forge's llama.cpp) on PATH, or set LLAMA_SERVER."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        *(program, "--model", settings.model, "--mmproj", settings.mmproj, "--parallel", "1"),
        *("--ctx-size", str(settings.context_size), "--host", "127.0.0.1", "--port", str(port)),
        *options,
    ]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise AssertionError(f"llama-server did not start:\n{log.read()[-2000:]}")
                time.sleep(0.1)
            yield port
        finally:
            process.kill()


def _listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
