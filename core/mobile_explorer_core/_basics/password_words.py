"""Tells a password by the words around it, and a password field by its name."""

import re
from collections.abc import Iterator

_PIN = r"pin(?:[ -]?(?:code|number|码|碼))?|пин(?:-код\w*)?|暗証番号"
_PASSWORD = (
    r"pass[ -]?(?:word|code|phrase)|passwd|pwd?|psk|(?:unlock|lock screen) code"
    r"|\w{0,20}(?:pass|kenn)wort|contrase[nñ]a|clave|mot de passe|senha|palavra-passe|wachtwoord"
    r"|has[lł](?:o|em|a)|[sş]ifre\w{0,4}|parola|lösenord\w{0,2}|kata sandi|mật khẩu"
    r"|парол\w{1,3}|كلمة (?:المرور|السر)|पासवर्ड"
)
#: In scripts that put no space before or after a word.
_UNSPACED = r"密码|密碼|口令|パスワード|パスコード|비밀번호|รหัสผ่าน"
_NAME = re.compile(
    r"(?:(?<![a-zà-ÿа-я])|(?-i:(?<=[a-z])(?=[A-Z])))"
    rf"(?:(?P<pin>{_PIN})|{_PASSWORD})(?![a-zà-ÿа-я])|{_UNSPACED}",
    re.IGNORECASE,
)
#: `_NAME` is too slow to try at every place of a long prompt. Each name holds one of these.
_STEMS = (
    "pas|pw|psk|pin|lock|wort|contrase|clave|senha|wachtw|hasl|hasł|ifre|parola|lösen|sandi|khẩu"
    f"|парол|пин|كلمة|पास|暗証|{_UNSPACED}"
).split("|")
_NOT_ITS_FIELD = re.compile(r"search|find|hint|reminder|name|label|搜索|提示", re.IGNORECASE)

_QUOTED = (
    r"\\?[\"'`“‘„«「](?P<quoted>[^\s,:\"'`“”‘’„«»「」\\][^\n\"`“”«»「」\\]{0,127}?)"
    r"\\?[\"'`”’“»」](?![a-z0-9])"
)
_LETTER = r"[^\s\"`<>“”«»\u2e80-\ud7ff\uff00-\uffef]"
_VALUE = (
    rf"(?:{_QUOTED}|(?P<bare>\d(?:[ -]\d){{3,11}}(?!\w)|"
    rf"(?![=:'(\[{{]){_LETTER}{{3,80}}+(?!{_LETTER})))"
)
_IS = r"is|was|be|are|ist|lautet|es|est|é|è|是|为|為|は|는|은|это"
#: What follows the name. The stronger the link, the less a value must look like a password.
_AFTER = [
    re.compile(link + _VALUE, re.IGNORECASE)
    for link in (
        # The user's name comes first, as in "username/password ann/hunter2".
        rf"(?: (?:{_IS})|:)? \S+?(?P<paired> ?/ ?| and )",
        rf"(?:\\?[\"']|\*\*)?(?: ?(?:{_IS}))? ?(?P<strong>[:：=])(?:\*\*)?[ \t]*(?:\r?\n[ \t]*)?",
        rf"(?:\*\*)?(?: (?:for|of|on|to)(?: [^\s,.;]+){{1,5}}?)?"
        rf"(?P<strong>['’]s |(?: |(?<=[^\0-\u052f]))(?:{_IS})(?!(?<=[a-zéè])[a-z]):? ?)",
        r"(?: (?:for|of)(?: [^\s,.;]+){1,5}?)?(?: from \S+)? (?P<changed>to) ",
        r"(?P<strong>>)",
        r"(?: [-–—] |, | \(| from | of | |(?<=[^\0-\u052f]))",
    )
]
_BEFORE = re.compile(
    rf"(?<!\S){_VALUE} (?:as|in|into|(?P<is>is|for))"
    r"(?: (?:the|my|your|a|its))?(?: [\w-]+){0,2} $",
    re.IGNORECASE,
)
_USED = re.compile(
    r"\b(?:with|using|use|and|enter|type|(?:user(?:name)?|as) \S+)(?: the| my)? $", re.IGNORECASE
)
_CHANGED = re.compile(r"\b(?:change|set|reset|update)\b[^.\n]*$", re.IGNORECASE)
_PAIRED = re.compile(r"(?:user ?(?:name)?|log-?in|e-?mail|account) ?(?:/|and) ?$", re.IGNORECASE)
_ENDS_CLAUSE = re.compile(r"\s*(?:$|[\n,.;!)<&，。])| (?:and|then|to)\b")
_A_LENGTH = re.compile(r" ?(?:char|digit|letter|位|个|個|文字)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[*•●x._-]+|[<{\[$].*|.*=[\"']?|\S+://\S*|\d+[,:]\d+", re.IGNORECASE)
#: What is said of a password, or goes with the word.
_ORDINARY = re.compile(
    r"true|false|null|none|nothing|string|text|wpa\d\S*|android\.\S+|(?-i:\w+(?:Text|View|Layout))"
    r"|fields?|box|input|entry|button|manager|reset|recovery|screen|page|prompt|dialog|hint|policy"
    r"|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|medium|empty|blank|hidden|shown|set"
    r"|(?:un)?known|given|long|short|optional|mandatory|safe|good|bad|lost|forgotten|new|old"
    r"|the|this|that|one|not|yes|off|same|again|first|now|here|there|below|above|instead|too|only"
    r"|protect\w+|authentication|verification|confirmation|enabled|disabled|saved|stored|provided"
    r"|login|lock|settings?|sent|show|hide|enter|something|anything|mine|yours|present|necessary",
    re.IGNORECASE,
)
_DESCRIBES = re.compile(r"[a-z]+(?:ed|ing|ive|ble|ly|ness|ment|tion)|case-\w+", re.IGNORECASE)
_ITS_FIELD = re.compile(r" (?:field|box|input|entry|screen|page)", re.IGNORECASE)
_NEARBY = 200


