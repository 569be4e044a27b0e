"""One page that steps through a run, with nothing to fetch."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mobile_explorer_core._analysis.causes.kinds import cause_heading
from mobile_explorer_sessions._export.report_data import ReportData
from mobile_explorer_sessions._export.run import Progress, Run, jpeg

_ASSETS = Path(__file__).with_name("report")


def render(run: Run, progress: Progress) -> Iterator[str]:
    report = ReportData(run)
    data = report.build()
    script = (_ASSETS / "report.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates.get_template("report.html").generate(
        run=run,
        started=run.state.started,
        summary=run.summary,
        cause_heading=cause_heading,
        data=data,
        pictures=_pictures(run, report, progress),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _pictures(run: Run, report: ReportData, progress: Progress) -> Iterator[str]:
    for done, (sha, side) in enumerate(report.longest_sides.items()):
        progress(done / len(report.longest_sides))
        yield base64.b64encode(jpeg(run.image(sha, (side, side)))).decode()
