"""What the reports share: results in groups, and shares with their intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import NormalDist, fmean
from typing import Protocol, TypeVar

from .methods.answering import METHODS, NO_MODEL

_Z = NormalDist().inv_cdf(0.975)


class _Measured(Protocol):
    @property
    def subject(self) -> str: ...
    @property
    def contents(self) -> str: ...
    @property
    def model(self) -> str: ...
    @property
    def method(self) -> str: ...


_Result = TypeVar("_Result", bound=_Measured)


def grouped(results: Iterable[_Result]) -> dict[str, dict[str, list[_Result]]]:
    """By title and method. Two subjects of one name, or two versions, are never added together.

    What needed no model stands beside each model's results.
    """
    subjects: dict[tuple[str, str], list[_Result]] = defaultdict(list)
    for result in results:
        subjects[result.subject, result.contents].append(result)
    titled = {}
    for (subject, contents), group in subjects.items():
        models = dict.fromkeys(each.model for each in group if each.model != NO_MODEL)
        for model in models or [NO_MODEL]:
            title = f"{subject}, {model}"
            title += f" (contents {contents})" if title in titled else ""
            own = [each for each in group if each.model in (model, NO_MODEL)]
            methods = {label: [r for r in own if r.method == m] for m, label in METHODS.items()}
            titled[title] = {label: some for label, some in methods.items() if some}
    return titled


def share(marks: Sequence[bool], places: int = 0) -> str:
    if not marks:
        return ""
    low, high = interval(sum(marks), len(marks))
    return f"{fmean(marks):.{places}%} ({100 * low:.{places}f}–{100 * high:.{places}f})"


def interval(right: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = right + _Z**2 / 2
    spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    low, high = ((centre + sign * spread) / (count + _Z**2) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)
