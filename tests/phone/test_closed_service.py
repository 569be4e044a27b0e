"""The phone's own code: that it is what its source gives, and what it does on a JVM.

The launcher, NanoHTTPD, the JSON-RPC server and uiautomator2's HTTP server are the real ones,
translated from their dex files. Android, and the part that drives a screen, are in `stand_ins`.
"""

import os
import runpy
import shutil
import socket
import struct
import subprocess
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

import psutil
import pytest

from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb.connection import ConflictError, Connection
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_resources import ROOT
from tests.support.phones.adb_server import serve_phone

HERE = Path(__file__).parent
DEX = ROOT / "closed-service.dex"
U2_JAR = files("uiautomator2") / "assets" / "u2.jar"
JACKSON = [f"/usr/share/java/jackson-{each}.jar" for each in ("core", "databind", "annotations")]
HAS_TOOLS = all(map(shutil.which, ("smali", "enjarify", "javac"))) and Path(JACKSON[1]).exists()
ROOT_USER, SHELL_USER = 0, 2000

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (HAS_TOOLS or os.environ.get("CI")),
        reason="Needs libsmali-java, enjarify, libjackson2-databind-java and a JDK, from Debian",
    ),
]


@pytest.fixture(scope="module")
def class_path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jvm")
    jar = folder / "translated.jar"
    subprocess.run(["/usr/bin/python3", HERE / "translate.py", DEX, U2_JAR, jar], check=True)
    sources = sorted(HERE.glob("stand_ins/*.java"))
    subprocess.run(["javac", "-cp", jar, "-d", folder, *sources], check=True)
    return os.pathsep.join([str(folder), str(jar), *JACKSON])


class Jvm:
    """Runs our start line for the loopback phone, and is where its local sockets lead."""

    def __init__(self, class_path, folder):
        self.line = ["java", "-XX:TieredStopAtLevel=1", f"-Djava.io.tmpdir={folder}"]
        self.line += ["-cp", class_path]
        self.folder, self.process, self.said = folder, None, b""

    def run(self, session, words):
        session.wfile.write(wire.OKAY)
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen([*self.line, *words], cwd=self.folder, **streams) as self.process:
            for line in self.process.stdout:
                self.said += line
                session.wfile.write(line)

    def connect(self, uid, name=service.SOCKET):
        peer = socket.socket(socket.AF_UNIX)
        with ExitStack() as held:
            held.callback(peer.close)
            # By way of its descriptor, as the folder's path may be too long for a socket's.
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                peer.connect(f"/proc/self/fd/{folder}/{name}")
            finally:
                os.close(folder)
            held.pop_all()
        peer.sendall(struct.pack(">i", uid))
        return peer

    def answer(self, uid, request):
        with self.connect(uid) as peer:
            peer.settimeout(60)
            try:
                peer.sendall(request)
                peer.shutdown(socket.SHUT_WR)
                return b"".join(iter(lambda: peer.recv(1 << 16), b""))
            except ConnectionError:
                return b""


@pytest.fixture
def jvm(class_path, tmp_path):
    return Jvm(class_path, tmp_path)


@pytest.fixture
def connection(jvm):
    """Our real client, which has yet to start the service."""
    with serve_phone() as server:
        session = server.RequestHandlerClass

        class WithJvm(session):
            def to_phone(self, request):
                kind, _, rest = request.partition(":")
                if service.MAIN_CLASS in rest:
                    jvm.run(self, rest.split()[-2:])
                elif kind == "localabstract" and (jvm.folder / rest).exists():
                    self.pass_through(jvm.connect(SHELL_USER, rest))
                else:
                    super().to_phone(request)

        server.RequestHandlerClass = WithJvm
        with closing(Connection(server.serial, timeout=40)) as connection:
            yield connection
        if jvm.process:
            jvm.process.kill()


def test_the_built_file_is_what_the_source_gives(tmp_path):
    runpy.run_path(str(HERE.parents[1] / "phone" / "build.py"))["build"](tmp_path / "built.dex")
    assert (tmp_path / "built.dex").read_bytes() == DEX.read_bytes()


def test_all_that_it_calls_in_uiautomator2s_jar_is_there(tmp_path):
    """The stand-ins could hide a name that the real jar lacks."""

    def methods(dex):
        return set(subprocess.check_output(["baksmali", "list", "methods", dex], text=True).split())

    elsewhere = ("Ljava/", "Landroid/", "Lmobileexplorer/")
    wanted = {each for each in methods(DEX) if not each.startswith(elsewhere)}
    assert len(wanted) > 10
    with ZipFile(U2_JAR) as jar:
        for name in (each for each in jar.namelist() if each.endswith(".dex")):
            wanted -= methods(jar.extract(name, tmp_path))
    assert not wanted


def test_it_serves_adb_alone_opens_no_port_and_logs_no_text(connection, jvm):
    connection.start()
    assert (connection.without_service, connection.service_process) == ("", jvm.process.pid)
    # The longer one passes through a temporary file.
    for text in ("Tr0ub4dor-x9 密码", "Tr0ub4dor" * 1000):
        assert connection.call("setText", "field", text) == text
    with pytest.raises(DeviceError, match="does not let adb touch"):
        connection.call("click", 1, 2)

    ping = b"GET /ping HTTP/1.1\r\n\r\n"
    for uid in (ROOT_USER, SHELL_USER):
        assert jvm.answer(uid, ping).endswith(b"pong")
    for uid in (1, 1000, 1999, 2001, 10123, 1002000, -1):
        assert jvm.answer(uid, ping) == b""
    with jvm.connect(SHELL_USER):
        assert b"400" in jvm.answer(SHELL_USER, b"nonsense\r\n\r\n")
        assert connection.call("setText", "field", "still there") == "still there"

    assert psutil.Process(jvm.process.pid).net_connections("inet") == []
    assert b"Tr0ub4dor" not in jvm.said
    assert [each.name for each in jvm.folder.iterdir()] == [service.SOCKET]


def test_it_tells_whether_the_clipboard_could_be_put_back(connection):
    connection.start()
    more = ["picture", "picture with words", "intent", "html", "styled", "two texts", "sensitive"]
    for copied in ["nothing", "text", *more]:
        connection.call("setText", "field", copied)
        assert connection.clipboard_is_plain() == (copied not in more)


def test_it_ends_if_another_tool_has_the_phone(connection, jvm):
    jvm.line.append("-Dtaken=true")
    with pytest.raises(ConflictError):
        connection.start()
    assert jvm.process.wait(30) == 1


def test_it_does_not_run_where_its_logs_cannot_be_silenced(connection, jvm):
    jvm.line.append("-Dread-only=true")
    connection.start()
    assert "failed to set system property" in connection.without_service
    assert not list(jvm.folder.iterdir())
