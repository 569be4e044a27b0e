"""Sets the project up in `.venv` at pinned versions, if that is not done yet, and starts it.

start.py [ARGUMENT...]        mobile-explorer itself; with no argument, the window
start.py test [ARGUMENT...]   pytest
start.py add EXTRA...         install `llama`, `cluster` or `mobilegym` as well
"""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = Path("packaging", "constraints.txt")
EXTRAS = ("llama", "cluster", "mobilegym")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
#: The settings by which pip is told where to look.
SOURCES = ("index-url", "extra-index-url", "find-links", "no-index")
STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]

#: pytest-qt loads Qt before any test runs, and would fail with a bare ImportError.
CHECK_QT = """
from mobile_explorer_app._window.qt_startup import start_qt
from mobile_explorer_core import UsageError
try:
    start_qt()
except UsageError as error:
    raise SystemExit(str(error))
"""


def install(extra: str = "") -> None:
    """Does nothing if this extra was installed from the present requirements."""
    wanted = hashlib.sha256(
        (ROOT / PINS).read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    ).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a few minutes, once.", file=sys.stderr)
    # An interrupted first start may have left a Python without pip.
    if not (PYTHON.exists() and shutil.which("pip", path=PYTHON.parent)):
        venv.create(ENVIRONMENT, with_pip=True)
    install_cpu_torch()
    target = f".[{extra}]" if extra else "."
    if pip_install("-e", target):
        raise SystemExit("The installation failed, as pip says above. Mend that, and run again.")
    stamp.write_text(wanted)


def install_cpu_torch() -> None:
    """On Linux, PyPI's PyTorch brings several GB of CUDA libraries that we never use."""
    if sys.platform != "linux" or pip_has_own_sources():
        return
    if pip_install("--no-deps", "--retries", "1", "--index-url", CPU_INDEX, "torch"):
        print(
            f"PyTorch's CPU build could not be had from {CPU_INDEX}. "
            "Going on with PyPI's, which is several GB larger.",
            file=sys.stderr,
        )


def pip_has_own_sources() -> bool:
    """From its configuration files or the environment."""
    listed = subprocess.run([PYTHON, "-m", "pip", "config", "list"], capture_output=True).stdout
    setting = rf"^(global|install|:env:)\.({'|'.join(SOURCES)})=(?!''|'0'|'false')"
    return bool(re.search(setting.encode(), listed, re.M))


def pip_install(*arguments: str) -> int:
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-c", PINS, *arguments]
    with subprocess.Popen(pip, cwd=ROOT, stdout=sys.stderr) as child:
        try:
            return child.wait()
        except KeyboardInterrupt:
            # Only at this signal does pip remove its downloads. On Windows it has had it too.
            if os.name != "nt":
                child.send_signal(signal.SIGINT)
            child.wait()
            raise


def become_python(*arguments: str) -> int:
    """With no process in between, each signal reaches the program, and only once."""
    if os.name != "nt":
        os.execv(PYTHON, [PYTHON, *arguments])
    with subprocess.Popen([PYTHON, *arguments]) as child:
        # Ctrl-C reaches the child too, which needs time to put the phone back.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return child.wait()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise SystemExit("MobileExplorer Workbench needs Python 3.11 or newer.")
    command, rest = arguments[:1], arguments[1:]
    if command == ["add"]:
        if not rest or set(rest) - set(EXTRAS):
            raise SystemExit(f"Name what to add: {' or '.join(EXTRAS)}.")
        for extra in rest:
            install(extra)
        return 0
    if command == ["test"]:
        install("dev")
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.chdir(ROOT)
        # One more than there are cores, since many tests wait on a socket or a timer.
        workers = str(min(4, (os.cpu_count() or 1) + 1))
        return subprocess.call([PYTHON, "-c", CHECK_QT]) or become_python(
            "-m", "pytest", "-n", workers, "--dist", "worksteal", *rest
        )
    install()
    return become_python("-m", "mobile_explorer_app", *arguments)


if __name__ == "__main__":
    for number in STOP_SIGNALS:
        # What `nohup` has had ignored stays so.
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the same command to go on.")
