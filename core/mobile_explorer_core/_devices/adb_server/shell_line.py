"""A line for the phone's shell, split into its commands.

`shlex` will not do: it cannot tell a quoted `;` from a real one, and typed text holds both.
"""

import re
from dataclasses import dataclass

#: Stands for an unquoted `$?` in a word. No line can hold it, as adb ends a line there.
LAST_STATUS = "\0"
_DEEPEST_SHELL = 3

_TOKEN = re.compile(
    r"""(?P<space>[ \t]+|\\\n)
      | (?P<redirect>[12&]?>(?:&[12]|>)?|<(?![<>&]))
      | (?P<joint>&&|\|\||[;|&\n])
      | '(?P<single>[^']*)'
      | "(?P<double>(?:[^"\\]|\\.)*+)"
      | \\(?P<escaped>.)
      | (?P<status>\$\?)
      | (?P<plain>[^ \t\n;|&<>()'"\\`$]+|\$(?![\w({'"@*\#!$-]))""",
    re.VERBOSE | re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(r"""\\(["\\$`\n])|(\$\?)|`|\$[\w({@*#!$-]""")


class ShellSyntaxError(Exception):
    """The line is malformed, or uses more of the shell than agents do, such as `$(…)`."""


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[str, ...]
    joint: str = ";"
    """What ties it to the command before: `;`, `&&`, `||` or `|`."""
    redirects: tuple[tuple[str, str], ...] = ()
    """Pairs such as `(">", "/sdcard/a.png")` and `("2>&1", "")`."""
    background: bool = False


def split_line(line: str, depth: int = 0) -> list[Command]:
    """Some clients wrap their commands in `sh -c`, which is taken off."""
    commands: list[Command] = []
    words: list[str] = []
    redirects: list[tuple[str, str]] = []
    joint, redirect = ";", ""
    for kind, text in [*_tokens(line.partition("\0")[0]), ("joint", "\n")]:
        if redirect and kind != "word":
            raise ShellSyntaxError(f"'{redirect}' names no file")
        if redirect:
            redirects.append((redirect, text))
            redirect = ""
        elif kind == "word":
            words.append(text)
        elif kind == "redirect" and text[-1].isdigit():
            redirects.append((text, ""))
        elif kind == "redirect":
            redirect = text
        elif words:
            commands.append(Command(tuple(words), joint, tuple(redirects), text == "&"))
            words, redirects, joint = [], [], ";" if text in "\n&" else text
        elif text != "\n" or joint != ";" or redirects:
            raise ShellSyntaxError("a command is missing")
    if depth == _DEEPEST_SHELL:
        return commands
    unwrapped = []
    for command, after in zip(
        commands, [*(each.joint for each in commands[1:]), ";"], strict=False
    ):
        match command:
            case Command(("sh" | "/system/bin/sh", "-c", inner), ";", (), False) if after == ";":
                unwrapped += split_line(inner, depth + 1)
            case _:
                unwrapped.append(command)
    return unwrapped


def _tokens(line: str) -> list[tuple[str, str]]:
    tokens: list[tuple[str, str]] = []
    parts: list[str] = []
    line, at = line + "\n", 0
    while at < len(line):
        if not parts and line[at] == "#":
            at = line.index("\n", at)
        if not (token := _TOKEN.match(line, at)):
            raise ShellSyntaxError(f"unexpected {line[at]}")
        kind, at = str(token.lastgroup), token.end()
        text = token[kind]
        if kind == "redirect" and parts and text[0].isdigit():
            # As in `'a'2>file`, where the digit ends the word.
            parts.append(text[0])
            text = text[1:]
        if kind in ("space", "joint", "redirect"):
            tokens += [("word", "".join(parts))] if parts else []
            tokens += [] if kind == "space" else [(kind, text)]
            parts = []
        elif kind == "double":
            parts.append(_IN_DOUBLE_QUOTES.sub(_unescape, text))
        else:
            parts.append(LAST_STATUS if kind == "status" else text)
    return tokens


def _unescape(found: re.Match[str]) -> str:
    if found[1]:
        return found[1].strip("\n")
    if found[2]:
        return LAST_STATUS
    raise ShellSyntaxError(f"unexpected {found[0][0]}")
