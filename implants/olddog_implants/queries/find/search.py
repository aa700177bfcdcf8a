"""Finds the queries that fit, as one BDD, and cuts it into regions on demand."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from weakref import WeakKeyDictionary

from oxidd.util import BooleanOperator, DDMemoryError

from ...bdd.codes import Code, union
from ...bdd.from_diagram import diagram_to_bdds
from ...bdd.points import count, least_point
from ...bdd.space import Bdd, Function, Space
from ...errors import OlddogError
from ...implant import Implant
from ...schema.fields import Field
from ...schema.notation import escape
from ...schema.results import Result, Value, answer
from ...schema.terms import spell_terms
from .axis import AND, Axis, Piece
from .flags import FlagAxis
from .names import NameAxis
from .numbers import NumberAxis
from .order import by_rank, ranks_by_value
from .prefixes import PrefixAxis
from .terms import ANYTHING, Place, Term, read_terms

_log = logging.getLogger("olddog.find")
_functions: WeakKeyDictionary[Implant, Function] = WeakKeyDictionary()


@dataclass(frozen=True)
class Region:
    """Every query that meets the conditions in `inputs` gets `answer`. `example` is one of them."""

    inputs: dict[str, str]
    answer: Result | list[Result]
    count: int
    example: dict[str, Value]
    _spelled_answer: str = field(repr=False)

    def __str__(self) -> str:
        terms = "; ".join(f"{escape(name)}: {text}" for name, text in self.inputs.items())
        return f"{terms} → {self._spelled_answer}"


class Found:
    """The regions that fit, each worked out when it is asked for. They hold `count` queries."""

    def __init__(self, implant: Implant, given: Iterable[tuple[str, object]]) -> None:
        self._implant = implant
        terms = read_terms(implant, given)
        with self._within_the_node_limit():
            self._function = function = _function_of(implant)
            space = self._space = function.space
            inputs = (Place(each, is_output=False) for each in implant.schema.inputs)
            self._inputs = [self._axis(each, terms.get(each, Term([ANYTHING]))) for each in inputs]
            outputs = [self._axis(each, term) for each, term in terms.items() if each.is_output]
            self._fitting = self._where(outputs, perhaps=False)
            self.count = count(space, self._fitting)
            in_doubt = self._where(outputs, perhaps=True) & ~self._fitting
            self.warnings = [w for axis in self._inputs + outputs for w in axis.warnings(in_doubt)]
        for warning in self.warnings:
            _log.warning("%s", warning)

    def __bool__(self) -> bool:
        return self.count > 0

    def __repr__(self) -> str:
        return f"<Found {self.count:,} queries of {self._implant.name!r}>"

    def __iter__(self) -> Iterator[Region]:
        schema = self._implant.schema
        names = [each.name for each in schema.inputs]
        outputs = [(each, ranks_by_value(each, self._implant)) for each in schema.outputs]
        with self._within_the_node_limit():
            for word, queries in self._by_answer(self._fitting, outputs):
                spelled = spell_terms(schema.outputs, word)
                for pieces in self._products(queries, 0):
                    texts, sizes, examples = zip(*pieces, strict=True)
                    inputs, example = (dict(zip(names, x, strict=True)) for x in (texts, examples))
                    yield Region(inputs, answer(schema, word), math.prod(sizes), example, spelled)

    def _axis(self, place: Place, term: Term) -> Axis:
        own, declared = place.field, self._implant.declarations
        bits = self._function.outputs if place.is_output else self._space.bits
        code = Code(self._space, bits[own.shift : own.shift + own.bits])
        if own.is_flags:
            return FlagAxis(place, code, term, declared)
        if own.vocabulary:
            return NameAxis(place, code, term, self._implant)
        if own.kind == "prefixes":
            return PrefixAxis(own, code, term)
        return NumberAxis(place, code, term, declared.units.get(own.name))

    def _where(self, outputs: Sequence[Axis], *, perhaps: bool) -> Bdd:
        """Of several results, one must fit all the terms on outputs."""
        inputs = (axis.fitting(perhaps=perhaps) for axis in self._inputs)
        queries = reduce(and_, inputs, self._function.covered)
        results = (
            reduce(and_, (axis.fitting(result, perhaps=perhaps) for axis in outputs), queries)
            for result in range(max((axis.results for axis in outputs), default=1))
        )
        return union(self._space, results)

    def _by_answer(
        self, queries: Bdd, outputs: Sequence[tuple[Field, dict[int, int]]]
    ) -> Iterator[tuple[int, Bdd]]:
        """Each word that the queries get, in rising order of value, and which of them get it."""
        if not outputs:
            yield 0, queries
            return
        (own, ranks), *later = outputs
        code = Code(self._space, self._function.outputs[own.shift : own.shift + own.bits])
        for value, part in by_rank(code, queries, ranks):
            for word, having in self._by_answer(part, later):
                yield value << own.shift | word, having

    def _products(self, queries: Bdd, index: int) -> Iterator[tuple[Piece, ...]]:
        """Groups the codes of one input by what they leave of the queries, and so on for each."""
        if index == len(self._inputs):
            yield ()
            return
        space, axis = self._space, self._inputs[index]
        place = self._implant.schema.inputs[index]
        own, later = (
            reduce(and_, bits, space.true) for bits in (axis.code.bits, space.bits[: place.shift])
        )
        waiting = queries.exists(later)
        while waiting.satisfiable():
            space.collect_garbage()
            least = least_point(
                space, waiting, reversed(range(place.shift, place.shift + place.bits))
            )
            rest = queries.apply_exists(
                AND, axis.code.having(place.extract(least), space.true), own
            )
            alike = queries.apply_forall(BooleanOperator.EQUIV, rest, later)
            waiting &= ~alike
            for piece in axis.pieces(alike):
                for others in self._products(rest, index + 1):
                    yield piece, *others

    @contextmanager
    def _within_the_node_limit(self) -> Iterator[None]:
        try:
            with _function_of(self._implant).space:
                yield
        except DDMemoryError:
            raise OlddogError(
                f"the queries of {self._implant.name} that fit are too intricate to hold; "
                "give fewer terms on outputs, or fix more of the inputs"
            ) from None


def _function_of(implant: Implant) -> Function:
    if implant not in _functions:
        with Space(implant.diagram.order) as space:
            *outputs, covered = diagram_to_bdds(implant.diagram, space, space.bits)
        _functions[implant] = Function(space, outputs[: implant.schema.output_bits], covered)
    return _functions[implant]
