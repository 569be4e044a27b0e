"""Tells a password by the words around it, and a password field by its name."""

import re
from collections.abc import Iterator

_PIN = r"pin(?:[ -]?(?:code|number|码|碼))?|пин(?:-код\w*)?|暗証番号|ｐｉｎ|geheimzahl"
_PASSWORD = (
    r"pass[ -]?(?:word|code|phrase)|passwd|pwd?|psk|(?:unlock|lock screen) code"
    r"|\w{0,20}(?:pass|kenn)wort|contrase[nñ]a|clave|mot de passe|senha|palavra-passe|wachtwoord"
    r"|has[lł](?:o|em|a)|[sş]ifre\w{0,7}|parola|lösenord\w{0,2}|kata sandi(?:nya)?|mật khẩu"
    r"|парол\w{1,3}|كلمة (?:المرور|السر)|पासवर्ड|رمز عبور|گذرواژه|סיסמה|κωδικός(?: πρόσβασης)?"
    r"|hesl(?:o|em|a)|jelsz[oó]\w{0,4}|salasana\w{0,3}|adgangskoden?|passord(?:et)?|code secret|mdp"
    r"|(?:wi-?fi|wlan|network|wpa2?)[ -](?:security )?(?:key|schlüssel)"
)
#: In scripts that put no space before or after a word.
_UNSPACED = r"密码|密碼|口令|パスワード|パスコード|비밀번호|비번|암호|รหัสผ่าน"
_NAME = re.compile(
    r"(?:(?<![a-zà-ÿа-я])|(?-i:(?<=[a-z])(?=[A-Z])))"
    rf"(?:(?P<pin>{_PIN})|{_PASSWORD})(?![a-zà-ÿа-я])|{_UNSPACED}",
    re.IGNORECASE,
)
#: `_NAME` is too slow to try at every place of a long prompt. Each name holds one of these.
_STEMS = (
    "pas|pw|psk|pin|lock|wort|contrase|clave|senha|wachtw|hasl|hasł|ifre|parola|lösen|sandi|khẩu"
    "|парол|пин|كلمة|पास|暗証|ｐｉｎ|geheim|رمز|گذر|סיסמה|κωδικ|hesl|jelsz|salasana|adgangs|secret|mdp"
    f"|key|schlüssel|log|sign|credential|://|{_UNSPACED}"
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
        rf"(?:\\?[\"']|\*\*)?(?: ?(?:{_IS}))?[ \xa0\u202f]?(?P<strong>[:：=])"
        r"(?:\*\*)?[ \t]*(?:\r?\n[ \t]*)?",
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

#: What mixes letters with digits or signs is a password whichever few words lead to it, in
#: whichever language. So is a long number that ends its clause.
_SIGN = r"[\da-zà-ÿ!@#$%^&*+_-]"
_MIXED = (
    rf"(?<!{_SIGN})(?={_SIGN}*[a-z])(?={_SIGN}*(?:\d|\w[#$%^&*+]|\w!\w))"
    rf"(?P<value>{_SIGN}{{6,64}}+)(?![./:]\w)"
)
_NUMBER = r"(?<!\w)(?P<value>\d{5,16}|(?!19|20)\d{4})(?=\s*(?:$|[,;!)，。]|\.(?!\d)))"
#: But these lead to whose password it is, or to where it is used.
_NOT_OWNER = r"(?<! (?:of|in|on|at|my) )(?<! (?:for|the) )(?<! user )(?<! called )"
_LEAD = rf"(?:[^\W\d]|[\u0900-\u0e7f\t \xa0,('’>→#—-]|[:：](?=\s)){{0,36}}?{_NOT_OWNER}"
_NEAR_AFTER = [re.compile(_LEAD + each, re.IGNORECASE) for each in (_MIXED, _NUMBER)]
_NEAR_BEFORE = re.compile(rf"{_NOT_OWNER}{_MIXED}(?: |[\u2e80-\ud7ff]{{1,4}})$", re.IGNORECASE)
#: Ways to give one without the word.
_UNNAMED = [
    re.compile(each, re.IGNORECASE)
    for each in (
        rf"\b(?:pass ?(?:is |[:=] ?)|security key:? (?:is )?){_MIXED}",
        rf"\b(?:(?:log|sign)[ -]?(?:in|on)|credentials)\b[a-z :]{{0,30}}?"
        rf"[\w.@+-]{{1,64}}(?: ?/ ?|:){_MIXED}",
        rf"\bunlock\b[a-z ]{{0,30}}? (?:with|using|code) {_NUMBER}",
        r"://[\w.%+-]+:(?P<value>[^\s/@:]{4,80})@",
    )
]


def names_password(*names: str) -> bool:
    """Whether a field's hint, or its name in the app's code, says that it takes one."""
    return any(_NAME.search(name) and not _NOT_ITS_FIELD.search(name) for name in names)


def may_be_the_password(typed: str, said: str) -> bool:
    """Whether it looks like one, and whoever types it has just spoken of one."""
    return bool(re.fullmatch(rf"{_MIXED}|\d{{4,16}}", typed, re.IGNORECASE) and _NAME.search(said))


def passwords_in(text: str) -> Iterator[str]:
    """What the text calls a password, a PIN or a passcode."""
    for line_start, line in _lines_with_stems(text):
        for pattern in _UNNAMED:
            yield from (each["value"] for each in pattern.finditer(line))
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
            value = ""
            for link in filter(None, links):
                if found := _password(link, name, before):
                    yield (value := found)
                    # "From one to another" names two.
                    if not link.groupdict().get("changed"):
                        break
            if not value:
                yield from _by_its_looks(name)


def _by_its_looks(name: re.Match[str]) -> Iterator[str]:
    line, (start, end) = name.string, name.span()
    mixed, number = (each.match(line, end, end + _NEARBY) for each in _NEAR_AFTER)
    earlier = _NEAR_BEFORE.search(line, max(0, start - _NEARBY), start)
    found = number if name["pin"] else mixed or number or earlier
    if found and not (_NAME.search(found["value"]) or _ORDINARY.fullmatch(found["value"])):
        yield found["value"].rstrip("!")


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
