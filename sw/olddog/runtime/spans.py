"""A reply as a run of spans, each written by the model or forced by the socket."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from olddog_implants.schema.notation import parse_dotted

_GAP = r"[ \t`*]*"
_MNEMONIC = (
    r"(?:set|load|add|subtract|multiply|divide|remainder|logical_\w+|shift_\w+|extract|insert"
    r"|compare|if_\w+|jump|get|get_decimal|encode|decode|select|enumerate)"
)
_PROGRAM = rf"(?m:^)(?:[ \t`]*(?:{_MNEMONIC}\b.*|\w+:)\n)*"


@dataclass(frozen=True)
class _Patterns:
    named_arrow: re.Pattern[str]
    dotted_arrow: re.Pattern[str]
    question: re.Pattern[str]
    unsettled: re.Pattern[str]  # may yet become a question
    may_chain: re.Pattern[str]


@cache
def _patterns(ascii: bool, microcode: bool = False) -> _Patterns:
    # A second opening bracket starts afresh, unless a backslash makes it part of a name.
    named, dotted = r"⟦((?:\\.|[^\\⟦⟧⟨\r\n])*)⟧", r"⟨([^⟦⟨⟩\r\n]*)⟩"
    operator, opening = "→|->|∈|∋", "[⟦⟨]"
    if ascii:
        named = r"(?:⟦|\[\[)((?:\\.|(?!\[\[|\]\])[^\\⟦⟧⟨\r\n])*)(?:⟧|\]\])"
        dotted = r"[⟨<]([^⟦⟨⟩<>\r\n]*)[⟩>]"
        operator, opening = f"{operator}|-#|-:", r"(?:[⟦⟨<]|\[\[|\[\Z)"
    question = rf"(?:{named}|{dotted}|\A){_GAP}(?:{operator})"
    unsettled = rf"{opening}[^\r\n]*"
    if microcode:
        question += rf"|{_PROGRAM}[ \t`]*{_MNEMONIC}\b.*\n?"
        unsettled += rf"|{_PROGRAM}.*"
    return _Patterns(
        re.compile(rf"{named}{_GAP}(?:→|->)\Z"),
        re.compile(rf"{dotted}{_GAP}(?:→|->)\Z"),
        re.compile(rf"(?:{question})\Z"),
        re.compile(rf"(?:{unsettled})\Z"),
        re.compile(rf"{_GAP}(?:{operator}|-)?"),
    )


@dataclass(frozen=True)
class Span:
    """Only the driver sets `forced`, from the device's reply and never from the look of a text."""

    text: str
    forced: bool = False


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The model's tokens joined into runs. Each forced answer stays a span of its own."""
    result: list[Span] = []
    for span in spans:
        if result and not result[-1].forced and not span.forced:
            result[-1] = Span(result[-1].text + span.text)
        else:
            result.append(span)
    return tuple(result)


def named_query(text: str, *, ascii: bool = False) -> str | None:
    """The terms of the `⟦…⟧ →` that a text ends with."""
    arrow = _patterns(ascii).named_arrow.search(text)
    return arrow[1] if arrow else None


def dotted_query(text: str, *, ascii: bool = False) -> int | None:
    """The address of the `⟨…⟩ →` that a text ends with."""
    arrow = _patterns(ascii).dotted_arrow.search(text)
    return parse_dotted(arrow[1].strip(" \t`#")) if arrow else None


def without_socket_text(
    spans: Iterable[Span], *, ascii: bool = False, microcode: bool = False
) -> Iterator[Span]:
    """Drops forced answers and the relations or programs that asked. An imitation stays."""
    patterns = _patterns(ascii, microcode)
    held, after_answer, at_blank = "", False, True
    for span in spans:
        if span.forced:
            question = patterns.question.search(held)
            ready, held = held[: question.start()] if question else held, ""
        else:
            held += span.text
            if after_answer and patterns.may_chain.fullmatch(held):
                continue
            if after_answer and at_blank:
                held = held.lstrip()
            unsettled = patterns.unsettled.search(held)
            cut = unsettled.start() if unsettled else len(held)
            ready, held = held[:cut], held[cut:]
        after_answer = span.forced or (after_answer and not ready and not held)
        if ready:
            at_blank = ready[-1].isspace()
            yield Span(ready)
    if held:
        yield Span(held)
