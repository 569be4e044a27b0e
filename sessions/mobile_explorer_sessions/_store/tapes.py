"""Session files as tapes, and as the device `session:FILE`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mobile_explorer_core._basics.clock import Clock
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._replay.tape import Tape
from mobile_explorer_core._replay.taped_phone import SessionPhone
from mobile_explorer_sessions._store.session import Session

_EXPORTS = (".html", ".jsonl", ".json")


@contextmanager
def open_tape(path: Path) -> Iterator[Tape]:
    """Raises UsageError, with the reason, for a file that cannot be replayed."""
    try:
        session = Session(path)
    except UsageError as error:
        if path.suffix.lower() not in _EXPORTS or not path.is_file():
            raise
        raise UsageError(
            f"{path} is no session. An export, redacted or not, lacks the screens and calls that "
            "a replay needs: give its .mxs file. Another tool's run needs `import` first."
        ) from error
    with session:
        yield Tape(path.name, session.state(), session, session.annotations())


def open_session_phone(path: Path, clock: Clock) -> Device:
    with ExitStack() as stack:
        phone = _OwnedPhone(stack.enter_context(open_tape(path)), clock)
        phone.held = stack.pop_all()
    return phone


class _OwnedPhone(SessionPhone):
    held: ExitStack

    def close(self) -> None:
        self.held.close()
