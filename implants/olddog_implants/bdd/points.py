"""Single assignments of a space's variables, as integers whose bit k is variable k."""

from collections.abc import Iterable, Sequence

from .space import Bdd, Space


def least_point(space: Space, points: Bdd, priority: Iterable[int]) -> int:
    """The member of a non-empty set that has 0 in the earliest variables of `priority`."""
    point = 0
    for variable in priority:
        with_zero = points & ~space.bits[variable]
        if with_zero.satisfiable():
            points = with_zero
        else:
            point |= 1 << variable
    return point


def value_at(space: Space, bits: Sequence[Bdd], point: int) -> int:
    """The number that `bits` spell there, least significant first."""
    assignment = [(variable, bool(point >> variable & 1)) for variable in range(len(space.bits))]
    return sum(bit.eval(assignment) << place for place, bit in enumerate(bits))


def count(space: Space, points: Bdd) -> int:
    space.prepare_pass()
    return points.sat_count(len(space.bits))
