"""The ways in which a step is cut short."""


class Stop(Exception):
    """End the run, once the phone is rolled back. The message, if any, says why."""


class Abort(Exception):
    """End the run with no further input."""


class LookAfresh(Exception):
    """The phone is no longer where this step found it, and should be left where it is."""
