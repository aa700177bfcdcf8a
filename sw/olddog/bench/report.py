"""A run's rows as a table, as JSON and as a plot."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from olddog_implants.support.text_tables import markdown_table

from ..plots import drawing
from .machine import Machine
from .row import Row

_VERDICTS = {True: "met", False: "missed", None: ""}
_COLOURS = {True: "#2171b5", False: "#d94801", None: "#969696"}


@dataclass
class Report:
    machine: Machine
    groups: dict[str, list[Row]] = field(default_factory=dict)
    # Why a group did not finish.
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.groups.values() for row in rows]

    def table(self) -> str:
        headings = ("what", "olddog", "peer", "times better", "target", "")
        return markdown_table(headings, map(_cells, self.rows))

    def json(self) -> str:
        rows = [
            {"group": name, **asdict(row)} for name, some in self.groups.items() for row in some
        ]
        content = {"machine": asdict(self.machine), "rows": rows, "failures": self.failures}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    def plot(self, path: Path) -> None:
        """A bar for each row that has a ratio, and every row's figures beside it."""
        rows = self.rows
        places, ratios = range(len(rows)), [row.ratio or 1 for row in rows]
        with drawing(path, (13, 0.42 * len(rows) + 1.2)) as figure:
            axes = figure.subplots()
            colours = [_COLOURS[row.met] for row in rows]
            bars = axes.barh(places, [ratio - 1 for ratio in ratios], 0.6, left=1, color=colours)
            axes.bar_label(bars, [_times(row) for row in rows], padding=3)
            axes.axvline(1, color="black", linewidth=1)
            axes.set(xscale="log", xlim=(min(1, *ratios) / 3, max(10, *ratios) * 5))
            axes.set(xlabel="times better than the peer", ylim=(len(rows) - 0.5, -0.5))
            axes.xaxis.set_major_formatter(lambda tick, _: number(tick))
            axes.xaxis.set_minor_formatter("")
            axes.set_yticks(places, [row.what for row in rows])
            figures = axes.secondary_yaxis("right")
            figures.set_yticks(places, [_caption(row) for row in rows], fontsize="small")
            for label, row in zip(figures.get_yticklabels(), rows, strict=True):
                label.set_color(_COLOURS[False] if row.met is False else "black")
            figure.suptitle(str(self.machine))


def number(value: float) -> str:
    """Counts exactly, and anything else to three figures."""
    if value >= 1e6:
        return f"{number(value / 1e6)} M"
    if float(value).is_integer():
        return f"{value:,.0f}"
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def amount(row: Row) -> str:
    return f"{number(row.value)}{'' if row.unit == '%' else ' '}{row.unit}"


def _peer(row: Row) -> str:
    return row.peer if row.peer_value is None else f"{row.peer}: {number(row.peer_value)}"


def _times(row: Row) -> str:
    return "" if row.ratio is None else number(row.ratio)


def _cells(row: Row) -> tuple[str, ...]:
    return row.what, amount(row), _peer(row), _times(row), row.target, _VERDICTS[row.met]


def _caption(row: Row) -> str:
    measured = "; ".join(filter(None, (amount(row), _peer(row))))
    return f"{measured}\ntarget {_VERDICTS[row.met]}: {row.target}" if row.target else measured
