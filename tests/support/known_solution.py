"""A chooser that knows one solution of a MobileGym task, from a rehearsal of it."""

from dataclasses import dataclass, replace

from mobile_explorer_core import Action, ModelInfo, Reasoner, Reply
from mobile_explorer_core._record import events as ev
from mobile_explorer_core._screens.gestures import drag, main_list, single_inputs

#: As on the Settings yardstick: a call, each byte that it reads, and the instructions in its cache.
THINKING_SECONDS, SECONDS_A_BYTE, CACHED_BYTES = 25.0, 0.006, 1500
_MOST_SCROLLS = 5
_PAGE = """() => {
    const os = __OS__.getState();
    return os.isLauncherVisible ? "" : `${os.activeAppId} ${__OS__.getAppRoute()?.path}`;
}"""
#: The middle of a control that MobileGym has marked, if nothing covers it.
_MARKED = """([mark, values]) => [...document.querySelectorAll("[data-trigger], [data-action]")]
    .filter((each) => [each.dataset.trigger, each.dataset.action].some((id) => id?.match(mark)))
    .filter((each) => values.every((value) => JSON.stringify({...each.dataset}).includes(value)))
    .map((each) => [each, each.getBoundingClientRect()])
    .map(([each, box]) => [each, box.x + box.width / 2, box.y + box.height / 2])
    .filter(([each, x, y]) => each.contains(document.elementFromPoint(x, y)))
    .map(([, x, y]) => [x / innerWidth, y / innerHeight])[0]"""


class Unrehearsed(Exception):
    pass


@dataclass(frozen=True)
class Step:
    """`control` is a label, or after "#" a pattern for one of MobileGym's own marks."""

    verb: str
    """`open`, for a tap that only navigates, or else `tap`, `long_press` or `type`."""
    control: str
    text: str = ""
    values: tuple[str, ...] = ()
    page: str = ""
    """Where the rehearsal met it, and with which label and key."""
    label: str = ""
    key: str = ""

    def action(self, element=None):
        kind = "tap" if self.verb == "open" else self.verb
        aimed = element.tap() if element else Action("tap", label=self.label)
        return replace(aimed, kind=kind, text=self.text, clear=kind == "type")


def rehearse(phone, clock, app, steps):
    """Take the steps, and return them with what a model would see of each."""

    def do(action):
        phone.perform(action)
        clock.sleep(1.0)
        return phone.capture()

    screen, seen = do(Action("open_app", text=app)), []
    for step in steps:
        for _ in range(_MOST_SCROLLS):
            if (element := _element(phone, screen, step)) or not main_list(screen):
                break
            screen = do(_scroll(screen.elements))
        if element is None:
            shown = ", ".join(each.label for each in screen.elements if each.tappable)
            raise Unrehearsed(f"'{step.control}' is not among: {shown}")
        page = phone.browser.evaluate(_PAGE)
        seen.append(replace(step, page=page, label=element.label, key=element.key))
        for action in single_inputs(step.action(element), screen):
            screen = do(action)
    return seen


def _element(phone, screen, step):
    if step.control.startswith("#"):
        spot = phone.browser.evaluate(_MARKED, [step.control[1:], list(step.values)])
        point = spot and tuple(round(a * b) for a, b in zip(spot, screen.size, strict=True))
        found = screen.element_at(point) if point else None
        return found if found and found.tappable else None
    named = [each for each in screen.elements if each.tappable and each.label == step.control]
    # A row's own switch comes after the row.
    return named[0 if step.verb == "open" else -1] if named else None


def _scroll(elements):
    lists = [each for each in elements if each.role == "list"]
    scroller = max(lists, key=lambda each: each.bounds[3] - each.bounds[1])
    return drag(scroller, -round(0.6 * (scroller.bounds[3] - scroller.bounds[1])))


class Chooser(Reasoner):
    """It takes the next step, or the route in its prompt that goes furthest, and plans the rest.

    Unless it `names_the_way`, its plans leave out the steps that only navigate.
    """

    info = ModelInfo("a chooser that knows a solution", simulated=True)

    def __init__(self, phone, app, steps, names_the_way):
        self._phone, self._app, self._steps = phone, app, steps
        self._names_the_way = names_the_way
        self._done = 0

    def hear(self, event):
        """It counts off the steps that were taken for it too."""
        if not (isinstance(event, ev.InputStarted) and event.role in ("action", "route")):
            return
        action, page = event.action, self._phone.browser.evaluate(_PAGE)
        for at in self._within_reach():
            step = self._steps[at]
            # Another page may have a control of the same name. Typing follows a tap on its field.
            is_meant = action.text == step.text if step.text else action.label == step.label
            if is_meant and action.kind == step.action().kind and page == step.page:
                self._done = at + 1
                return

    def decide(self, request, prompt, call):
        parts = [(m.role, p) for m in prompt.messages for p in m.parts if isinstance(p, str)]
        cached = min(CACHED_BYTES, sum(len(p.encode()) for role, p in parts if role == "system"))
        read = sum(len(part.encode()) for _, part in parts) - cached
        action, done = self._choose(request)
        then = self._plan(done) if action.kind != "finish" else ()
        return Reply(action, then=then, seconds=THINKING_SECONDS + SECONDS_A_BYTE * read)

    def _within_reach(self):
        """The steps up to the next act."""
        for at in range(self._done, len(self._steps)):
            yield at
            if self._steps[at].verb != "open":
                return

    def _choose(self, request):
        """The action, and how many steps are done after it."""
        steps, page = self._steps, self._phone.browser.evaluate(_PAGE)
        if self._done == len(steps):
            return Action("finish"), self._done
        if not page:
            return Action("open_app", text=self._app), self._done
        ahead = list(self._within_reach())
        behind = [at for at in range(self._done) if steps[at].page == page]
        if not any(steps[at].page == page for at in ahead):
            if not behind:
                return Action("back"), self._done
            self._done = behind[-1]
            ahead = list(self._within_reach())
        shown = {each.key: each for each in request.elements}
        options = [
            (at + 1, steps[at].action(shown[steps[at].key]))
            for at in ahead
            if steps[at].page == page and steps[at].key in shown
        ]
        for number, route in enumerate(request.routes):
            labels = [each for each in route.labels if "scroll" not in each]
            for short in (False, True):
                taken = labels[: -1 if short else None]
                wanted = [steps[at] for at in ahead[: len(taken)]]
                only_taps = all(each.verb in ("open", "tap") for each in wanted)
                if taken and only_taps and taken == [each.label for each in wanted]:
                    action = Action("route", route=number, stop_short=short, label=route.describe())
                    options.append((self._done + len(taken), action))
        if options:
            done, action = max(options, key=lambda option: option[0])
            return action, done
        if any(each.role == "list" for each in request.elements):
            return _scroll(request.elements), self._done
        return Action("finish", success=False), self._done

    def _plan(self, done):
        """It ends before a control that has no name. The last step is never left out."""
        plan, last = [], len(self._steps) - 1
        for at, step in enumerate(self._steps[done:], done):
            if step.verb != "open" or self._names_the_way or at == last:
                if not step.label:
                    return tuple(plan)
                plan.append(step.action())
        return (*plan, Action("finish"))
