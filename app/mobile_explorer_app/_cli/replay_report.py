"""The results of replays: for the terminal, as JSON, and as JUnit XML."""

import shlex
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from rich.table import Table
from rich.text import Text

from mobile_explorer_app._cli.output import console, one_line, print_json
from mobile_explorer_app._common.replays import Replayed
from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import file_error, write_whole
from mobile_explorer_core._screens.tree import NOT_XML

_OUTPUT_LINES_SHOWN = 12
_DIFF_STYLES = {"- ": "red", "+ ": "green"}


def check_junit(path: Path) -> None:
    """Before the replays, which may take long. Makes its folder."""
    try:
        if path.is_dir() or path.suffix.lower() == ".mxs":
            raise UsageError(f"--junit takes the name of an XML file to write, not {path}.")
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("write", path, error) from error


def report(results: list[Replayed], as_json: bool, junit: Path | None) -> None:
    pictures = _save_pictures(results, junit.parent if junit else None)
    if as_json:
        print_json({"runs": [_as_json(*each) for each in zip(results, pictures, strict=True)]})
    else:
        for result, picture in zip(results, pictures, strict=True):
            if len(results) == 1 or not result.judgement.passes:
                _explain(result, picture)
        if len(results) > 1:
            _print_table(results)
    if junit:
        write_whole(junit, _as_junit(results, pictures))


def _save_pictures(results: list[Replayed], folder: Path | None) -> list[Path | None]:
    """Beside the JUnit file, where a CI job keeps them."""
    if not any(each.picture for each in results):
        return [None] * len(results)
    folder = folder or Path(tempfile.mkdtemp(prefix="mobile-explorer-replay-"))
    paths: list[Path | None] = []
    uses: Counter[str] = Counter()
    for result in results:
        name = f"{result.session.stem}-step-{result.judgement.step}"
        uses[name] += 1
        path = folder / f"{name}{f'-{uses[name]}' if uses[name] > 1 else ''}.png"
        if result.picture:
            write_whole(path, result.picture)
        paths.append(path if result.picture else None)
    return paths


def _as_json(result: Replayed, picture: Path | None) -> dict[str, object]:
    judgement = result.judgement
    return {
        "session": str(result.session),
        "result": judgement.result,
        "step": judgement.step,
        "difference": judgement.difference or None,
        "replay": result.replay and str(result.replay),
        "picture": picture and str(picture),
        "lacks": result.lacks,
        "seconds": round(result.seconds, 3),
    }


def _headline(result: Replayed) -> str:
    judgement = result.judgement
    word = "up to" if judgement.result == "same" else "at"
    return judgement.result + (f" {word} step {judgement.step}" if judgement.step else "")


def _details(result: Replayed, picture: Path | None) -> list[str]:
    lines = [*result.judgement.difference.splitlines(), *(f"Note: {x}" for x in result.lacks)]
    if picture:
        lines.append(f"Picture: {picture}")
    if result.replay and result.judgement.passes:
        lines.append(f"Replay: {result.replay}")
    elif result.replay:
        both = shlex.join(map(str, (result.session, result.replay)))
        lines.append(f"Compare: mobile-explorer diff {both}")
    return list(map(one_line, lines))


def _explain(result: Replayed, picture: Path | None) -> None:
    console.print(one_line(f"{result.session}: {_headline(result)}"), style=_style(result))
    for line in _details(result, picture):
        console.print(f"  {line}", style=_DIFF_STYLES.get(line[:2]))
    if result.judgement.result == "error":
        for line in result.output.splitlines()[-_OUTPUT_LINES_SHOWN:]:
            console.print(f"  | {one_line(line)}")


def _print_table(results: list[Replayed]) -> None:
    table = Table("Result", "Step", "Seconds", box=None, pad_edge=False)
    table.add_column("Session", overflow="fold")
    for each in results:
        result, step = Text(each.judgement.result, _style(each)), str(each.judgement.step or "")
        table.add_row(result, step, f"{each.seconds:.1f}", Text(one_line(each.session)))
    console.print(table, soft_wrap=False)
    counts = Counter(each.judgement.result for each in results)
    passed = sum(each.judgement.passes for each in results)
    kinds = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    console.print(f"{passed} of {len(results)} passed: {kinds}.")


def _style(result: Replayed) -> str:
    return "bold green" if result.judgement.passes else "bold red"


def _as_junit(results: list[Replayed], pictures: list[Path | None]) -> bytes:
    errors = sum(each.judgement.result == "error" for each in results)
    totals = {
        "tests": str(len(results)),
        "failures": str(sum(not each.judgement.passes for each in results) - errors),
        "errors": str(errors),
        "time": f"{sum(each.seconds for each in results):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "replay", **totals})
    for result, picture in zip(results, pictures, strict=True):
        name, seconds = _legal(str(result.session)), f"{result.seconds:.3f}"
        case = ElementTree.SubElement(
            suite, "testcase", classname="replay", name=name, time=seconds
        )
        kind = result.judgement.result
        if not result.judgement.passes:
            tag = "error" if kind == "error" else "failure"
            failure = ElementTree.SubElement(case, tag, type=kind, message=_headline(result))
            failure.text = _legal("\n".join(_details(result, picture)))
        # Jenkins and GitLab show a file that is named so.
        attached = f"\n[[ATTACHMENT|{picture}]]" if picture else ""
        if printed := result.output + attached:
            ElementTree.SubElement(case, "system-out").text = _legal(printed)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _legal(text: str) -> str:
    """Without the characters that XML forbids."""
    return NOT_XML.sub("", "\n".join(map(one_line, text.split("\n"))))
