"""The agent's command: what it is told, and how it is started and ended."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import psutil

from mobile_explorer_core._attach.adb.link import Upstream
from mobile_explorer_core._attach.heard.inbox import LOOPBACK
from mobile_explorer_core._attach.presets import Preset
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._reasoners.served.address import base_url

_MODEL_URL = "{model_url}"
#: Time for the agent to write its own report, once it has been asked to end.
_GRACE_SECONDS = 3.0
_PROGRAM_TEXT = re.compile(r"-[a-z]*[ce]|--eval|--command")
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
# It leaves a watchdog in its group, and only then becomes the command. The watchdog reads from a
# pipe that only we hold open, so it wakes however we end.
_GUARDED = """
(trap '' HUP INT TERM; /bin/sh -c 'read end; kill -s KILL 0' </dev/fd/{pipe} >/dev/null 2>&1 &)
exec "$@"
"""
#: A shell drops other variables, and macOS takes the linker's from it.
_PASSES_A_SHELL = re.compile(r"(?!LD_|DYLD_)[A-Za-z_]\w*", re.ASCII)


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
        if not shutil.which(Path(self.folder or "", program).absolute()) and not (
            shutil.which(program) or (program == "adb" and _real_adb())
        ):
            hint = " Leave out the quotes around the whole command." if " " in program else ""
            raise UsageError(f"Cannot run {program.split()[0]!r}: no such program was found.{hint}")
        self.model_url()

    def model_url(self) -> str:
        """Empty if nothing names one."""
        preset, given = self.preset, dict(pairwise(_options_apart(self.command, self.preset)))
        named = [given.get(name) for name, value in preset.options.items() if value == _MODEL_URL]
        variables = [name for name, value in preset.environment.items() if value == _MODEL_URL]
        named += [os.environ.get(name) for name in (*variables, "OPENAI_BASE_URL")]
        typed = next(
            (each.strip() for each in (self.model, *named) if each and "{" not in each), ""
        )
        if re.fullmatch(r"[\w.-]+:\d+(/.*)?", typed):
            typed = f"http://{typed}"
        if typed and not typed.lower().startswith(("http://", "https://")):
            raise UsageError("--model takes the server's address, like http://localhost:8000/v1.")
        return typed and base_url(typed)

    def likely_goal(self) -> str:
        """An argument that is named as one, or else the last that reads like a sentence."""
        pairs = [
            word.partition("=")[::2] if word.startswith("--") else (before, word)
            for before, word in pairwise(self.command)
        ]
        for before, word in [each for each in pairs if each[0] in _GOALS] + pairs[::-1]:
            wordy = " " in word.strip() or not word.isascii() or (before in _GOALS and word)
            other = _PROGRAM_TEXT.fullmatch(before) or _LIKE_A_KEY.search(word) or "\n" in word
            if wordy and not other and not os.path.exists(word):  # noqa: PTH110 (it may be too long)
                return word
        return ""


@contextmanager
def started(
    agent: OutsideAgent, proxy: Upstream, model_url: str
) -> Iterator[subprocess.Popen[bytes]]:
    """The command, with all that it has started, ends with this block or with our process."""
    with ExitStack() as stack:
        sdk = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mobile-explorer-")))
        shim = _write_shim(sdk, proxy)
        places = {"model_url": model_url, "adb_port": str(proxy.port), "serial": proxy.serial}
        places |= {"adb": str(shim or _real_adb() or "adb"), "sdk": str(sdk) if shim else ""}
        places |= {} if agent.goal is None else {"goal": agent.goal}
        arguments = _arguments(agent, places)
        environment = _environment(agent.preset, proxy, shim, places)
        lifeline: tuple[int, ...] = ()
        if sys.platform != "win32":
            lifeline = os.pipe()
            for end in lifeline:
                stack.callback(os.close, end)
            arguments = _guarded(arguments, environment, lifeline[0])
        try:
            process = subprocess.Popen(
                arguments,
                env=environment,
                pass_fds=lifeline[:1],
                cwd=agent.folder,
                stdin=None if agent.reads_input else subprocess.DEVNULL,
                stdout=agent.output,
                stderr=agent.errors,
                # Ctrl-C is ours to act on: a probe must come back before the agent is ended.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UsageError(f"Cannot run {agent.command[0]!r}: {reason}.") from error
        stack.callback(_end, process)
        yield process


def _guarded(arguments: list[str], environment: dict[str, str], pipe: int) -> list[str]:
    lost = [f"{name}={x}" for name, x in environment.items() if not _PASSES_A_SHELL.fullmatch(name)]
    shell = ["/bin/sh", "-c", _GUARDED.format(pipe=pipe), "mobile-explorer"]
    return [*shell, *(["/usr/bin/env", *lost] if lost else []), *arguments]


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        return
    # Some of its children may have left its group.
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(recursive=True)
    if sys.platform == "win32":
        process.terminate()
    else:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(_GRACE_SECONDS)
    process.kill()
    process.wait()
    for child in family:
        with suppress(psutil.Error):
            child.kill()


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
        words = [re.sub(rf"(^|(?<==)){re.escape(server)}/?$", _MODEL_URL, word) for word in words]
    for option, value in preset.options.items():
        told = value in preset.environment.values()
        if option in words[:-1]:
            words[words.index(option) + 1] = value
        elif not (told or any(value in word or option in word for word in words)):
            words += [option, value]
    return [_filled(word, places) for word in words]


def _environment(
    preset: Preset, proxy: Upstream, shim: Path | None, places: dict[str, str]
) -> dict[str, str]:
    environment = dict(os.environ)
    environment.pop("ANDROID_ADB_SERVER_ADDRESS", None)
    environment |= {
        "ANDROID_ADB_SERVER_HOST": LOOPBACK,
        "ANDROID_ADB_SERVER_PORT": str(proxy.port),
        # With this set, `adb` never starts a server of its own when ours has gone.
        "ADB_SERVER_SOCKET": f"tcp:{LOOPBACK}:{proxy.port}",
        "ANDROID_SERIAL": proxy.serial,
        "OPENAI_BASE_URL": places["model_url"],
        "OPENAI_API_BASE": places["model_url"],
    }
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    if exempt != "*":
        environment["no_proxy"] = environment["NO_PROXY"] = f"{exempt},{LOOPBACK}".lstrip(",")
    if shim:
        environment["PATH"] = f"{shim.parent}{os.pathsep}{environment.get('PATH', os.defpath)}"
    filled = {name: _filled(value, places) for name, value in preset.environment.items()}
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
