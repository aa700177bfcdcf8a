"""The results of question sets as Markdown tables, and as the panels of a plot."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from olddog_implants.support.text_tables import markdown_table

from ..chart import Panel
from ..summaries import grouped, share
from .question import FITTING
from .run import SetResult

_AFTER = "right after at most one follow-up"
_OVERALL = ("method", "n", "answerable", "right", "held", "wrong", "resolved", _AFTER)
_OTHERS = (
    *("method", *(f"fits {expect}" for expect in FITTING), "wrong after the follow-up"),
    *("CPU seconds, median", "95th percentile"),
)
_BY_KIND = ("kind", "method", "n", "right", "held", "wrong", "resolved", _AFTER, "fits")

Results = Sequence[SetResult]


def tables(results: Results) -> str:
    parts = []
    for title, methods in _grouped(results).items():
        kinds = dict.fromkeys(each.kind for some in methods.values() for each in some)
        by_kind = (
            [kind, label, *_counts(own)]
            for kind in kinds
            for label, some in methods.items()
            if (own := [each for each in some if each.kind == kind])
        )
        parts += [
            title,
            markdown_table(_OVERALL, ([label, *_overall(some)] for label, some in methods.items())),
            markdown_table(_OTHERS, ([label, *_others(some)] for label, some in methods.items())),
            markdown_table(_BY_KIND, by_kind),
        ]
    return "\n\n".join(parts)


def panels(results: Results) -> Iterator[Panel]:
    for title, methods in _grouped(results).items():
        marks = [_marks(some) for some in methods.values()]
        yield Panel(
            title,
            [f"{label} (n = {len(some)})" for label, some in methods.items()],
            {name: [each[name] for each in marks] for name in ("right", _AFTER, "wrong")},
            "median CPU seconds",
            [median(_seconds(some) or [0]) for some in methods.values()],
        )


def _grouped(results: Results) -> dict[str, dict[str, list[SetResult]]]:
    """Several sets are also added up, unless two of them are versions of one."""
    sets = {(each.subject, each.contents) for each in results}
    if 1 < len(sets) == len({subject for subject, _ in sets}):
        subject = f"all {len(sets)} sets"
        results = [*results, *(replace(each, subject=subject, contents="") for each in results)]
    return grouped(results)


def _marks(results: Results) -> dict[str, list[bool]]:
    answerable = [each for each in results if each.expect == "answer"]
    held = [each for each in answerable if each.verdict == "held"]
    return {
        "right": [each.verdict == "right" for each in answerable],
        "held": [each.verdict == "held" for each in answerable],
        "wrong": [each.verdict == "wrong" for each in results],
        "resolved": [each.second_verdict == "right" for each in held],
        _AFTER: ["right" in (each.verdict, each.second_verdict) for each in answerable],
    }


def _overall(results: Results) -> list[str]:
    marks = _marks(results)
    # The targets for wrong replies are a few in a hundred.
    shares = [share(some, places=int(name == "wrong")) for name, some in marks.items()]
    return [str(len(results)), str(len(marks["right"])), *shares]


def _others(results: Results) -> list[str]:
    fits = [[r.verdict == "fitted" for r in results if r.expect == expect] for expect in FITTING]
    seconds = _seconds(results)
    times = (median(seconds), seconds[math.ceil(0.95 * len(seconds)) - 1]) if seconds else ()
    return [
        *(f"{_count(marks)}, {share(marks)}" if marks else "" for marks in fits),
        _count([each.second_verdict == "wrong" for each in results if each.second_verdict]),
        *([f"{each:.2f}" for each in times] or ["", ""]),
    ]


def _counts(results: Results) -> list[str]:
    fits = [each.verdict == "fitted" for each in results if each.expect != "answer"]
    return [str(len(results)), *map(_count, _marks(results).values()), _count(fits)]


def _count(marks: Sequence[bool]) -> str:
    return f"{sum(marks)} of {len(marks)}" if marks else ""


def _seconds(results: Results) -> list[float]:
    return sorted(each.processor_seconds for each in results if not each.is_first)
