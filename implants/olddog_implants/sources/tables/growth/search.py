"""Which variable orders deserve a full build, and a search for one where the first does not."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from random import Random

from oxidd.util import DDMemoryError

from olddog_implants.schema.fields import Field

from ..rules.orders import Order, field_order, is_free, places_in
from ..rules.rules import Rule
from .crossings import crossing_fields
from .forecast import Verdict, forecast
from .sketches import Sketch

# Orders are compared by the nodes that they make, on as many rules as make this many in the first.
_SAMPLE_WORK = 30_000
_MOST_SAMPLED = 512
_MOST_TRIALS = 40
# A sample's cost varies by chance, so another order must shrink it to this share.
_WORTHWHILE = 0.6

# The inputs' places, from the root down.
Places = tuple[int, ...]

_log = logging.getLogger("olddog.compile")


class OrderSearch:
    def __init__(self, inputs: Sequence[Field], rules: Sequence[Rule], *, adding: bool) -> None:
        self._inputs, self._rules = inputs, rules
        self._new_sketch = partial(Sketch, inputs, adding=adding)

    def promising(self, orders: Sequence[Order], node_limit: int) -> Iterator[Order]:
        """Lazily, so nothing is searched for unless the first order is in doubt or has failed."""
        first = orders[0]
        is_one_range = len(self._inputs) == 1 and not self._inputs[0].is_flags
        if is_one_range or not crossing_fields(self._inputs, self._rules):
            yield from orders
            return
        verdict = self._forecast(first, node_limit)
        if verdict is Verdict.FITS:
            yield first
        _log.info("the diagram grows fast: trying other orders of the columns")
        better = self._better_than(*orders)
        # A build that may fail is worth its time only in place of another that may.
        hopeful = {Verdict.FITS, verdict} - {Verdict.TOO_LARGE}
        if better and self._forecast(better, node_limit) in hopeful:
            yield better
        if verdict is Verdict.IN_DOUBT:
            yield first

    def _forecast(self, order: Order, node_limit: int) -> Verdict:
        return forecast(partial(self._new_sketch, order), self._rules, node_limit)

    def _better_than(self, first: Order, *others: Order) -> Order | None:
        inputs = self._inputs
        start, *waiting = (places_in(order, inputs) for order in (first, *others))
        sample = self._sample(first)
        costs = {start: self._work(first, sample)}
        related = self._related_together(start)
        waiting += [related, related[::-1], tuple(range(len(inputs))), start[::-1]]
        best = start
        while len(costs) < _MOST_TRIALS:
            places = next((p for p in (*waiting, *_moves(best)) if p not in costs), None)
            if places is None:
                break
            costs[places] = self._work(field_order(inputs, places), sample)
            best = min(costs, key=costs.__getitem__)
        return field_order(inputs, best) if costs[best] < costs[start] * _WORTHWHILE else None

    def _sample(self, order: Order) -> list[Rule]:
        """Rules from all over the table, in its order."""
        drawn = Random(0).sample(range(len(self._rules)), min(len(self._rules), _MOST_SAMPLED))
        count = len(drawn)
        while True:
            sample = [self._rules[at] for at in sorted(drawn[:count])]
            if count <= 1 or self._work(order, sample, _SAMPLE_WORK) < inf:
                return sample
            count = count * 3 // 4

    def _work(
        self, order: Order, rules: Sequence[Rule], most_work: int = 2 * _SAMPLE_WORK
    ) -> float:
        sketch = self._new_sketch(order, 4 * most_work)
        with suppress(DDMemoryError), sketch.space:
            for rule in rules:
                sketch.add(rule)
                if sketch.work > most_work:
                    return inf
            return sketch.work
        return inf

    def _related_together(self, start: Places) -> Places:
        """Next comes the input that leaves the fewest rules with some tests made and some not."""
        testing = [
            sum(1 << n for n, rule in enumerate(self._rules) if not is_free(f, rule.conditions[at]))
            for at, f in enumerate(self._inputs)
        ]
        placed, waiting, begun = [], list(start), 0

        def unfinished(candidate: int) -> int:
            later = 0
            for at in waiting:
                later |= testing[at] if at != candidate else 0
            return ((begun | testing[candidate]) & later).bit_count()

        while waiting:
            placed.append(min(waiting, key=unfinished))
            waiting.remove(placed[-1])
            begun |= testing[placed[-1]]
        return tuple(placed)


def _moves(places: Places) -> Iterator[Places]:
    """Each input moved to the top, the last one first, then each to the second place, and so on."""
    for goal in range(len(places)):
        for at in reversed(range(len(places))):
            rest = places[:at] + places[at + 1 :]
            yield (*rest[:goal], places[at], *rest[goal:])
