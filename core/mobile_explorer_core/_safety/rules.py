"""The person's allow and deny rules, matched as a person reads them."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache

from mobile_explorer_core._language.words import folded
from mobile_explorer_core._safety.wording import plainly_commits
from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._settings.settings import Rule, Settings

#: Each rule is held against every control of every screen.
_plain = lru_cache(maxsize=4096)(folded)
_PARTS = re.compile(r"[\n,，、·•|]")
_WORDS = re.compile(r"\w(?:.*\w)?")


def denies(settings: Settings, element: Element, package: str, app_name: str = "") -> bool:
    """Any line of a control counts, with or without the symbols around it."""
    if not settings.deny:
        return False
    lines = [element.label, element.detail, *_PARTS.split(f"{element.label}\n{element.detail}")]
    bare = [words[0] for line in lines if (words := _WORDS.search(line))]
    return _matches(settings.deny, element, package, app_name, *filter(None, lines), *bare)


def allows(
    settings: Settings, element: Element, package: str, app_name: str = "", may_commit: bool = False
) -> bool:
    """Allowing a whole app settles doubts. Only naming a switch or a Delete lets it be probed."""
    rules = [rule for rule in settings.allow if _matches([rule], element, package, app_name)]
    named = any(_plain(rule.id + rule.label).strip("* ") for rule in rules)
    return named or (bool(rules) and not may_commit and not plainly_commits(element))


def denies_app(settings: Settings, package: str, app_name: str = "") -> bool:
    """Whether the person has ruled out the whole of an app."""
    return any(
        _plain(rule.app) and not _plain(rule.id + rule.label) and _covers(rule, package, app_name)
        for rule in settings.deny
    )


def names_app(pattern: str, package: str, app_name: str) -> bool:
    return bool(_plain(pattern)) and _covers(Rule(app=pattern), package, app_name)


def stray_rules(settings: Settings, names_by_package: Mapping[str, str]) -> list[str]:
    """A warning for each rule whose `app` is none of the phone's."""
    return [
        f"The {kind} rule for the app '{rule.app}' matches no app that this phone lists, so it "
        "may have no effect. Check the name, or give the app's package."
        for kind, rules in (("deny", settings.deny), ("allow", settings.allow))
        for rule in rules
        if _plain(rule.app) and not any(_covers(rule, *app) for app in names_by_package.items())
    ]


def _matches(
    rules: Iterable[Rule], element: Element, package: str, app_name: str, *more_labels: str
) -> bool:
    short_id = element.resource_id.rpartition("/")[2]
    return any(
        _covers(rule, package, app_name)
        and _fits(rule.id, element.resource_id, short_id)
        and _fits(rule.label, element.label, *more_labels)
        for rule in rules
        if _plain(rule.app + rule.id + rule.label)
    )


def _covers(rule: Rule, package: str, app_name: str) -> bool:
    """The pattern "com.bank.*" takes in com.bank itself."""
    return _fits(rule.app, package, f"{package}.", app_name)


def _fits(pattern: str, *texts: str) -> bool:
    """A pattern that was left blank asks for nothing."""
    literal = _plain(pattern).replace("[", "[[]").replace("?", "[?]")
    return not literal or any(fnmatchcase(_plain(text), literal) for text in texts)
