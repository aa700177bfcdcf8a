"""Draws each method's shares, and beside them its cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ..plots import drawing
from .summaries import interval

_COLOURS = ("#9ecae1", "#2171b5", "#d94801")
_BAR = 0.27  # of a row's height


@dataclass(frozen=True)
class Panel:
    """Each of the three `series` has every method's marks. The last one is the bad news."""

    title: str
    methods: Sequence[str]
    series: Mapping[str, Sequence[Sequence[bool]]]
    cost: str
    costs: Sequence[float]


def plot(panels: Sequence[Panel], path: Path) -> None:
    heights = [len(panel.methods) + 2 for panel in panels]
    with drawing(path, (10, 0.45 * sum(heights) + 1)) as figure:
        layout = {"width_ratios": [3, 1], "height_ratios": heights}
        rows = figure.subplots(len(panels), 2, sharey="row", squeeze=False, gridspec_kw=layout)
        legend: dict[str, Any] = {}
        for (shares, costs), panel in zip(rows, panels, strict=True):
            legend |= _draw_shares(shares, panel)
            bars = costs.barh(range(len(panel.costs)), panel.costs, 0.6, color="#969696")
            costs.bar_label(bars, fmt=" %.3g")
            costs.set(xlabel=panel.cost, xlim=(0, 1.4 * max(*panel.costs, 1)))
        figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=3)


def _draw_shares(axes: Any, panel: Panel) -> dict[str, Any]:
    """Returns a bar of each series, for the legend."""
    legend = {}
    for index, (label, methods) in enumerate(panel.series.items()):
        for row, marks in enumerate(methods):
            if marks:
                at = row + (index - 1) * _BAR
                legend[label] = axes.barh(at, 100 * fmean(marks), _BAR, color=_COLOURS[index])
                ends = [100 * end for end in interval(sum(marks), len(marks))]
                axes.plot(ends, [at, at], color="black", linewidth=1)
    axes.set_yticks(range(len(panel.methods)), panel.methods)
    axes.set(title=panel.title, xlim=(0, 100), xlabel="%, with 95% intervals")
    axes.invert_yaxis()
    return legend
