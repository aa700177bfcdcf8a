"""A question with its labels, and a set of them."""

import datetime
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from olddog_implants.errors import QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import as_written, parse_value

# The outcomes that fit each expectation other than `answer`.
FITTING = {"ask": ("asked", "listed"), "decline": ("declined",), "nothing": ("none",)}
EXPECTATIONS = ("answer", *FITTING)

# By the fields' own names. A list holds flags.
Terms = Mapping[str, str | list[str]]


@dataclass(frozen=True)
class SetQuestion:
    """The last of the `turns` is judged. `answers` are codes of the table's first output."""

    table: str
    kind: str
    turns: tuple[str, ...]
    expect: str
    queries: tuple[Terms, ...] = ()
    answers: tuple[int, ...] = ()
    missing: tuple[str, ...] = ()
    today: datetime.date | None = None


@dataclass(frozen=True)
class QuestionSet:
    name: str
    tables: Mapping[str, Implant]
    questions: Sequence[SetQuestion]


def codes_of(implant: Implant, query: Terms) -> dict[str, int]:
    """Of those values in a query that the table can take."""
    codes = {}
    for field in implant.schema.inputs:
        with suppress(KeyError, QueryError):
            written = as_written(query[field.name])
            codes[field.name] = parse_value(field, written, implant.declarations)
    return codes


def leading_output(implant: Implant, codes: Mapping[str, int]) -> int | None:
    """The first output for a code of every input, or None if no rule covers them."""
    address = sum(codes[field.name] << field.shift for field in implant.schema.inputs)
    word, covered = implant.diagram.read(address)
    return implant.schema.outputs[0].extract(word) if covered else None
