"""The parts that the window's commands work on."""

from dataclasses import dataclass

from PySide6.QtWidgets import QMainWindow

from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.models.library_model import LibraryModel
from mobile_explorer_app._window.models.review_model import ReviewModel
from mobile_explorer_app._window.models.runner import Runner
from mobile_explorer_app._window.models.session_loader import Loader
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_app._window.workbench.commands import Commands


@dataclass(frozen=True, slots=True)
class Workbench:
    window: QMainWindow
    commands: Commands
    session: SessionModel
    settings: SettingsModel
    models: ReasonerCache
    runner: Runner
    loader: Loader
    notices: Notices
    library: LibraryModel
    review: ReviewModel