def names_password(*names: str) -> bool:
    """Whether a field's hint, or its name in the app's code, says that it takes one."""
    return any(_NAME.search(name) and not _NOT_ITS_FIELD.search(name) for name in names)


def passwords_in(text: str) -> Iterator[str]:
    """What the text calls a password, a PIN or a passcode."""
    for line_start, line in _lines_with_stems(text):
        for name in _NAME.finditer(line):
            start, end = line_start + name.start(), line_start + name.end()
            before = text[max(0, start - _NEARBY) : start]
            links = [pattern.match(text, end, end + _NEARBY) for pattern in _AFTER]
            if not _PAIRED.search(before):
                links[0] = None
            # "Type 1234 into the password field" names one, and "1234 is the password field" none.
            earlier = _BEFORE.search(before)
            if earlier and not (earlier["is"] and _ITS_FIELD.match(text, end)):
                links.append(earlier)
            for link in filter(None, links):
                if value := _password(link, name, before):
                    yield value
                    # "From one to another" names two.
                    if not link.groupdict().get("changed"):
                        break


def _lines_with_stems(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.splitlines(keepends=True):
        if any(map(line.lower().__contains__, _STEMS)):
            yield start, line
        start += len(line)


def _password(link: re.Match[str], name: re.Match[str], before: str) -> str:
    groups = link.groupdict()
    value = link["quoted"] or re.sub(r"&\w+=.*|[.,;:!?)}\]\\']+$", "", link["bare"])
    rest = link.string[link.end() if link["quoted"] else link.start("bare") + len(value) :][:20]
    if len(value) < 4 or _PLACEHOLDER.fullmatch(value) or _A_LENGTH.match(rest):
        return ""
    if _ORDINARY.fullmatch(value) or _NAME.fullmatch(value):
        return ""
    if groups.get("changed") and not _CHANGED.search(before):
        return ""
    if name["pin"]:
        # It is also a verb, and a mark on a map.
        return value if re.fullmatch(r"\d(?:[ -]?\d){3,15}", value) else ""
    stated = any(map(groups.get, ("strong", "changed", "paired")))
    used = link.re is not _BEFORE and not stated and _USED.search(before)
    if link["quoted"]:
        is_meant = stated or used or link.re is _BEFORE
    else:
        is_named = used or (stated and not _DESCRIBES.fullmatch(value))
        is_meant = bool(is_named and (_ENDS_CLAUSE.match(rest) or re.search("[a-z][A-Z]", value)))
    return value if is_meant or re.search(r"\d|\w[!@#$%^&*+]", value) else ""
