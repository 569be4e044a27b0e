"""A step: the model's reply, its action, and what they cost."""

from mobile_explorer_app._window.inspector.hints import guidance_name
from mobile_explorer_app._window.inspector.page_tab import PageTab
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_text import (
    PROBE_RESULTS,
    in_order,
    model_name,
    narrate,
)
from mobile_explorer_app._window.presenters.probe_tree import path_name
from mobile_explorer_app._window.presenters.reply_facts import action_facts, usage_facts
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_core._analysis.searches import describe_search
from mobile_explorer_core._analysis.step_actions import events_of
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import OUTLINE
from mobile_explorer_core._record.state import ModelCall, RunState, Step

_FOLLOWED = {True: "yes", False: "no", None: None}


class StepTab(PageTab):
    def __init__(self, model: SessionModel) -> None:
        super().__init__("Step", model, model.streamed)

    def write(self, page: Page) -> None:
        event, step, started = self.model.selected, self.model.step, self.model.state.started
        if event is None:
            page.aside("Click a screen in the tree or a bar on the timeline to inspect it.")
            return
        page.text(narrate(event), strong=True)
        if step:
            self._write_step(page, step)
        if started:
            _write_run(page, started, self.model.state.settings_at(event.seq))

    def _write_step(self, page: Page, step: Step) -> None:
        screen = step.started.screen
        page.aside(" · ".join(filter(None, (f"Step {step.number}", screen.title, screen.package))))
        outline = self.model.detail(OUTLINE, step.hints.guidance) if step.hints else None
        if outline and (outline.given or outline.routes):
            page.heading(guidance_name(self.model))
            for hint in outline.given:
                page.text(hint.text)
            shown = {position for hint in outline.given for position in hint.routes}
            for position, route in enumerate(outline.routes):
                if position not in shown:
                    page.text(f"Route: {route.describe()}")
        if search := describe_search(step):
            page.heading("Search")
            page.text(search[0].upper() + search[1:])
        if step.planned:
            _write_plan(page, self.model.state, step)
        for call in step.calls:
            write_reply(page, self.model, call)
        if step.probes:
            page.heading("Probes")
        for probe in step.probes:
            unfinished = "under way" if self.model.live else "cut short"
            result = PROBE_RESULTS[probe.finished.result] if probe.finished else unfinished
            level = f", Level {probe.rollbacks[-1].started.level}" if probe.rollbacks else ""
            page.text(f"{path_name(probe)} ({result}{level})")
        remarks = list(filter(_remarkable, events_of(self.model.state, step)))
        if remarks:
            page.heading("Also in this step")
        for remark in remarks:
            if isinstance(remark, ev.Noted) and remark.kind == "replay":
                sentence, *lines = remark.message.split("\n")
                page.text(sentence)
                page.difference(lines)
            else:
                page.text(narrate(remark))


def write_reply(page: Page, model: SessionModel, call: ModelCall) -> None:
    page.heading("Summary" if call.asked.purpose == "summarise" else "Reply")
    answer = call.answered
    if answer is None:
        page.aside("Thinking…" if model.live else "No answer was taken up.")
        if model.reply:
            page.code(model.reply)
        return
    if answer.cancelled:
        page.aside(narrate(answer) + ".")
        return
    if answer.thought not in answer.raw:
        page.text(answer.thought)
    page.code(answer.raw or "(empty)")
    untimed = model.state.started and model.state.started.untimed
    page.facts(
        [
            ("Unusable", answer.problem),
            *action_facts(answer.action),
            ("Plan", in_order(*answer.then)),
            ("Note", answer.note),
            ("Followed a hint", _FOLLOWED[answer.followed_hint]),
            ("Answered in", "" if untimed else f"{answer.seconds:.2f} s"),
            *usage_facts(answer.usage),
        ]
    )


def _write_plan(page: Page, state: RunState, step: Step) -> None:
    """The plan that a step's action comes from, with that action in bold."""
    taken = 0
    for asked in reversed(state.steps[: step.number]):
        # The way to a control is a step, but no action of the plan.
        taken += asked is step or not _only_led_there(asked)
        answers = (call.answered for call in asked.calls if call.answered)
        if plan := next((each for each in answers if each.action), None):
            unasked = ", so the model was not asked" * (not step.calls)
            page.heading(f"Planned in step {asked.number}{unasked}")
            for number, action in enumerate((plan.action, *plan.then), 1):
                page.text(f"{number}. {in_order(action)}", strong=number == taken)
            return


def _only_led_there(step: Step) -> bool:
    return bool(step.planned and step.planned.sought)


def _remarkable(event: ev.Event) -> bool:
    kinds = ev.Noted, ev.SideEffectFound, ev.PersonIntervened, ev.SettingsChanged
    by_hand = isinstance(event, ev.InputStarted) and event.role in ("person", "route")
    return by_hand or isinstance(event, kinds)


def _write_run(page: Page, started: ev.RunStarted, settings: dict[str, object]) -> None:
    page.heading("Run")
    device = started.device
    tuned = "d {depth}, λ {revisit_penalty}, δ {delta}"
    has_sliders = {"depth", "revisit_penalty", "delta"} <= settings.keys()
    origin = started.forked_from and f"{started.forked_from}, step {started.fork_step}"
    page.facts(
        [
            ("Goal", started.goal),
            ("Agent", settings.get("agent")),
            ("Sliders", tuned.format_map(settings) if has_sliders else None),
            ("Model", model_name(started.model)),
            ("Device", " · ".join(filter(None, (device.name, device.note)))),
            ("Fork of", origin),
            ("On import", " ".join(started.inferred)),
        ]
    )
