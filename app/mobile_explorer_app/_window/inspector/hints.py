"""The hints and routes that the model was given, and those that were held back."""

from mobile_explorer_app._window.inspector.page_tab import DAMAGED, PageTab
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.models.settings_model import SettingsModel
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_core._analysis.step_actions import is_planned
from mobile_explorer_core._record.details import OUTLINE, PROMPT, Outline, WeighedHint
from mobile_explorer_core._record.state import Step
from mobile_explorer_core._settings.switches import AGENTS


class HintsTab(PageTab):
    def __init__(self, model: SessionModel, settings: SettingsModel) -> None:
        super().__init__("Hints", model, settings.changed)
        self._settings = settings

    def write(self, page: Page) -> None:
        step = self.model.step
        outline = (
            self.model.detail(OUTLINE, step.hints.guidance) if step and step.hints else Outline()
        )
        if step is None or outline is None:
            page.aside(DAMAGED if step else "Select a step to see its hints.")
            return
        page.text(_verdict(step, outline), strong=True)
        if notes := self._notes(step):
            page.heading("Its notes from earlier steps")
            page.text("\n".join(notes))
        if outline.given:
            page.heading(f"{guidance_name(self.model)} given")
        for each in outline.hints:
            if not each.rejected:
                page.text(each.hint.text)
                page.aside(self._origin(each))
        if outline.routes:
            page.heading("Routes offered")
        answer = next((call.answered for call in step.calls if call.answered), None)
        action = answer.action if answer else None
        for position, route in enumerate(outline.routes):
            taken = bool(action and action.kind == "route" and action.route == position)
            page.text(f"[{position + 1}] {route.describe()}" + " (taken)" * taken, strong=taken)
        if rejected := [each for each in outline.hints if each.rejected]:
            page.heading("Held back")
            for each in rejected:
                page.text(each.hint.text)
                page.aside(f"{each.rejected} · score {each.score:.2f}")
        if outline.alignment:
            page.heading("Alignment with the last step's probes")
            page.facts(
                (f"{each.distance} bits away", "kept" if each.kept else "dropped")
                for each in outline.alignment
            )

    def _notes(self, step: Step) -> tuple[str, ...]:
        """As the model was given them: it is allowed only a few, and short ones."""
        prompt = self.model.detail(PROMPT, step.calls[0].asked.prompt) if step.calls else None
        return (prompt.made_from.request.notes or ()) if prompt and prompt.made_from else ()

    def _origin(self, hint: WeighedHint) -> str:
        depth = self._settings.value.depth
        seen = f"seen at depth {hint.depth}" if hint.depth else "from the app map"
        lost = f" · lost with d = {depth}" if hint.depth > depth and not self.model.live else ""
        return f"score {hint.score:.2f} · {seen}{lost}"


def guidance_name(model: SessionModel) -> str:
    """Only an agent that looks ahead writes an outline. An attached one is given `explorer`'s."""
    name, switches = model.settings.get("agent"), model.settings.get("switches")
    usual = all(agent.look_ahead for known, agent in AGENTS.items() if known == name)
    changed = switches if isinstance(switches, dict) else {}
    return "Outline" if changed.get("look_ahead", usual) else "Hints"


def _verdict(step: Step, outline: Outline) -> str:
    if is_planned(step):
        return "The model was not asked: this step comes from its plan."
    if not outline.given and not outline.routes:
        return "The model had no hints in this step."
    answers = [call.answered for call in step.calls if call.answered]
    if not answers:
        return "The model has not answered."
    if answers[-1].cancelled:
        return "The call was cancelled, as the search was quicker."
    followed = any(answer.followed_hint for answer in answers)
    return f"The model {'followed one' if followed else 'followed none'} of these."
