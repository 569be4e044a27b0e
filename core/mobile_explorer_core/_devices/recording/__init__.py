"""A real app, replayed from a DroidBot output folder."""

from mobile_explorer_core._devices.recording.phone import RecordedPhone

__all__ = ["RecordedPhone"]
