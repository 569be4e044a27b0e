"""The agent's command: what it is told, so that it comes to the proxies."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._attach.heard.inbox import LOOPBACK
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._attach.processes import find_program, running
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.served.address import base_url, remote_host

_MODEL_URL, _MODEL_ROOT = "{model_url}", "{model_root}"
#: Where each vendor's client looks for its server, and what it is given there.
MODEL_VARIABLES = {
    "OPENAI_BASE_URL": _MODEL_URL,
    "OPENAI_API_BASE": _MODEL_URL,
    "ANTHROPIC_BASE_URL": _MODEL_ROOT,
    "GOOGLE_GEMINI_BASE_URL": _MODEL_ROOT,
    "OLLAMA_HOST": _MODEL_ROOT,
}
_OLLAMA_PORT = 11434
PROGRAM_TEXT = re.compile(r"-[a-z]*[ce]|--eval|--command")
_GOALS = ("--goal", "--instruction", "--task")
_LIKE_A_KEY = re.compile(r"(?=[\w-]*\d)[\w-]{20,}", re.ASCII)

# It drops the options that choose a server, and keeps those that choose a phone.
_SHIM = """#!/bin/sh
state=options
for word do
    shift
    case $state:$word in
        drop:*) state=options; continue ;;
        keep:*) state=options ;;
        options:-[PHL]) state=drop; continue ;;
        options:-[PHL]*) continue ;;
        options:-[st]) state=keep ;;
        options:-*) ;;
        *) state=rest ;;
    esac
    set -- "$@" "$word"
done
ADB_SERVER_SOCKET=tcp:{host}:{port} exec {adb} "$@"
"""


@dataclass(frozen=True)
class OutsideAgent:
    command: Sequence[str]
    model: str = ""
    """The real server's address. If empty, the one that the command would have used."""
    preset: Preset = field(default_factory=Preset)
    output: int | None = None
    """A file descriptor for its standard output; None for ours."""
    errors: int | None = None
    reads_input: bool = True
    """Whether it shares our standard input."""
    folder: Path | None = None
    goal: str | None = None
    """What `{goal}` in the command stands for, if it stands for anything."""
    model_port: int = 0
    """Where the model proxy is to listen, for an agent that has the address in a file."""

    @property
    def name(self) -> str:
        """Never its arguments, which may hold a key."""
        scripts = [each for each in self.command if re.fullmatch(r"[^-].*\.(py|m?[jt]s|sh)", each)]
        return self.preset.title or Path((scripts or self.command)[0]).name

    def check(self) -> None:
        """Raises UsageError if it could not be started."""
        if not self.command or not self.command[0].strip():
            raise UsageError("Name the agent's command after --, as in: -- python main.py")
        program = self.command[0]
        if not find_program(program, self.folder) and not (program == "adb" and _real_adb()):
            hint = " Leave out the quotes around the whole command." if " " in program else ""
            raise UsageError(f"Cannot run {program.split()[0]!r}: no such program was found.{hint}")
        try:
            socket.create_server((LOOPBACK, port := self.proxy_port())).close()
        except OSError as error:
            raise UsageError(
                f"Cannot listen for the agent's calls on port {port}, which may be in use. Choose "
                "another, in --model-port and in the agent's settings."
            ) from error

    def model_url(self) -> str:
        """Empty if nothing names one."""
        typed = self._named_server()[1]
        if re.fullmatch(r"[\w.-]+:\d+(/.*)?", typed):
            typed = f"http://{typed}"
        if typed and not typed.lower().startswith(("http://", "https://")):
            raise UsageError("--model takes the server's address, like http://localhost:8000/v1.")
        return typed and base_url(typed)

    def model_variables(self) -> dict[str, str]:
        """A server that one vendor's variable names must not get another vendor's key."""
        source = self._named_server()[0]
        vendor = source.partition("_")[0] if source in MODEL_VARIABLES else ""
        return {name: value for name, value in MODEL_VARIABLES.items() if name.startswith(vendor)}

    def proxy_port(self) -> int:
        """That of the model proxy; 0 for any that is free."""
        server = urlsplit(self.model_url())
        taken = None if remote_host(server.geturl()) else server.port
        if not 0 <= self.model_port < 2**16:
            raise UsageError("--model-port takes a number up to 65535, such as 8765.")
        if self.model_port == taken:
            raise UsageError(
                "--model-port is where we listen, and --model is where the calls go on to. "
                "Choose a port that is free, such as 8765."
            )
        file = self.preset.address_file
        return file.port(self.folder, self.model_port, taken) if file else self.model_port

    def _named_server(self) -> tuple[str, str]:
        """The option or the variable that names it, and the address as it was typed."""
        preset, given = self.preset, dict(pairwise(_options_apart(self.command, self.preset)))
        named = {"--model": self.model}
        named |= {x: given.get(x, "") for x, value in preset.options.items() if value == _MODEL_URL}
        variables = [name for name, value in preset.environment.items() if value == _MODEL_URL]
        named |= {name: os.environ.get(name, "") for name in (*variables, *MODEL_VARIABLES)}
        if re.fullmatch(r"[\w.-]+", named["OLLAMA_HOST"]):
            named["OLLAMA_HOST"] += f":{_OLLAMA_PORT}"
        usable = ((name, x.strip()) for name, x in named.items() if x.strip() and "{" not in x)
        return next(usable, ("", ""))

    def likely_goal(self) -> str:
        """An argument that is named as one, or else the last that reads like a sentence."""
        pairs = [
            word.partition("=")[::2] if word.startswith("--") else (before, word)
            for before, word in pairwise(self.command)
        ]
        for before, word in [each for each in pairs if each[0] in _GOALS] + pairs[::-1]:
            wordy = " " in word.strip() or not word.isascii() or (before in _GOALS and word)
            other = PROGRAM_TEXT.fullmatch(before) or _LIKE_A_KEY.search(word) or "\n" in word
            if wordy and not other and not os.path.exists(word):  # noqa: PTH110 (it may be too long)
                return word
        return ""


