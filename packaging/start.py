"""Sets the project up in `.venv` at pinned versions, if that is not done yet, and starts it.

start.py [ARGUMENT...]        mobile-explorer itself; with no argument, the window
start.py test [ARGUMENT...]   pytest
start.py add EXTRA...         install `llama` or `cluster` as well
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = Path("packaging", "constraints.txt")
EXTRAS = ("llama", "cluster")

#: pytest-qt loads Qt before any test runs, and would fail with a bare ImportError.
CHECK_QT = """
from mobile_explorer_app._window.display import start_qt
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
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    target = f".[{extra}]" if extra else "."
    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "-c", PINS, "-e", target]
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr):
        raise SystemExit("The installation failed, as pip says above. Mend that, and run again.")
    stamp.write_text(wanted)


def python(*arguments: str, folder: Path | None = None) -> int:
    with subprocess.Popen([PYTHON, *arguments], cwd=folder) as child:
        # Ctrl-C reaches the child too, which needs time to put the phone back.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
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
        return subprocess.call([PYTHON, "-c", CHECK_QT]) or python(
            "-m", "pytest", "-n", "auto", "--maxprocesses", "4", *rest, folder=ROOT
        )
    install()
    return python("-m", "mobile_explorer_app", *arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
