"""Gaps, overlaps and dead rows, by proof over every query that can be spelled."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

from olddog_implants.bdd import DEFAULT_NODE_LIMIT
from olddog_implants.bdd.space import Bdd, Space
from olddog_implants.compiler.compile import within_limit
from olddog_implants.compiler.source import Source
from olddog_implants.schema.terms import query_label
from olddog_implants.sources.tables.hits.overlaps import Overlap
from olddog_implants.sources.tables.hits.source import COMBINING, RuleSource
from olddog_implants.sources.tables.hits.turns import Queries

from .gaps import gaps

MOST_GAPS = 100

Kind = Literal["gap", "overlap", "dead", "fallback", "case"]


@dataclass(frozen=True)
class Row:
    place: str
    cells: str


@dataclass(frozen=True)
class Finding:
    """`query` shows it, unless it is a dead row that matches no query.

    - A gap has the `region` of queries around that one.
    - An overlap has two `rows`, of which the first comes first.
    - A fallback is an overlap whose first row lies wholly inside the second. It is no fault.
    - A dead row is the last of `rows`, after one that answers in its place.
    - A case has its row, and the `expected` and `actual` answers.
    """

    kind: Kind
    query: str | None
    rows: tuple[Row, ...] = ()
    region: str | None = None
    expected: str | None = None
    actual: str | None = None


@dataclass(frozen=True)
class Report:
    """`more_gaps` says that there are more than the `MOST_GAPS` among the findings."""

    findings: list[Finding]
    more_gaps: bool = False


def check(source: Source, node_limit: int = DEFAULT_NODE_LIMIT) -> Report:
    """A source that has no rows can only have gaps."""
    return within_limit(source, node_limit, lambda space: _check(source, space))


def _check(source: Source, space: Space) -> Report:
    if not isinstance(source, RuleSource):
        return _with_gaps(
            source, Queries(space, source.schema.inputs), source.build(space).covered, []
        )
    queries = source.queries(space)
    overlaps = source.overlaps(queries)
    pairs = (
        [] if source.policy in COMBINING else overlaps.pairs(even_alike=source.policy == "unique")
    )
    findings = [
        _about(source, "fallback" if pair.is_fallback else "overlap", pair)
        for pair in sorted(pairs, key=lambda pair: (pair.later.row, pair.earlier.row))
    ]
    takers = {rule.row: taker for rule, taker in overlaps.dead()}
    for row in sorted(set(source.rows) - overlaps.live_rows):
        taker = takers.get(row)
        findings.append(
            _about(source, "dead", taker) if taker else Finding("dead", None, (_row(source, row),))
        )
    covered = space.true if source.policy == "count" else overlaps.covered
    return _with_gaps(source, queries, covered, findings)


def _with_gaps(source: Source, queries: Queries, covered: Bdd, others: list[Finding]) -> Report:
    found = [
        Finding("gap", query_label(source.schema, address), region=region)
        for address, region in islice(gaps(queries, covered), MOST_GAPS + 1)
    ]
    return Report(found[:MOST_GAPS] + others, len(found) > MOST_GAPS)


def _about(source: RuleSource, kind: Kind, pair: Overlap) -> Finding:
    rows = _row(source, pair.earlier.row), _row(source, pair.later.row)
    return Finding(kind, query_label(source.schema, pair.address), rows)


def _row(source: RuleSource, row: int) -> Row:
    return Row(source.place(row), source.cells(row))
