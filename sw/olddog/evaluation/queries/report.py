"""Results as Markdown tables, and as the panels of a plot."""

from collections.abc import Iterable, Iterator
from statistics import fmean, median

from olddog_implants.support.text_tables import markdown_table

from ..chart import Panel
from ..summaries import grouped, share
from .run import Result

_HEADINGS = (
    "method",
    "n",
    "right queries",
    "right answers",
    "wrong answers",
    "prompt tokens",
    "reply tokens",
    "written",
    "seconds",
    "CPU seconds",
)


def tables(results: Iterable[Result]) -> str:
    parts = []
    for title, methods in grouped(results).items():
        kinds = list(dict.fromkeys(each.kind for some in methods.values() for each in some))
        overall = [[label, *_summary(some)] for label, some in methods.items()]
        by_kind = [[label, *_by_kind(some, kinds)] for label, some in methods.items()]
        parts += [
            title,
            markdown_table(_HEADINGS, overall),
            markdown_table(["right answers", *kinds], by_kind),
        ]
    return "\n\n".join(parts)


def panels(results: Iterable[Result]) -> Iterator[Panel]:
    for title, methods in grouped(results).items():
        groups = methods.values()
        yield Panel(
            title,
            [f"{label} (n = {len(some)})" for label, some in methods.items()],
            {
                "right queries": [_known(r.right_query for r in some) for some in groups],
                "right answers": [[r.right_answer for r in some] for some in groups],
                "wrong answers": [_known(r.wrong_answer for r in some) for some in groups],
            },
            "tokens in a reply",
            [fmean(each.tokens for each in some) for some in groups],
        )


def _known(marks: Iterable[bool | None]) -> list[bool]:
    return [mark for mark in marks if mark is not None]


def _summary(results: list[Result]) -> list[str]:
    # A reply that the host wrote alone records no prompt.
    prompts = [each.prompt_tokens for each in results if each.prompt_tokens]
    return [
        str(len(results)),
        share(_known(each.right_query for each in results)),
        share([each.right_answer for each in results]),
        share(_known(each.wrong_answer for each in results)),
        f"{fmean(prompts or [0]):,.0f}",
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
