"""An experiment's figures as rows of text, for the terminal, the page and the window alike."""

from dataclasses import dataclass
from typing import Any

Figures = dict[str, Any]

SIMULATED = "Simulated: from the virtual phone, a recording or the navigator, which is not a VLM."
MEASURES = {"success_rate": "Success", "seconds": "Time (s)", "side_effects": "Side effects"}


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def shown(value: float | None, style: str = ".1f", interval: Any = None) -> str:
    if value is None:
        return "–"
    bounds = f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    return f"{value:{style}}{bounds}"


def tables(report: Figures) -> list[Table]:
    agents: dict[str, Figures] = report["agents"]
    made = [
        _overview(agents),
        paired_table(report),
        _exploring(agents),
        _categories(agents),
        _costs(agents),
    ]
    return [table for table in made if table.rows]


def _overview(agents: dict[str, Figures]) -> Table:
    return Table(
        "Means per episode, with 95% intervals",
        [
            "Agent",
            "Episodes",
            "Success",
            "Steps",
            "Model calls",
            "Time (s)",
            "Side effects",
            "False restores",
        ],
        [
            [
                name,
                str(row["episodes"]) + (f", {row['crashes']} crashed" if row["crashes"] else ""),
                shown(row["success_rate"], ".0%", row["intervals"]["success_rate"]),
                shown(row["steps"]),
                shown(row["model_calls"], ".1f", row["intervals"]["model_calls"]),
                shown(row["seconds"], ".0f", row["intervals"]["seconds"]),
                str(row["side_effects"]),
                str(row["false_restores"]),
            ]
            for name, row in agents.items()
        ],
    )


def paired_table(report: Figures) -> Table:
    styles = {"success": "+.1%", "model_calls": "+.2f", "seconds": "+.0f"}
    return Table(
        f"Paired differences from {report['baseline']}",
        ["Agent", "Success", "Model calls", "Time (s)", "Time ratio", "Where both succeed"],
        [
            [
                name,
                *(
                    shown(row[key]["difference"], style, row[key]["interval"])
                    for key, style in styles.items()
                ),
                shown(row["time_ratio"], ".2f"),
                shown(row["time_ratio_both_solved"], ".2f"),
            ]
            for name, row in report["paired"].items()
        ],
    )


def _exploring(agents: dict[str, Figures]) -> Table:
    def shares(page: Figures) -> str:
        ends = (shown(page[end], ".0%") for end in ("level1", "level2", "failed"))
        return " / ".join(ends) if page["count"] else "–"

    return Table(
        "Rollbacks by page (Level 1 / Level 2 / failed), and hints",
        [
            "Agent",
            "Probes",
            "Simple",
            "Medium",
            "Complicated",
            "Waiting for rollback",
            "Hints followed",
        ],
        [
            [
                name,
                shown(row["probes"]),
                *(shares(page) for page in row["rollbacks"].values()),
                shown(row["rollback_wait_share"], ".1%"),
                shown(row["hint_follow_rate"], ".0%"),
            ]
            for name, row in agents.items()
            if row["probes"] or row["hint_follow_rate"] is not None
        ],
    )


def _categories(agents: dict[str, Figures]) -> Table:
    names = sorted({name for row in agents.values() for name in row["categories"]})

    def cell(brief: Figures | None) -> str:
        return (
            f"{shown(brief['success_rate'], '.0%')}, {shown(brief['seconds'], '.0f')} s"
            if brief
            else "–"
        )

    return Table(
        "Success and time by category",
        ["Agent", *names],
        [
            [agent, *(cell(row["categories"].get(name)) for name in names)]
            for agent, row in agents.items()
        ],
    )


def _costs(agents: dict[str, Figures]) -> Table:
    keys = {
        "step_seconds": ".1f",
        "crawl_seconds": ".0f",
        "cpu_seconds": ".1f",
        "peak_megabytes": ".0f",
        "joules": ".0f",
    }
    return Table(
        "Costs per episode",
        ["Agent", "A step (s)", "Crawl beforehand (s)", "CPU (s)", "Memory (MB)", "Energy (J)"],
        [
            [name, *(shown(row[key], style) for key, style in keys.items())]
            for name, row in agents.items()
        ],
    )
