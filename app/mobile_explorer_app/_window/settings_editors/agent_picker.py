"""Chooses the agent."""

from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.settings_editors.picker import Option, Picker
from mobile_explorer_core._settings.switches import AGENTS, AgentName

_ABOUT: dict[AgentName, str] = {
    "explorer": "The paper's method, with a safety gate, verified rollback, an app map and routes",
    "paper": "MobileExplorer as published",
    "sequential": "Looks, asks and acts, with no probing",
    "m3a": "AndroidWorld's baseline: numbered screenshots, and a summary after each step",
    "t3a": "AndroidWorld's text-only baseline: no screenshots, and a summary after each step",
    "pruned": "A baseline that saves image tokens: screenshots at half the size",
    "offline": "A baseline: explores before the first step, not during it",
}


class AgentPicker(Picker):
    def __init__(self, settings: SettingsModel) -> None:
        super().__init__(settings, "agent", 6)
        self.refresh()

    def entry(self, option: Option) -> str:
        return f"{option.name} – {option.about}"

    def choose(self, value: str) -> None:
        """Also clears the switches, which were overrides for the previous agent."""
        if value != self._settings.value.agent:
            self._settings.change(agent=value, switches={})

    def options(self) -> list[Option]:
        return [Option(name, name, _ABOUT.get(name, "")) for name in AGENTS]
