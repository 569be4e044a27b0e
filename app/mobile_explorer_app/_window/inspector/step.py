"""A step: the model's reply, its action, and what they cost."""

from mobile_explorer_app._window.inspector.page_tab import PageTab
from mobile_explorer_app._window.models.session_model import SessionModel
from mobile_explorer_app._window.presenters.event_categories import events_of
from mobile_explorer_app._window.presenters.event_text import PROBE_RESULTS, model_name, narrate
from mobile_explorer_app._window.presenters.probe_tree import hop_name
from mobile_explorer_app._window.presenters.reply_facts import action_facts, usage_facts
from mobile_explorer_app._window.widgets.page import Page
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.details import OUTLINE
from mobile_explorer_core._record.state import ModelCall, Step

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
            page.heading("Hints")
            for hint in outline.given:
                page.text(hint.text)
            for route in outline.routes:
                page.text(f"Route: {route.describe()}")
        for call in step.calls:
            write_reply(page, self.model, call)
        if step.probes:
            page.heading("Probes")
        for probe in step.probes:
            path = " › ".join(hop_name(hop.started.action) for hop in probe.hops)
            unfinished = "under way" if self.model.live else "cut short"
            result = PROBE_RESULTS[probe.finished.result] if probe.finished else unfinished
            level = f", Level {probe.rollbacks[-1].started.level}" if probe.rollbacks else ""
            page.text(f"{path or probe.started.label} ({result}{level})")
        remarks = [narrate(each) for each in events_of(self.model.state, step) if _remarkable(each)]
        if remarks:
            page.heading("Also in this step")
        for remark in remarks:
            page.text(remark)


def write_reply(page: Page, model: SessionModel, call: ModelCall) -> None:
    page.heading("Summary" if call.asked.purpose == "summarise" else "Reply")
    answer = call.answered
    if answer is None:
        page.aside("Thinking…" if model.live else "No answer was taken up.")
        if model.reply:
            page.code(model.reply)
        return
    if answer.thought not in answer.raw:
        page.text(answer.thought)
    page.code(answer.raw or "(empty)")
    page.facts(
        [
            ("Unusable", answer.problem),
            *action_facts(answer.action),
            ("Followed a hint", _FOLLOWED[answer.followed_hint]),
            ("Answered in", f"{answer.seconds:.2f} s"),
            *usage_facts(answer.usage),
        ]
    )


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
            ("Only inferred", "; ".join(started.inferred)),
        ]
    )