@contextmanager
def started(
    agent: OutsideAgent, proxy: Upstream, model_url: str
) -> Iterator[subprocess.Popen[bytes]]:
    """The command, with all that it has started, ends with this block or with our process."""
    with tempfile.TemporaryDirectory(prefix="mobile-explorer-", ignore_cleanup_errors=True) as ours:
        shim = _write_shim(Path(ours), proxy)
        places = {
            "model_url": model_url,
            "model_root": model_url.removesuffix("/v1"),
            "adb_port": str(proxy.port),
            "serial": proxy.serial,
            "adb": str(shim or _real_adb() or "adb"),
            "sdk": ours if shim else "",
            "scratch": ours,
        }
        places |= {} if agent.goal is None else {"goal": agent.goal}
        with running(
            _arguments(agent, places),
            _environment(agent, proxy, shim, places),
            agent.folder,
            stdin=None if agent.reads_input else subprocess.DEVNULL,
            stdout=agent.output,
            stderr=agent.errors,
        ) as process:
            yield process


def _options_apart(command: Sequence[str], preset: Preset) -> list[str]:
    """With `--option=value` as two words, for the preset's options."""
    return [
        part
        for word in command
        for part in (word.split("=", 1) if word.partition("=")[0] in preset.options else [word])
    ]


def _arguments(agent: OutsideAgent, places: dict[str, str]) -> list[str]:
    preset, server = agent.preset, agent.model_url()
    words = _options_apart(agent.command, preset)
    if server:
        # A command that names the model's server itself would go round the proxy.
        for address, ours in ((server, _MODEL_URL), (server.removesuffix("/v1"), _MODEL_ROOT)):
            named = re.compile(rf"(^|(?<==)){re.escape(address)}(/?$|(?=/chat/completions$))")
            words = [named.sub(ours, word) for word in words]
    for option, value in preset.options.items():
        told = value in preset.environment.values()
        if option in words[:-1]:
            words[words.index(option) + 1] = value
        elif not (told or any(value in word or option in word for word in words)):
            words += [option, value]
    return [_filled(word, places) for word in words]


def _environment(
    agent: OutsideAgent, proxy: Upstream, shim: Path | None, places: dict[str, str]
) -> dict[str, str]:
    environment = dict(os.environ)
    environment.pop("ANDROID_ADB_SERVER_ADDRESS", None)
    environment |= {
        "ANDROID_ADB_SERVER_HOST": LOOPBACK,
        "ANDROID_ADB_SERVER_PORT": str(proxy.port),
        # With this set, `adb` never starts a server of its own when ours has gone.
        "ADB_SERVER_SOCKET": f"tcp:{LOOPBACK}:{proxy.port}",
        "ANDROID_SERIAL": proxy.serial,
    }
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if exempt != "*":
        environment["no_proxy"] = environment["NO_PROXY"] = f"{exempt},{LOOPBACK}".lstrip(",")
    if agent.errors is not None:
        environment["PYTHONUNBUFFERED"] = "1"  # Or what we collect comes late, or never.
    if shim:
        environment["PATH"] = f"{shim.parent}{os.pathsep}{environment.get('PATH', os.defpath)}"
    told = agent.model_variables() | agent.preset.environment
    filled = {name: _filled(value, places) for name, value in told.items()}
    return environment | {name: value for name, value in filled.items() if value}


def _filled(text: str, places: dict[str, str]) -> str:
    """Other braces are the command's own."""
    return re.sub(r"\{(\w+)\}", lambda found: places.get(found[1], found[0]), text)


def _real_adb() -> str | None:
    homes = (os.environ.get(name) for name in ("ANDROID_HOME", "ANDROID_SDK_ROOT"))
    folders = os.pathsep.join(str(Path(home, "platform-tools")) for home in homes if home)
    return shutil.which("adb") or (shutil.which("adb", path=folders) if folders else None)


def _write_shim(sdk: Path, proxy: Upstream) -> Path | None:
    """An `adb` for agents that name a port of their own, or drop our variables."""
    if sys.platform == "win32" or not (adb := _real_adb()):
        return None
    shim = sdk / "platform-tools" / "adb"
    shim.parent.mkdir()
    real = shlex.quote(str(Path(adb).absolute()))
    shim.write_bytes(os.fsencode(_SHIM.format(host=LOOPBACK, port=proxy.port, adb=real)))
    shim.chmod(0o700)
    return shim
