"""The parts that the window's commands work on."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow

from mobile_explorer_app._window.commands import Commands
from mobile_explorer_app._window.live.loader import Loader
from mobile_explorer_app._window.live.models import Models
from mobile_explorer_app._window.live.runner import Runner
from mobile_explorer_app._window.panels.notices import Notices
from mobile_explorer_app._window.session_model import SessionModel
from mobile_explorer_app._window.settings_model import SettingsModel


@dataclass(frozen=True, slots=True)
class Workbench:
    window: QMainWindow
    commands: Commands
    session: SessionModel
    settings: SettingsModel
    models: Models
    runner: Runner
    loader: Loader
    notices: Notices
