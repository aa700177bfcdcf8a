"""Results as Markdown tables, and as a plot."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

from olddog_implants.support.text_tables import markdown_table

from ..plots import drawing
from .methods import METHODS
from .run import Result
from .scoring import interval

_HEADINGS = (
    "method",
    "n",
    "right queries",
    "right answers",
    "prompt tokens",
    "reply tokens",
    "written",
    "seconds",
    "CPU seconds",
)

ByMethod = dict[str, list[Result]]


def tables(results: Iterable[Result]) -> str:
    parts = []
    for title, methods in _grouped(results).items():
        kinds = list(dict.fromkeys(each.kind for some in methods.values() for each in some))
        overall = [[label, *_summary(some)] for label, some in methods.items()]
        by_kind = [[label, *_by_kind(some, kinds)] for label, some in methods.items()]
        parts += [
            title,
            markdown_table(_HEADINGS, overall),
            markdown_table(["right answers", *kinds], by_kind),
        ]
    return "\n\n".join(parts)


def plot(results: Iterable[Result], path: Path) -> None:
    groups = _grouped(results)
    heights = [len(methods) + 1 for methods in groups.values()]
    with drawing(path, (9, 0.4 * sum(heights) + 1)) as figure:
        layout = {"width_ratios": [3, 1], "height_ratios": heights}
        rows = figure.subplots(len(groups), 2, sharey="row", squeeze=False, gridspec_kw=layout)
        for (shares, tokens), (title, methods) in zip(rows, groups.items(), strict=True):
            _draw(shares, tokens, title, methods)
        figure.legend(*rows[0][0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def _draw(shares: Any, tokens: Any, title: str, methods: ByMethod) -> None:
    series = (
        ("right_query", "right queries", -0.2, "#9ecae1"),
        ("right_answer", "right answers", 0.2, "#2171b5"),
    )
    for mark, label, offset, colour in series:
        for row, some in enumerate(methods.values()):
            marks = [getattr(each, mark) for each in some]
            if None not in marks:
                low, high = (100 * end for end in interval(sum(marks), len(marks)))
                bars = shares.barh(row + offset, 100 * fmean(marks), 0.38, color=colour)
                shares.plot([low, high], [row + offset] * 2, color="black", linewidth=1)
                if label not in shares.get_legend_handles_labels()[1]:
                    bars.set_label(label)
    labels = [f"{label} (n = {len(some)})" for label, some in methods.items()]
    shares.set_yticks(range(len(labels)), labels)
    shares.set(title=title, xlim=(0, 100), xlabel="%, with 95% intervals")
    shares.invert_yaxis()
    means = [fmean(each.tokens for each in some) for some in methods.values()]
    tokens.bar_label(tokens.barh(range(len(means)), means, 0.6, color="#969696"), fmt=" %.0f")
    tokens.set(xlabel="tokens in a reply", xlim=(0, 1.3 * max(*means, 1)))


def _grouped(results: Iterable[Result]) -> dict[str, ByMethod]:
    """Two implants of one name, or two versions of one, are never added together."""
    groups: dict[tuple[str, str, str], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.implant, result.model, result.contents].append(result)
    titled = {}
    for (implant, model, contents), group in groups.items():
        title = f"{implant}, {model}"
        methods = {label: [r for r in group if r.method == name] for name, label in METHODS.items()}
        title += f" (contents {contents})" if title in titled else ""
        titled[title] = {label: some for label, some in methods.items() if some}
    return titled


def _summary(results: list[Result]) -> list[str]:
    queries = [each.right_query for each in results if each.right_query is not None]
    return [
        str(len(results)),
        _share(queries) if queries else "",
        _share([each.right_answer for each in results]),
        f"{fmean(each.prompt_tokens for each in results):,.0f}",
        f"{fmean(each.tokens for each in results):.1f}",
        f"{fmean(each.written for each in results):.1f}",
        # The first question also pays for reading the prompt.
        f"{median(each.seconds for each in results):.2f}",
        f"{median(each.processor_seconds for each in results):.2f}",
    ]


def _by_kind(results: list[Result], kinds: list[str]) -> Iterator[str]:
    for kind in kinds:
        marks = [each.right_answer for each in results if each.kind == kind]
        yield f"{sum(marks)} of {len(marks)}"


def _share(marks: list[bool]) -> str:
    low, high = interval(sum(marks), len(marks))
    return f"{fmean(marks):.0%} ({100 * low:.0f}–{100 * high:.0f})"
