"""What the window remembers from one launch to the next."""

from contextlib import suppress
from typing import cast, get_args

from pydantic import ValidationError
from PySide6.QtCore import QByteArray, QSettings

from mobile_explorer_app._window.presenters.attach_form import AttachForm
from mobile_explorer_app._window.widgets.theme import ThemeName
from mobile_explorer_core._basics.paths import home
from mobile_explorer_core._settings.settings import Settings


class Preferences:
    """Whatever is missing or damaged reads as its default."""

    def __init__(self) -> None:
        self._file = QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)

    def theme(self) -> ThemeName:
        name = self._file.value("theme")
        return cast(ThemeName, name) if name in get_args(ThemeName) else "system"

    def settings(self) -> Settings:
        with suppress(ValidationError):
            return Settings.model_validate_json(str(self._file.value("settings")))
        return Settings()

    def attach_form(self) -> AttachForm:
        with suppress(ValidationError):
            return AttachForm.model_validate_json(str(self._file.value("attach")))
        return AttachForm()

    def layout(self, name: str) -> QByteArray:
        kept = self._file.value(name)
        return kept if isinstance(kept, QByteArray) else QByteArray()

    def keep(self, **values: str | QByteArray) -> None:
        for name, value in values.items():
            self._file.setValue(name, value)
        self._file.sync()
