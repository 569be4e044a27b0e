"""A made-up run of any length, with the events of an exploring step, for tests and benchmarks.

Each step makes four probes of depth 2. Now and then one needs Level 2, fails or has a side effect.
"""

import io
import random
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._record import details
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._record.events import DeviceInfo
from mobile_explorer_core._record.journal import Journal
from mobile_explorer_core._record.request import Hint, ModelInfo, Usage
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.verdict import Verdict
from mobile_explorer_core._settings.settings import Settings
from mobile_explorer_sessions import SessionWriter

SIZE = (1080, 2400)
PAGES = 24
WORDS = ("Display", "Sound", "Network", "Battery", "Storage", "Privacy", "Accounts", "System")


def write_long_session(path, steps, **options):
    """Record such a run to `path`, and return `path`."""
    with SessionWriter(path) as writer:
        record_long_run(writer, steps, **options)
    return path


def record_long_run(sink, steps, goal="Turn on dark theme", probes=4, seed=0, virtual_time=True):
    run = _Run(sink, goal, seed)
    run.emit(
        ev.RunStarted(
            goal=goal,
            settings=Settings(seed=seed).model_dump(mode="json"),
            device=DeviceInfo("Made-up phone", real=False),
            model=ModelInfo("made-up", simulated=True),
            versions={},
            virtual_time=virtual_time,
        )
    )
    for number in range(1, steps + 1):
        run.step(number, probes, last=number == steps)
    run.emit(ev.RunFinished(outcome="done"))


@cache
def _elements(page):
    return tuple(
        Element(row, "button", f"{WORDS[(page + row) % 8]} {page}.{row}", bounds, key=f"row|{row}")
        for row in range(12)
        for bounds in [(0, 400 + 160 * row, 1080, 560 + 160 * row)]
    )


@cache
def _picture(page):
    image = Image.new("RGB", SIZE, (250, 248, 255))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(48)
    draw.rectangle((0, 0, 1080, 360), f"hsl({page * 15}, 45%, 45%)")
    draw.text((60, 220), f"Page {page}", "white", font)
    for element in _elements(page):
        draw.text((60, element.bounds[1] + 50), element.label, "black", font)
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=60)
    return buffer.getvalue()


class _Run:
    def __init__(self, sink, goal, seed):
        self.goal = goal
        self.random = random.Random(seed)
        self.clock = VirtualClock()
        self.journal = Journal(sink, self.clock.now)
        self.emit = self.journal.emit
        self.page = 0
        self.screens = {}

    def screen(self, page):
        if page not in self.screens:
            # As if a clock ticked on them, pictures become new blobs as the run goes on.
            tick = self.journal.step if page == self.page else self.journal.step // 20
            frame = Frame(_picture(page) + tick.to_bytes(4))
            self.screens[page] = ev.ScreenRef(
                frame=self.journal.frame(frame),
                elements=self.journal.detail(details.ELEMENTS, _elements(page)),
                key=f"{page:016x}",
                title=f"Page {page}",
                package="com.example.pages",
                size=SIZE,
                phash=random.Random(page).getrandbits(64),
                controls=12,
            )
        return self.screens[page]

    def step(self, number, probes, last):
        self.journal.step, self.screens = number, {}
        here = self.screen(self.page)
        self.emit(ev.StepStarted(screen=here))
        target = self.random.choice(_elements(self.page))
        hint = Hint(f"'{target.label}' leads to 'Dark theme'", target.index, "Dark theme")
        outline = details.Outline((details.WeighedHint(hint, 0.6),))
        outline = self.journal.detail(details.OUTLINE, outline)
        self.emit(ev.HintsChosen(guidance=outline, hints=1, routes=0))
        listing = "\n".join(f"{each.index}. {each.label}" for each in _elements(self.page))
        parts = (
            details.PromptPart("system", "Choose the next action."),
            details.PromptPart("user", f"Goal: {self.goal}\n{listing}\n{hint.text}", message=1),
            details.PromptPart("user", image=here.frame, message=1),
        )
        prompt = self.journal.detail(details.PROMPT, details.RecordedPrompt(parts))
        self.emit(ev.ModelAsked(prompt=prompt))
        asked = self.clock.now()
        for probe in range(probes):
            self.probe(probe)
        self.clock.sleep(2)
        action = Action("finish") if last else target.tap()
        self.emit(
            ev.ModelAnswered(
                raw=action.describe(),
                action=action,
                seconds=self.clock.now() - asked,
                usage=Usage(prompt_tokens=900, reply_tokens=12),
                followed_hint=not last,
            )
        )
        if not last:
            self.check("before_action", self.page, self.page)
            self.page = self.input("action", action, self.page, self.behind(self.page, target))

    def probe(self, first):
        trail = [self.page]
        for depth in (1, 2):
            target = self.rank(trail[-1], depth, first)
            if depth == 1:
                self.emit(ev.ProbeStarted(label=target.label))
            trail.append(
                self.input("probe", target.tap(), trail[-1], self.behind(trail[-1], target))
            )
        luck = self.random.random()
        self.emit(ev.RollbackStarted(level=1))
        self.check(
            "rollback", self.page, self.input("rollback", Action("back"), trail[2], trail[1])
        )
        reached = self.input("rollback", Action("back"), trail[1], trail[luck < 0.1])
        self.check("rollback", self.page, reached)
        self.emit(ev.RollbackFinished(restored=reached == self.page))
        if reached != self.page:
            self.emit(ev.RollbackStarted(level=2))
            self.input("replay", Action("home"), reached, 0)
            reached = self.input("replay", _elements(0)[0].tap(), 0, trail[luck < 0.01])
            self.check("rollback", self.page, reached)
            self.emit(ev.RollbackFinished(restored=reached == self.page))
        if luck > 0.99:
            self.emit(ev.SideEffectFound(label=target.label, change="a switch is on", undone=True))
        self.emit(ev.ProbeFinished(result="restored" if reached == self.page else "failed"))

    def rank(self, page, depth, first):
        candidates = tuple(
            details.Candidate(each.index, each.label, relevance, relevance - 0.3 * tried, tried)
            for each in _elements(page)
            for relevance, tried in [(0.5 - each.index / 50, each.index < first)]
        )
        ranked = tuple(sorted(candidates, key=lambda candidate: -candidate.priority))
        blob = self.journal.detail(details.CANDIDATES, ranked)
        chosen = ranked[0].element
        self.emit(
            ev.CandidatesRanked(
                depth=depth, screen=self.screen(page), candidates=blob, chosen=chosen
            )
        )
        return _elements(page)[chosen]

    def behind(self, page, element):
        return (page + element.index + 1) % PAGES

    def input(self, role, action, page, leads_to):
        self.emit(ev.InputStarted(role=role, action=action, frame=self.screen(page).frame))
        self.clock.sleep(self.random.uniform(0.5, 0.9))
        self.emit(ev.InputFinished(screen=self.screen(leads_to)))
        return leads_to

    def check(self, purpose, expected, actual):
        same = expected == actual
        verdict = Verdict(
            same,
            self.random.randint(0, 3) if same else self.random.randint(6, 30),
            8,
            tree=same,
            pixels=same,
            regions=() if same else ((0, 0, 1080, 360),),
            reason="" if same else "the title differs",
        )
        expected, actual = self.screen(expected).frame, self.screen(actual).frame
        self.emit(
            ev.ScreenChecked(purpose=purpose, expected=expected, actual=actual, verdict=verdict)
        )
