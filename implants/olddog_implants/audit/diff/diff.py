"""Counts the queries that two implants answer differently, by meaning and not by code."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from oxidd.util import DDMemoryError

from olddog_implants.bdd.codes import Code, union
from olddog_implants.bdd.from_diagram import diagram_to_bdds
from olddog_implants.bdd.points import count, least_point, value_at
from olddog_implants.bdd.space import Bdd, Space
from olddog_implants.compiler.sifting import reorder
from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape, name_key
from olddog_implants.schema.terms import parse_value, spell_terms

from ..describe_fields import list_some
from .align_inputs import Question, line_up
from .compare_outputs import answers_differ

Pair = tuple[Field, Field]


@dataclass(frozen=True)
class Example:
    query: str
    before: str
    after: str


@dataclass(frozen=True)
class Difference:
    """Counts of addresses. One that neither implant answers is no change, whatever the fault."""

    altered: int
    added: int
    removed: int
    examples: Sequence[Example]

    @property
    def total(self) -> int:
        return self.altered + self.added + self.removed


def compare(old: Implant, new: Implant, *, examples: int, node_limit: int) -> Difference:
    try:
        inputs = _paired("inputs", old.schema.inputs, new.schema.inputs)
        outputs = _paired("outputs", old.schema.outputs, new.schema.outputs)
        for one, other in outputs:
            if one.is_flags != other.is_flags:
                kinds = f"{one.kind} in one and {other.kind} in the other"
                raise OlddogError(f"output {one.name!r} holds {kinds}")
        questions = [line_up(*pair) for pair in inputs]
    except OlddogError as error:
        raise OlddogError(f"the two cannot be compared: {error}") from None
    try:
        queries = _Queries(questions, old, node_limit)
        with queries.space:
            sides = _Side(queries, old, 0), _Side(queries, new, 1)
            return _compare(queries, *sides, outputs, examples)
    except DDMemoryError:
        raise OlddogError(
            f"the comparison passes the limit of {node_limit:,} nodes: raise --node-limit"
        ) from None


def _paired(side: str, old: Sequence[Field], new: Sequence[Field]) -> list[Pair]:
    first, second = ({name_key(field.name): field for field in each} for each in (old, new))
    lonely = [
        f"only the {which} has {list_some(names)}"
        for which, own, other in (("first", first, second), ("second", second, first))
        if (names := [field.name for key, field in own.items() if key not in other])
    ]
    if lonely:
        raise OlddogError(f"among the {side}, {', and '.join(lonely)}")
    return [(field, second[key]) for key, field in first.items()]


class _Queries:
    """A space with one point for each query that either implant can be asked."""

    def __init__(self, questions: list[Question], old: Implant, node_limit: int) -> None:
        self.questions = questions
        starts = accumulate((question.width for question in questions), initial=0)
        self.variables = {
            q: range(at, at + q.width) for q, at in zip(questions, starts, strict=False)
        }
        self.space = Space(self._order_like(old), node_limit)
        self.values = {
            question: Code(self.space, [self.space.bits[variable] for variable in variables])
            for question, variables in self.variables.items()
        }

    def partners(self, side: int) -> dict[int, int]:
        """For each of a side's address bits, the variable that is most like it, if any is."""
        return {
            question.fields[side].shift + bit: self.variables[question][partner]
            for question in self.questions
            for bit in range(question.fields[side].bits)
            if (partner := question.partner(bit, side)) is not None
        }

    def _order_like(self, old: Implant) -> list[int]:
        """The first implant's order, with the bits that a field gained ahead of its others."""
        partners = self.partners(0)
        order = [partners[bit] for bit in old.diagram.order if bit in partners]
        for variables in self.variables.values():
            at = next((at for at, variable in enumerate(order) if variable in variables), 0)
            order[at:at] = [variable for variable in reversed(variables) if variable not in order]
        return order

    def least(self, points: Bdd) -> int:
        priority = (bit for variables in self.variables.values() for bit in reversed(variables))
        return least_point(self.space, points, priority)

    def terms(self, point: int) -> Iterator[tuple[Question, str]]:
        for question, value in self.values.items():
            yield question, question.spell(value_at(self.space, value.bits, point))

    def spell(self, point: int) -> str:
        return "; ".join(f"{escape(q.fields[0].name)}: {text}" for q, text in self.terms(point))


class _Side:
    """One implant's answers, as functions of the query."""

    def __init__(self, queries: _Queries, implant: Implant, side: int) -> None:
        self._space = space = queries.space
        self._implant = implant
        self._queries, self._side = queries, side
        self._valid: dict[Question, Bdd] = {}
        address = [space.false] * implant.schema.input_bits
        for question, value in queries.values.items():
            field, (code, valid) = question.fields[side], question.encode(value, side)
            address[field.shift : field.shift + field.bits] = code.bits
            self._valid[question] = valid
        # Swapping levels in bulk is far quicker than leaving the change of order to the BDDs.
        levels = {bit: space.order.index(at) for bit, at in queries.partners(side).items()}
        order = sorted(implant.diagram.order, key=lambda bit: levels.get(bit, len(space.order)))
        *word, covered = diagram_to_bdds(reorder(implant.diagram, order), space, address)
        self.word = Code(space, word)
        self.answers = covered & ~union(space, (~valid for valid in self._valid.values()))

    def output(self, field: Field) -> tuple[Field, Code]:
        return field, Code(self._space, self.word.bits[field.shift : field.shift + field.bits])

    def spell(self, point: int) -> str:
        try:
            for question, text in self._queries.terms(point):
                if not value_at(self._space, [self._valid[question]], point):
                    parse_value(question.fields[self._side], text)
        except QueryError as error:
            return str(error.fault)
        if not value_at(self._space, [self.answers], point):
            return str(Fault.UNKNOWN)
        word = value_at(self._space, self.word.bits, point)
        return spell_terms(self._implant.schema.outputs, word)

    def answering_as_at(self, point: int, region: Bdd) -> Bdd:
        if not value_at(self._space, [self.answers], point):
            return region & ~self.answers
        return self.word.having(value_at(self._space, self.word.bits, point), region & self.answers)


def _compare(
    queries: _Queries, old: _Side, new: _Side, outputs: list[Pair], examples: int
) -> Difference:
    space = queries.space
    differ = union(space, (answers_differ(old.output(a), new.output(b)) for a, b in outputs))
    kinds = [
        old.answers & new.answers & differ,
        new.answers & ~old.answers,
        old.answers & ~new.answers,
    ]
    points = islice(_telling_points(queries, old, new, kinds), min(examples, sys.maxsize))
    shown = [Example(queries.spell(at), old.spell(at), new.spell(at)) for at in points]
    altered, added, removed = (count(space, kind) for kind in kinds)
    return Difference(altered, added, removed, shown)


def _telling_points(queries: _Queries, old: _Side, new: _Side, kinds: list[Bdd]) -> Iterator[int]:
    """Every changed query, but first those that can be named and show a change not yet seen."""
    space = queries.space
    everything, seen = Code(space, space.bits), space.false
    nameable = ~union(space, (~q.nameable(value) for q, value in queries.values.items()))
    for within, varied in (nameable, True), (nameable, False), (space.true, False):
        pools = [kind & within & ~seen for kind in kinds]
        while pools := [pool for pool in pools if pool.satisfiable()]:
            space.collect_garbage()
            pool = pools.pop(0)
            point = queries.least(pool)
            yield point
            seen |= everything.having(point, space.true)
            alike = new.answering_as_at(point, old.answering_as_at(point, pool)) if varied else seen
            pools.append(pool & ~alike)
