"""What the runs that passed a task did, and a failed one did not."""

from collections.abc import Sequence

from mobile_explorer_core._analysis.causes.values import Value, blamed, is_figure, quoted, tokens
from mobile_explorer_core._record.annotations import Cause

Values = Sequence[Value]
#: Longer than an amount or a year, as a phone number is.
_LONG_NUMBER = 7
#: In tokens. Two right reports that are longer than this seldom hold the same figures.
_SENTENCE = 30


def question(values: Values) -> Value | None:
    return next((value for value in values if value.verb == "asked"), None)


def needs_asking(passes: Sequence[Values]) -> bool:
    """One run that passed without asking shows that there was no need."""
    return bool(passes) and all(map(question, passes))


def did_not_ask(values: Values, passes: Sequence[Values], sign: Cause | None) -> Cause:
    """Its step is where it guessed, which `sign` may already tell."""
    who = "The run that passed" if len(passes) == 1 else "Each run that passed"
    theirs = question(passes[0])
    asked = f"{who} asked the user ({quoted(theirs.text if theirs else '', 100)})"
    told = f"{asked}, and this one never did."
    known = {tuple(tokens(value.text)) for each in passes for value in each}
    # What led nowhere was a search, and no guess that it went on with.
    typed = (x for x in values if x.verb == "typed" and not x.setback)
    guess = next((x for x in typed if tuple(tokens(x.text)) not in known), None)
    answers = {value.step for value in values if value.verb == "answered"}
    # A wrong answer is only the outcome of a guess.
    outcome = sign and sign.kind == "wrong_value" and sign.step in answers
    if sign and (guess is None or not (outcome or sign.kind == "stopped_early")):
        return Cause("did_not_ask", sign.step, f"{told} {sign.evidence}")
    if guess:
        deed = f"Step {guess.step} {guess.deed}, which no passing run did."
        return Cause("did_not_ask", guess.step, f"{told} {deed}")
    return Cause("did_not_ask", None, told)


def other_value(values: Values, goal: str, passes: Sequence[Values]) -> Cause | None:
    """They all gave some figure, and this one gave another in its place."""
    if not passes:
        return None
    theirs = [_figures(each) for each in passes]
    lacking = set.intersection(*theirs) - _figures(values)
    known = set(tokens(goal)).union(*theirs)
    rights = [x for x in _written(passes[0]) if lacking.intersection(tokens(x.text))]
    for value in _written(values):
        own = set(filter(is_figure, tokens(value.text))) - known
        # In a longer text, a lone digit mostly numbers a list.
        telling = any(value.short or len(figure) > 1 for figure in own)
        if telling and len(tokens(value.text)) <= _SENTENCE:
            for right in rights:
                if right.verb == value.verb and _same_slot(value.text, right.text):
                    why = f"where a run that passed {right.deed}"
                    return blamed(value, own, why)
    return None


def stopped_early(values: Values, passes: Sequence[Values]) -> Cause | None:
    """It answered without typing anything, before the step at which each of them typed."""
    typed = [[value for value in each if value.verb == "typed"] for each in passes]
    answer = next((value for value in values if value.verb == "answered"), None)
    if not (answer and typed) or any(value.verb == "typed" for value in values):
        return None
    if not all(each and each[-1].step > answer.step for each in typed):
        return None
    went_on = f"A run that passed went on, and at step {typed[0][-1].step} {typed[0][-1].deed}"
    return Cause("stopped_early", answer.step, f"Step {answer.step} {answer.deed}. {went_on}.")


def _written(values: Values) -> list[Value]:
    # A long answer tells the story of the run, in figures that no check reads.
    return [x for x in values if x.verb == "typed" or (x.verb == "answered" and x.short)]


def _figures(values: Values) -> set[str]:
    return {x for value in _written(values) for x in tokens(value.text) if is_figure(x)}


def _same_slot(one: str, other: str) -> bool:
    """Whether they look meant for the same field: alike, once figures count only by their sort."""
    few, many = sorted(({_sort_of(x) for x in tokens(text)} for text in (one, other)), key=len)
    shared = len(few & many)
    return 2 * shared >= len(few) and 4 * shared >= len(many)


def _sort_of(token: str) -> str:
    if "@" in token:
        return "an address"
    if is_figure(token):
        return "a long number" if len(token) >= _LONG_NUMBER else "a number"
    return token
