"""The navigator's choice for one part of a goal. It knows how interfaces work, and no app."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mobile_explorer_core._app_map.place import SCROLL, Control
from mobile_explorer_core._exploration.scoring import Scorer
from mobile_explorer_core._language.relevance import Embedder
from mobile_explorer_core._language.words import stems
from mobile_explorer_core._reasoners.navigator.goal import Part
from mobile_explorer_core._record.request import Request, Turn
from mobile_explorer_core._safety.wording import closes_screen, confirms, plainly_commits
from mobile_explorer_core._screens.actions import Action
from mobile_explorer_core._screens.element import Element

Choice = tuple[Action, str]

#: Below this a control is a guess, and above it a match.
_CONVINCING = 0.42
_FAINT = 0.15
#: What is only said to lie behind a control counts for less than what is in view.
_HEARSAY = 0.9
_REPEAT_PENALTY = 0.5
_GUESSES_A_SCREEN = 2
_ADDS = re.compile(r"\b(?:new|add|create|compose|start)\b", re.I)
_SUBMITS = re.compile(r"send|search|create|add|rename", re.I)
_MENU = re.compile(r"more options|menu|drawer", re.I)


class Policy:
    def __init__(
        self, part: Part, request: Request, turns: Sequence[Turn], embedder: Embedder
    ) -> None:
        self._part = part
        self._request = request
        self._turns = turns
        self._embedder = embedder
        self._scorer = Scorer(part.text, embedder)
        self._controls = [each for each in request.elements if each.tappable]
        self._tapped = [label for turn in turns for label in _labels(turn)]
        self._here = [turn for turn in turns if turn.screen_title == request.screen_title]
        typed = {turn.action.text for turn in turns if turn.action.kind == "type"}
        self._to_type = [
            q
            for q in part.quotes
            if q.to_type and q.text not in typed and q.text not in self._tapped
        ]
        self._typed = bool(typed)

    def choose(self) -> Choice:
        return (
            self._open_named_app()
            or self._set_switch()
            or self._type()
            or self._confirm()
            or self._answer()
            or self._finish()
            or self._move_on()
        )

    def _open_named_app(self) -> Choice | None:
        apps = self._request.apps
        named = [app for app in apps if stems(app) and stems(app) <= self._part.words]
        if self._turns or not named or self._request.app not in apps or self._request.app in named:
            return None
        return Action("open_app", text=named[0]), "The goal names another app."

    def _set_switch(self) -> Choice | None:
        switches = [e for e in self._controls if e.role == "toggle" and self._is_named(e.label)]
        if not switches or self._part.question or self._part.visit or self._to_type:
            return None
        switch = max(zip(self._scorer.scores(switches), switches, strict=True), key=lambda p: p[0])[
            1
        ]
        if self._part.switch_to is None:
            return None
        if switch.checked != self._part.switch_to and self._tapped.count(switch.label) < 3:
            return switch.tap(), f"'{switch.label}' is the switch to set."
        return self._confirm_button() or (Action("finish"), f"'{switch.label}' is as asked.")

    def _type(self) -> Choice | None:
        filled = {turn.action.label for turn in self._here if turn.action.kind == "type"}
        fields = [e for e in self._controls if e.role == "input" and e.label not in filled]
        if "searc" not in self._part.words:
            fields = [each for each in fields if "searc" not in stems(each.label)]
        if not fields or not self._to_type:
            return None
        quote = self._to_type[0]
        fits = self._embedder.relevance(quote.lead_in, [each.label for each in fields])
        last_word = quote.lead_in.rpartition(" ")[2]
        called = stems("title name label" if last_word in ("called", "named", "as") else last_word)
        # Fields are usually filled in the order in which they stand.
        fits = [
            fit + bool(called & stems(fields[at].label)) - 0.2 * at for at, fit in enumerate(fits)
        ]
        field = fields[fits.index(max(fits))]
        searches = "searc" in stems(field.label)
        action = replace(
            field.tap(), kind="type", text=quote.text, clear=bool(field.value), submit=searches
        )
        return action, f"'{field.label}' is the field for this text."

    def _confirm(self) -> Choice | None:
        if not self._turns or self._to_type:
            return None
        last = self._turns[-1].action
        if last.kind == "type":
            return self._confirm_button(also=_SUBMITS)
        if (
            not self._tapped
            or last.kind not in ("tap", "route")
            or not self._is_named(self._tapped[-1])
        ):
            return None
        if any(e.checked and e.label == self._tapped[-1] for e in self._controls):
            return self._confirm_button()
        # A question such as "Delete this?" repeats the verb, and offers a way out.
        verb = re.compile(re.escape(self._tapped[-1].split()[0]), re.I)
        asks = len(self._controls) <= 3 and self._tapped.count(self._tapped[-1]) == 1
        return self._confirm_button(also=verb) if asks and _commits(self._tapped[-1]) else None

    def _confirm_button(self, also: re.Pattern[str] | None = None) -> Choice | None:
        buttons = [each for each in self._controls if each.role == "button"]
        found = [e for e in buttons if confirms(e.label)] or [
            e for e in buttons if also and also.match(e.label)
        ]
        return (found[-1].tap(), f"'{found[-1].label}' makes it take effect.") if found else None

    def _answer(self) -> Choice | None:
        if not self._part.question or self._request.app not in self._request.apps:
            return None
        elements = self._request.elements
        seen = stems(" ".join([self._request.app, self._request.screen_title, *self._tapped]))
        best: tuple[float, str] = (0.0, "")
        for element, score in zip(elements, self._scorer.scores(elements), strict=True):
            following = elements[element.index + 1 : element.index + 2]
            value = element.detail or next(
                (e.label for e in following if e.role == element.role == "text"), ""
            )
            covered = len((stems(element.text) | seen) & self._part.words) / max(
                1, len(self._part.words)
            )
            if (
                stems(value) - self._part.words
                and self._is_named(element.label)
                and element.label != self._request.screen_title
                and covered >= 0.5
            ):
                best = max(best, (score, value))
        return (Action("answer", text=best[1]), "The answer is on the screen.") if best[1] else None

    def _finish(self) -> Choice | None:
        part = self._part
        if not self._turns or self._to_type or part.question or self._turns[-1].unchanged:
            return None
        last = self._turns[-1].action
        label = self._tapped[-1] if self._tapped and last.kind in ("tap", "route") else ""
        picked = self._is_named(label) and any(
            (each.checked and each.label == label) or each.detail == label
            for each in self._request.elements
        )
        committed = confirms(label) or (_commits(label) and (self._is_named(label) or self._typed))
        arrived = part.visit and self._is_named(label) and self._coverage() > 0.66
        picked = picked and self._coverage() > 0.6
        # A list of choices that closes at a tap leaves the screen that opened it.
        chose = len(self._turns) > 2 and self._is_named(label) and self._coverage() == 1
        chose = chose and self._turns[-1].screen_title != self._request.screen_title
        if part.switch_to is None and (committed or picked or chose or arrived):
            return Action("finish"), "That was the last thing asked for."
        if last.kind == "type" and last.submit:
            return Action("finish"), "The search is made."
        return None

    def _coverage(self, *also: str) -> float:
        """The share of the goal's words that have been tapped or typed."""
        typed = (turn.action.text for turn in self._turns)
        met = stems(" ".join([self._request.app, *self._tapped, *typed, *also]))
        return len(met & self._part.words) / max(1, len(self._part.words))

    def _move_on(self) -> Choice:
        options = sorted(self._options(), key=lambda option: -option[0])
        score, action, why = options[0] if options else (-1.0, Action("back"), "")
        in_app = self._request.app in self._request.apps
        if score >= _CONVINCING or (options and not in_app):
            return action, why
        guesses = sum(turn.action.kind in ("tap", "route") for turn in self._here)
        swipes = sum(turn.action.kind == "swipe" for turn in self._here)
        if (guesses > swipes or score < _FAINT) and (scroll := self._scroll()):
            return scroll, "Nothing here is convincing, so look further down."
        first_screen = next(
            (t.screen_title for t in self._turns[1:] if t.action.kind != "back"), None
        )
        at_root = first_screen in (None, self._request.screen_title)
        if score > 0 and (at_root or guesses < _GUESSES_A_SCREEN):
            return action, why
        if sum(turn.action.kind == "back" for turn in self._here) < 2 and in_app:
            return Action("back"), "Nothing here leads on."
        if score > -_REPEAT_PENALTY:
            return action, why
        return Action("finish", success=False), "Nothing is left to try."

    def _options(self) -> Iterator[tuple[float, Action, str]]:
        request = self._request
        for control in self._controls:
            if (score := self._worth(control.label, control)) is not None:
                yield score, control.tap(), f"'{control.label}' is closest to the goal."
        if request.app not in request.apps:
            yield from self._apps_out_of_sight()
        for hint in request.hints:
            score = self._worth(hint.found) if hint.found else None
            if score is not None and hint.element is not None:
                target = request.elements[hint.element]
                action = _scroll_down(target) if target.role == "list" else target.tap()
                if not self._dead_end(target) and (
                    target.role == "list" or self._worth(target.label, target) is not None
                ):
                    yield _HEARSAY * score, action, f"A hint says: {hint.text}."
        for position, route in enumerate(request.routes):
            if self._part.switch_to is not None and not self._is_named(route.labels[-1]):
                continue  # It may end on some other switch, which an earlier run saw.
            score = self._worth(route.labels[-1])
            if score is not None and not self._dead_end(request.elements[route.element]):
                # Whether a switch needs setting, or a button pressing, is best seen on the spot.
                unsure = route.checked is not None and route.checked == self._part.switch_to
                short = unsure or (
                    route.checked is not None and not self._is_named(route.labels[-1])
                )
                action = Action("route", route=position, label=route.describe(), stop_short=short)
                yield _HEARSAY * score + 0.001, action, f"A route leads to '{route.labels[-1]}'."

    def _apps_out_of_sight(self) -> Iterator[tuple[float, Action, str]]:
        icons = {each.label for each in self._controls}
        opened = [turn.action.text for turn in self._turns if turn.action.kind == "open_app"]
        # With no app's icon in view, opening one by name is the way in.
        bonus = 0 if icons & set(self._request.apps) else _CONVINCING
        for app in self._request.apps:
            if app not in icons:
                (score,) = self._scorer.scores([Control("", "button", app)])
                score += bonus - _REPEAT_PENALTY * opened.count(app)
                yield score, Action("open_app", text=app), f"{app} is closest to the goal."

    def _worth(self, label: str, element: Element | None = None) -> float | None:
        """None for a control that would do something that the goal does not ask for."""
        alters = plainly_commits(element) if element else _commits(label)
        if (
            alters
            and not self._is_named(label)
            and not (confirms(label) and len(self._controls) <= 2)
        ):
            return None
        if element and element.role == "input":
            return None
        if closes_screen(label) or (element and element.role == "tab" and element.selected):
            return None
        (score,) = self._scorer.scores([element or Control("", "button", label)])
        if any(q.text.casefold() == label.casefold() for q in self._part.quotes):
            score += 0.3
        if element and element.detail:
            score += (
                0.3 * len(stems(element.detail) & self._part.words) / max(1, len(self._part.words))
            )
        if alters and self._coverage(label) < 0.6:
            score -= 0.4  # The thing to do it to has not been found yet.
        if self._to_type and _ADDS.search(label) and _ADDS.search(self._part.text):
            score += 0.3
        if _MENU.search(label):
            score = max(score, 0.25)
        here = sum(_labels(turn)[:1] == [label] for turn in self._here)
        return score - _REPEAT_PENALTY * (here or 0.6 * (label in self._tapped))

    def _dead_end(self, first: Element) -> bool:
        """It has been followed from this screen twice already."""
        name = SCROLL if first.role == "list" else first.label
        return sum(_labels(turn)[:1] == [name] for turn in self._here) >= 2

    def _scroll(self) -> Action | None:
        lists = [each for each in self._request.elements if each.role == "list"]
        swipes = [turn for turn in self._here if turn.action.kind == "swipe"]
        if not lists or len(swipes) >= 3 or any(turn.unchanged for turn in swipes):
            return None
        return _scroll_down(max(lists, key=lambda each: each.bounds[3] - each.bounds[1]))

    def _is_named(self, label: str) -> bool:
        """Whether most of a label's words are in the goal."""
        words = stems(label) - {"use"}
        return bool(words) and 2 * len(words & stems(self._part.text)) >= len(words) + (
            len(words) == 2
        )


def _labels(turn: Turn) -> list[str]:
    action = turn.action
    return action.label.split(" › ") if action.kind in ("tap", "route") and action.label else []


def _commits(label: str) -> bool:
    return bool(plainly_commits(Element(0, "button", label, (0, 0, 0, 0))))


def _scroll_down(scroller: Element) -> Action:
    (x, y), reach = scroller.centre, (scroller.bounds[3] - scroller.bounds[1]) * 3 // 10
    return Action("swipe", (x, y + reach), (x, y - reach), element=scroller.index, seconds=0.6)
