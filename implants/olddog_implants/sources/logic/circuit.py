"""Combinational circuits: what every logic file is read into, and their BDDs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from olddog_implants.bdd.space import Bdd, Function, Space
from olddog_implants.errors import OlddogError

# A *literal* is twice a signal's number, plus one if it is inverted. Signal 0 is always false.
FALSE = 0
TRUE = 1


class Gate(NamedTuple):
    """True where one of `cubes` matches. A cube has a 0, 1 or - for each literal in `fanins`."""

    fanins: tuple[int, ...]
    cubes: tuple[str, ...]
    inverted: bool = False


AND = ("11",)
# Its fanins are the condition, the value if that holds, and the value if not.
MUX = ("11-", "0-1")

_FEW_COLUMNS = 3


@dataclass(frozen=True)
class Circuit:
    """Signal k + 1 is address bit k. The gates' signals come next, each after all that it reads."""

    inputs: int
    gates: Sequence[Gate]
    outputs: Sequence[int]  # the literal of each data bit
    order: tuple[int, ...] | None = None  # set if the gates are the nodes of a BDD
    covered: int = TRUE  # the literal that marks the addresses with an answer
    warnings: Sequence[str] = ()  # what was odd about the file, but no reason to refuse it
    input_labels: Sequence[str] = ()  # of each address bit, if the file has labels
    output_labels: Sequence[str] = ()
    unread_labels: Sequence[str] = ()  # of variables that have no address bit


def input_literal(bit: int) -> int:
    return 2 * (bit + 1)


class CycleError(OlddogError):
    def __init__(self, signal: int) -> None:
        super().__init__(f"signal {signal} depends on itself")
        self.signal = signal


def in_dependency_order(gates: Mapping[int, Gate], roots: Iterable[int]) -> list[int]:
    """The signals that `roots` depend on, depth first, each after those that its gate reads."""
    finished: dict[int, None] = {}
    entered: set[int] = set()
    # A negative entry marks the return to a signal once its fanins are done.
    stack = list(roots)[::-1]
    while stack:
        signal = stack.pop()
        if signal < 0:
            finished[~signal] = None
        elif signal not in gates:
            finished[signal] = None
        elif signal not in entered:
            entered.add(signal)
            stack.append(~signal)
            stack.extend(literal >> 1 for literal in reversed(gates[signal].fanins))
        elif signal not in finished:
            raise CycleError(signal)
    return list(finished)


class UndrivenError(OlddogError):
    def __init__(self, signal: int) -> None:
        super().__init__(f"nothing drives signal {signal}")
        self.signal = signal


def connect(inputs: Sequence[int], gates: Mapping[int, Gate], outputs: Sequence[int]) -> Circuit:
    """A circuit from signals numbered and listed in any way. Gates that no output needs go."""
    in_dependency_order(gates, gates)  # a cycle is refused even where no output needs it
    numbers = {signal: number for number, signal in enumerate([0, *inputs])}

    def renumbered(literals: Sequence[int]) -> tuple[int, ...]:
        return tuple(2 * numbers[literal >> 1] | literal & 1 for literal in literals)

    needed = []
    for signal in in_dependency_order(gates, (literal >> 1 for literal in outputs)):
        if signal in gates:
            fanins, cubes, inverted = gates[signal]
            needed.append(Gate(renumbered(fanins), cubes, inverted))
            numbers[signal] = len(numbers)
        elif signal not in numbers:
            raise UndrivenError(signal)
    return Circuit(len(inputs), needed, renumbered(outputs))


def build_circuit(circuit: Circuit, space: Space) -> Function:
    roots = [*circuit.outputs, circuit.covered]
    last_reader = {
        literal >> 1: signal
        for signal, gate in enumerate(circuit.gates, circuit.inputs + 1)
        for literal in gate.fanins
    }
    last_reader.update((literal >> 1, 0) for literal in roots)
    values = dict(enumerate([space.false, *space.bits[: circuit.inputs]]))

    def read(literals: Sequence[int]) -> list[Bdd]:
        return [~values[each >> 1] if each & 1 else values[each >> 1] for each in literals]

    for signal, (fanins, cubes, inverted) in enumerate(circuit.gates, circuit.inputs + 1):
        space.collect_garbage()
        value = _cover(space, read(fanins), cubes)
        values[signal] = ~value if inverted else value
        for literal in fanins:
            # Dropping a finished signal lets the manager reuse its nodes.
            if last_reader[literal >> 1] == signal:
                values.pop(literal >> 1, None)
    *outputs, covered = read(roots)
    return Function(space, [output & covered for output in outputs], covered)


def _cover(space: Space, columns: Sequence[Bdd], cubes: tuple[str, ...]) -> Bdd:
    if cubes == AND:
        return columns[0] & columns[1]
    if cubes == MUX:
        return columns[0].ite(columns[1], columns[2])
    if len(columns) <= _FEW_COLUMNS or not cubes:
        return _small_cover(space, columns, cubes)
    return _cover_from(0, cubes, columns, space, {})


def _small_cover(space: Space, columns: Sequence[Bdd], cubes: Sequence[str]) -> Bdd:
    """By cases of the first column, so that an XOR is one operation and not three."""
    if not cubes or not columns:
        return space.true if cubes else space.false
    high, low = (
        _small_cover(space, columns[1:], [cube[1:] for cube in cubes if cube[0] != unless])
        for unless in "01"
    )
    return columns[0].ite(high, low)


def _cover_from(
    start: int,
    cubes: tuple[str, ...],
    columns: Sequence[Bdd],
    space: Space,
    known: dict[tuple[int, tuple[str, ...]], Bdd],
) -> Bdd:
    """Cubes over the columns from `start` on. Those with one left half are built as one."""
    if (start, cubes) in known:
        return known[start, cubes]
    half = len(cubes[0]) // 2
    if half:
        rights: dict[str, list[str]] = {}
        for cube in cubes:
            rights.setdefault(cube[:half], []).append(cube[half:])
        terms = [
            _cover_from(start, (left,), columns, space, known)
            & _cover_from(start + half, tuple(right), columns, space, known)
            for left, right in rights.items()
        ]
    else:
        meaning = {"0": ~columns[start], "1": columns[start], "-": space.true}
        terms = [meaning[cube] for cube in cubes]
    # Joining in pairs keeps most of the operands small.
    while len(terms) > 1:
        pairs = [terms[index] | terms[index + 1] for index in range(0, len(terms) - 1, 2)]
        terms = pairs + terms[2 * len(pairs) :]
    space.collect_garbage()
    known[start, cubes] = terms[0]
    return terms[0]
