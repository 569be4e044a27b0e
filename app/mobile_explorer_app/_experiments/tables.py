"""An experiment's figures as rows of text, for the terminal, the page and the window alike."""

from dataclasses import dataclass
from typing import Any

Figures = dict[str, Any]

SIMULATED = "Simulated: from a phone that is not real, or from the navigator, which is not a VLM."
MEASURES = {"success_rate": "Success", "seconds": "Time (s)", "side_effects": "Side effects"}


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, title: str, rows: list[dict[str, str]]) -> "Table":
        """From rows that map each heading to its cell."""
        return cls(title, list(rows[0]) if rows else [], [list(row.values()) for row in rows])


def shown(value: float | None, style: str = ".1f", interval: Any = None) -> str:
    if value is None:
        return "–"
    bounds = f" ({interval[0]:{style}} to {interval[1]:{style}})" if interval else ""
    return f"{value:{style}}{bounds}"


def tables(report: Figures) -> list[Table]:
    agents: dict[str, Figures] = report["agents"]
    made = [
        _overview(agents),
        _paired(report),
        _exploring(agents),
        _categories(agents),
        _costs(agents),
    ]
    return [table for table in made if table.rows]


def _overview(agents: dict[str, Figures]) -> Table:
    scored = any(row["score"] is not None for row in agents.values())
    rows = [
        {
            "Agent": name,
            "Episodes": str(row["episodes"])
            + (f", {n} crashed" if (n := row["crashes"]) else "")
            + (f", and {n} done beforehand" if (n := row["not_counted"]) else ""),
            "Success": shown(row["success_rate"], ".0%", row["intervals"]["success_rate"]),
            **({"Score": shown(row["score"], ".1%")} if scored else {}),
            "Steps": shown(row["steps"]),
            "Model calls": shown(row["model_calls"], ".1f", row["intervals"]["model_calls"]),
            "Time (s)": shown(row["seconds"], ".0f", row["intervals"]["seconds"]),
            "Side effects": shown(row["side_effects"], "d"),
            "False restores": shown(row["false_restores"], "d"),
        }
        for name, row in agents.items()
    ]
    return Table.of("Means per episode, with 95% intervals", rows)


def _paired(report: Figures) -> Table:
    def difference(figures: Figures, style: str) -> str:
        return shown(figures["difference"], style, figures["interval"])

    rows = [
        {
            "Agent": name,
            "Success": difference(row["success"], "+.1%"),
            "Model calls": difference(row["model_calls"], "+.2f"),
            "Time (s)": difference(row["seconds"], "+.0f"),
            "Time ratio": shown(row["time_ratio"], ".2f"),
            "Where both succeed": shown(row["time_ratio_both_solved"], ".2f"),
        }
        for name, row in report["paired"].items()
    ]
    return Table.of(f"Paired differences from {report['baseline']}", rows)


def _exploring(agents: dict[str, Figures]) -> Table:
    def shares(page: Figures) -> str:
        ends = (shown(page[end], ".0%") for end in ("level1", "level2", "failed"))
        return " / ".join(ends) if page["count"] else "–"

    rows = [
        {
            "Agent": name,
            "Probes": shown(row["probes"]),
            **{kind.capitalize(): shares(page) for kind, page in row["rollbacks"].items()},
            "Waiting for rollback": shown(row["rollback_wait_share"], ".1%"),
            "Hints followed": shown(row["hint_follow_rate"], ".0%"),
        }
        for name, row in agents.items()
        if row["probes"] or row["hint_follow_rate"] is not None
    ]
    return Table.of("Rollbacks by page (Level 1 / Level 2 / failed), and hints", rows)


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
    rows = [
        {
            "Agent": name,
            "A step (s)": shown(row["step_seconds"]),
            "Crawl beforehand (s)": shown(row["crawl_seconds"], ".0f"),
            "CPU (s)": shown(row["cpu_seconds"]),
            "Memory (MB)": shown(row["peak_megabytes"], ".0f"),
            "Energy (J)": shown(row["joules"], ".0f"),
        }
        for name, row in agents.items()
    ]
    return Table.of("Costs per episode", rows)
