"""The short list of causes."""

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._record.annotations import Cause, Suggestion

#: Each kind, as scripts name it: its title, and what it means.
CAUSES = {
    "wrong_value": ("Wrong value", "It typed, set or answered something that was wrong."),
    "did_not_ask": ("Did not ask", "It guessed at what only the user could have told it."),
    "misread": ("Misread", "It took the screen or the task to say something else."),
    "wrong_place": ("Wrong place", "It acted on the wrong control, item, account or app."),
    "wrong_action": ("Wrong action", "Another action was the right one."),
    "missed": ("Input missed", "An input had no effect, and it went on as if it had."),
    "dead_end": ("Dead end", "What it tried led nowhere, and it never found another way."),
    "only_scrolled": ("Only scrolled", "It scrolled on and on for what it wanted."),
    "stuck": ("Stuck", "It kept doing the same things."),
    "stopped_early": ("Stopped early", "It said that it was done with part of the task left."),
    "gave_up": ("Gave up", "It said that it could not do the task."),
    "bad_reply": ("Unusable reply", "Its reply held no action that could be read."),
    "harness": (
        "Call or harness failed",
        "The model's call, the phone or the agent's program failed.",
    ),
}
_LONGEST = 100


def cause_title(kind: str) -> str:
    return CAUSES[kind][0] if kind in CAUSES else kind


def cause_heading(cause: Cause) -> str:
    """Its title and step, and whose word it is unless it was worked out."""
    accepted = f"{cause.author}'s, accepted by you" if cause.author else "your mark"
    whose = {"record": "", "person": accepted}.get(cause.source, f"says {cause.author}")
    at = f" at step {cause.step}" if cause.step else ""
    return cause_title(cause.kind) + at + (f" ({whose})" if whose else "")


def cause_text(cause: Cause) -> str:
    return f"{cause_heading(cause)}. {cause.evidence}".strip()


def suggestion_text(suggestion: Suggestion) -> str:
    if suggestion.cause:
        return cause_text(suggestion.cause)
    action = suggestion.action.describe() if suggestion.action else "nothing"
    return f"At step {suggestion.step}, {action} is right (says {suggestion.author})."


def cause_kind(words: str) -> str:
    """The kind that these words name, or else the words themselves."""
    words = " ".join(words.split())
    if not 0 < len(words) <= _LONGEST:
        raise UsageError(f"A cause has 1 to {_LONGEST} characters. Put the rest in its evidence.")
    plain = words.casefold().replace("_", " ").replace("-", " ")
    named = (x for x in CAUSES if plain in (x.replace("_", " "), cause_title(x).casefold()))
    return next(named, words)
