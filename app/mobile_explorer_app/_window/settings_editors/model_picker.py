"""Chooses the model, and says what is wrong with it or where it would send screenshots."""

from functools import partial

from PySide6.QtCore import QTimer

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_app._window.background.reasoner_cache import ReasonerCache
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.presenters.event_text import NOT_A_VLM, model_name
from mobile_explorer_app._window.settings_editors.picker import Option, Picker
from mobile_explorer_app._window.settings_editors.settings_dialog import SettingsDialog
from mobile_explorer_app._window.widgets.notices import Notices
from mobile_explorer_core._record.request import ModelInfo
from mobile_explorer_core._settings.parts import model_part

_NAVIGATOR = Option("navigator", f"Navigator ({NOT_A_VLM})", "The built-in stand-in")


class ModelPicker(Picker):
    def __init__(self, settings: SettingsModel, models: ReasonerCache, notices: Notices) -> None:
        super().__init__(settings, "model", 17)
        self._models, self._notices = models, notices
        self._named: list[Option] = []
        self._described: object = None
        self._name = ""
        if not models.plugged:
            self.extras = {"File, hub or server…": self._ask}
        settings.changed.connect(self._describe)
        QTimer.singleShot(0, self, self._describe)
        self.refresh()

    def options(self) -> list[Option]:
        spec = self._settings.value.model
        if self._models.plugged:
            return [Option(spec, model_name(self._models.plugged.info), "Given from Python")]
        options = [_NAVIGATOR, *self._named]
        if all(each.value != spec for each in options):
            options.append(Option(spec, self._name or spec, spec))
        return options

    def choose(self, value: str) -> None:
        """Also clears the options that belonged to the previous model."""
        if value != self._settings.value.model:
            self._settings.change(
                model=value, mmproj=None, model_name=None, dialect=None, prompt_file=None
            )

    def showPopup(self) -> None:
        super().showPopup()
        if not self._named:
            run_job(self, _named_models, self._listed, self._notices.complain)

    def _listed(self, named: list[Option]) -> None:
        self._named = named
        self.refresh()

    def _ask(self) -> None:
        SettingsDialog(self, self._settings, self._models, page="Model").open()

    def _describe(self) -> None:
        settings = self._settings.value
        if (part := model_part(settings)) != self._described:
            self._described, self._name = part, ""
            done = partial(self._show, part)
            if settings.model == _NAVIGATOR.value and not self._models.plugged:
                done("")
            else:
                run_job(self, partial(self._models.describe, settings), done, done)

    def _show(self, part: object, result: ModelInfo | str) -> None:
        if part is not self._described:
            return
        problem, info = (result, ModelInfo("")) if isinstance(result, str) else ("", result)
        self._name = info.name
        self._notices.tell("model", problem, "failure")
        leaving = f"Screenshots and screen text will leave this machine, for {info.remote_host}."
        self._notices.tell("remote", info.remote_host and leaving, "model", lasting=True)
        self.refresh()


def _named_models() -> list[Option]:
    from mobile_explorer_core._reasoners.registry import model_choices

    return [
        Option(name, f"{name} · {about}", about)
        for name, about in model_choices()
        if name != _NAVIGATOR.value
    ]
