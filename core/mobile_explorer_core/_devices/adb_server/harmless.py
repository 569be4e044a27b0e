"""The commands that are known to destroy nothing, spend nothing and contact nobody.

Whatever is not listed here, or has an option that is not, counts as able to do anything.
"""

import re
from collections.abc import Sequence

#: These change nothing, whatever follows.
_READS = {
    *("[", ":", "base64", "basename", "cat", "cd", "cmp", "cut", "df", "diff", "dirname", "du"),
    *("echo", "egrep", "exit", "false", "fgrep", "file", "free", "getenforce", "getevent"),
    *("getprop", "grep", "head", "id", "ls", "lsof", "md5sum", "netstat", "nproc", "od", "pgrep"),
    *("pidof", "printenv", "printf", "ps", "pwd", "readlink", "realpath", "seq", "sha1sum"),
    *("sha256sum", "sleep", "stat", "strings", "tail", "test", "top", "tr", "true", "type"),
    *("uname", "uptime", "usleep", "wc", "which", "whoami"),
}
#: And these only in the form given. A tab stands between two words.
_WORD, _REST = r"\t[^\t]*", r"(\t.*)?"
_READING_FORMS = (
    rf"pm\t(list|path|dump|has-feature|resolve-activity|query-\w+|get-[\w-]+){_REST}",
    rf"am\t(get-[\w-]+|stack\tlist){_REST}",
    rf"cmd\t\w+\t((get|list|is)(-[\w-]+)?|status|help){_REST}",
    rf"(settings|device_config)(\t--user{_WORD})?\t(get|list){_REST}",
    rf"content\t(query|read|gettype){_REST}",
    rf"(ime\tlist|appops\tget|service\t(list|check)|command\t-v){_REST}",
    r"wm\t(size|density)(\t-d\t\d+)?",
    r"date(\t(\+[^\t]*|-[uRI]\w*))*",
    rf"dumpsys(\t-t\t\d+)?({_WORD})?",
    # Some services take orders this way, as in `dumpsys battery unplug`.
    r"dumpsys(\t-t\t\d+)?\t(window|package|display|input|input_method|meminfo|cpuinfo|gfxinfo"
    rf"|SurfaceFlinger|notification|accessibility|activity(?!.*\t(service|provider)\t)){_REST}",
    r"logcat(\t(-[dgBD]|-[bvtTsem]|--(pid|format|buffer|dump)[^\t]*|[^-\t][^\t]*))*",
    r"sort(\t(-[bdfhnruV]+|-[kt][^\t]*|[^-\t][^\t]*))*",
    r"uniq(\t-[cdiu]+)*",
    r"find(?!.*\t-(delete|exec|ok|fprint|fls|[^\t]*[*?\[{])).*",
    r"sed(\t-[nEre]+)*\t((/[^/\t]*/|\d+(,\d+)?)[pdq]|s/[^/\t]*/[^/\t]*/[gp]*)(\t/[^\t]*)?",
    r"awk(\t-F\t?[^\t]+)?\t(/[^/\t]*/ *)?(\{ *print[ $\w,]*\})?",
    r"unzip\t-[pl](\t[^-\t][^\t]*)+",
    r"run-as\t[\w.]+\t(true|pwd)",
    r"env|hostname|mount|ifconfig(\t\w+)?",
    r"ip(\t-f\tinet6?|\t-[46o])*\t(a|addr|address|route|link)(\tshow(\t\w+)*)?",
)
#: What agents switch so as to type, or to see the screen as they expect it.
_AGENTS_SETTINGS = (
    "default_input_method|show_ime_with_hard_keyboard|accelerometer_rotation|user_rotation"
    "|(window|transition)_animation_scale|animator_duration_scale|stay_on_while_plugged_in"
    "|screen_off_timeout|show_touches|pointer_location"
)
#: The programs that agents leave running on the phone, as they name them.
_AGENTS_HELPERS = (
    r"screenrecord|uiautomator|yadb|\[D\]eviceServer|\[U\]iDumpServer"
    r"|com\.(wetest|mobilenext)\.[\w.\[\]]+"
)
AGENTS_KEYBOARDS = re.compile(
    r"(com\.(android\.adbkeyboard|github\.uiautomator|(mobile|droid)run\.portal)|io\.appium\.\w+)"
)
_CHORE_FORMS = (
    rf"ime\t(set|enable){_REST}",
    rf"ime\tdisable\t{AGENTS_KEYBOARDS.pattern}/[\w.$]+",
    rf"settings\tput\t\w+\t({_AGENTS_SETTINGS}){_WORD}",
    r"content\tinsert\t--uri\tcontent://settings/system"
    rf"\t--bind\tname:s:({_AGENTS_SETTINGS})\t--bind\tvalue:i:\d+",
    r"svc\tpower\tstayon\t\w+",
    rf"mkdir{_REST}",
    r"appops\tset\tcom\.android\.shell\t[\w:]+\tdefault",
    rf"(pkill|killall)(\t-(f|\d+|[A-Z]+))*\t({_AGENTS_HELPERS})",
)
#: These change what is on the screen, as Home does.
_NAVIGATING_FORMS = (
    r"am\t(force-stop|kill)(\t--user\t\w+)?\t[\w.]+",
    r"cmd\tstatusbar\t(expand-notifications|expand-settings|collapse)",
)
_READING, _CHORE, _NAVIGATING = (
    re.compile("|".join(f"(?:{form})" for form in forms), re.DOTALL)
    for forms in (_READING_FORMS, _CHORE_FORMS, _NAVIGATING_FORMS)
)
_PLAIN_OPTIONS = re.compile(r"-[fprRv]+|--")


def is_read(words: Sequence[str]) -> bool:
    return not words or words[0] in _READS or _fits(_READING, words)


def is_chore(words: Sequence[str]) -> bool:
    """With these an agent sets itself up or tidies up, leaving the apps alone."""
    return _fits(_CHORE, words)


def navigates(words: Sequence[str]) -> bool:
    return _fits(_NAVIGATING, words)


def files_changed(words: Sequence[str]) -> tuple[Sequence[str], Sequence[str]] | None:
    """Those that a tool for files writes, and those that it removes. None for another command."""
    operands = [word for word in words[1:] if not _PLAIN_OPTIONS.fullmatch(word)]
    if any(word.startswith("-") for word in operands):
        return None
    match [*words[:1], *operands]:
        case ["rm" | "rmdir" | "unlink", *paths]:
            return (), paths
        case ["mv", source, target]:
            return (target,), (source,)
        case ["cp", _, target]:
            return (target,), ()
        case ["touch" | "tee", *paths] | ["chmod", _, *paths]:
            return paths, ()
    return None


def _fits(forms: re.Pattern[str], words: Sequence[str]) -> bool:
    return bool(forms.fullmatch("\t".join(word.replace("\t", " ") for word in words)))
