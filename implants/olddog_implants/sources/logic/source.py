"""A circuit as a source, and the variable orders that its wiring suggests."""

from collections import Counter

from olddog_implants.bdd.space import Function, Space
from olddog_implants.compiler.source import Source
from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema
from olddog_implants.schema.notation import MAX_FIELD_BITS

from .circuit import Circuit, build_circuit, in_dependency_order


class CircuitSource(Source):
    def __init__(self, circuit: Circuit, schema: Schema | None, origin: str) -> None:
        self.name = "logic"
        self.description = ""
        self.provenance = {}
        self._circuit = circuit
        plain = plain_schema(circuit)
        self.schema = schema = schema or plain
        if (schema.input_bits, schema.output_bits) != (plain.input_bits, plain.output_bits):
            raise OlddogError(
                f"{origin} has {plain.input_bits} input and {plain.output_bits} output bits, "
                f"but the fields take {schema.input_bits} and {schema.output_bits}"
            )

    def build(self, space: Space) -> Function:
        return build_circuit(self._circuit, space)

    def warnings(self) -> list[str]:
        return list(self._circuit.warnings)

    def orders(self) -> list[tuple[int, ...]]:
        plain = tuple(reversed(range(self.schema.input_bits)))
        circuit = self._circuit
        hints = [circuit.order] if circuit.order else [plain, *_orders_from_wiring(circuit)]
        # Inputs that no output reads come last.
        return list(dict.fromkeys(tuple(dict.fromkeys(hint + plain)) for hint in hints))


def plain_schema(circuit: Circuit) -> Schema:
    # A constant reads no input, but an implant has at least one.
    return Schema(_plain("address", max(circuit.inputs, 1)), _plain("data", len(circuit.outputs)))


def _plain(name: str, bits: int) -> list[Field]:
    if bits <= MAX_FIELD_BITS:
        return [Field(name, bits)]
    return [Field(f"{name}_high", bits - MAX_FIELD_BITS), Field(f"{name}_low", MAX_FIELD_BITS)]


def _orders_from_wiring(circuit: Circuit) -> list[tuple[int, ...]]:
    gates = dict(enumerate(circuit.gates, circuit.inputs + 1))
    # For each signal, the mask of the address bits that it is wired to.
    supports = [0, *(1 << bit for bit in range(circuit.inputs))]
    for gate in circuit.gates:
        support = 0
        for literal in gate.fanins:
            support |= supports[literal >> 1]
        supports.append(support)
    outputs = sorted((each >> 1 for each in circuit.outputs), key=lambda o: supports[o].bit_count())
    # Settling the simplest outputs first is what interleaves an adder's operands.
    met = tuple(s - 1 for s in in_dependency_order(gates, outputs) if 0 < s <= circuit.inputs)
    # Select lines feed many gates, and belong above the data that they select.
    fanout = Counter((literal >> 1) - 1 for gate in circuit.gates for literal in gate.fanins)
    return [met, tuple(sorted(met, key=lambda bit: -fanout[bit])), met[::-1]]
