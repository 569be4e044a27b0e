"""Failures whose message is written for the person using the program."""


class ExplorerError(Exception):
    """Base class. The message is one line that says what happened and what to do."""


class UsageError(ExplorerError):
    """The input cannot be used: a missing file or device, a bad option. Exit status 2."""


class DeviceError(ExplorerError):
    """The phone failed to do what was asked."""


class CaptureError(DeviceError):
    """No usable screenshot came, even after retries."""


class InputRefusedError(DeviceError):
    """The phone did not take an input, and is otherwise fine."""


class NotRecordedError(InputRefusedError):
    """A recording holds no outcome for this action. The screen is as it was."""


class DisconnectedError(DeviceError):
    """The connection dropped. An input under way may or may not have arrived."""


class ReasonerError(ExplorerError):
    """The model could not be asked. A reply that merely fails to parse is not this."""
