"""A circuit's ports, as labels such as `n[0]` to `n[11]` name them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema
from olddog_implants.schema.notation import MAX_FIELD_BITS, name_key
from olddog_implants.support.messages import shown

from .circuit import Circuit, input_literal

_INDEXED = re.compile(r"(.+?)[\[<(](-?[0-9]{1,9})[\]>)]")

# For each index of a port, its bit in the file. A label with no index has the index None.
_Port = dict[int | None, int | None]


def disagreements(circuit: Circuit, file: str) -> list[str]:
    """A warning for each side on which a port's bits do not lie in a row, the lowest first."""
    warnings = []
    for word, labels in ("address", circuit.input_labels), ("data", circuit.output_labels):
        last: dict[str, tuple[int, int]] = {}
        for bit, label in enumerate(labels):
            name, index = _split(label)
            if index is None:
                continue
            if last.get(name, (bit - 1, index - 1)) != (bit - 1, index - 1):
                before = last[name][0]
                warnings.append(
                    f"{file}: the labels disagree with the order of the {word} bits: "
                    f"{shown(labels[before])} is bit {before} and {shown(label)} is bit {bit}; "
                    "with --ports the labels make the fields"
                )
                break
            last[name] = bit, index
    return warnings


def by_ports(circuit: Circuit, declared: Schema | None, file: str) -> tuple[Circuit, Schema]:
    """The circuit with its bits where a field for each port has them, and those fields."""
    inputs = _ports(circuit.input_labels, circuit.inputs, "input", file)
    outputs = _ports(circuit.output_labels, len(circuit.outputs), "output", file)
    for name, index in map(_split, circuit.unread_labels):
        if name in inputs and index is not None:
            inputs[name].setdefault(index, None)
    warnings = [
        f"{file}: port {shown(name)} starts at index {lowest}, which is taken as its lowest bit"
        for name, port in (*inputs.items(), *outputs.items())
        if (lowest := min(index or 0 for index in port))
    ]
    input_bits, output_bits = (
        {name: _bits(name, port, file) for name, port in side.items()} for side in (inputs, outputs)
    )
    for name, bits in output_bits.items():
        if None in bits:
            raise OlddogError(f"{file}: the labels of output {shown(name)} skip an index")
    try:
        schema = declared or Schema(_fields(input_bits), _fields(output_bits))
    except OlddogError as error:
        raise OlddogError(f"{file}: {error}") from None
    rewired = _rewired(
        circuit,
        _laid_out(input_bits, schema.inputs, file),
        _laid_out(output_bits, schema.outputs, file),
    )
    return replace(rewired, warnings=[*circuit.warnings, *warnings]), schema


def _split(label: str) -> tuple[str, int | None]:
    match = _INDEXED.fullmatch(label)
    return (match[1], int(match[2])) if match else (label, None)


def _ports(labels: Sequence[str], count: int, side: str, file: str) -> dict[str, _Port]:
    """The most significant first, so that labels that agree with the bits change no address."""
    if len(labels) != count or not all(labels):
        raise OlddogError(
            f"{file}: --ports needs a label for each {side}, and the file has "
            f"{sum(map(bool, labels))} for {count}; name the fields in a manifest instead"
        )
    ports: dict[str, _Port] = {}
    for bit, label in reversed(list(enumerate(labels))):
        name, index = _split(label)
        port = ports.setdefault(name, {})
        if port and (index is None or index in port or None in port):
            raise OlddogError(f"{file}: {side} {shown(label)} clashes with another label")
        port[index] = bit
    return ports


def _bits(name: str, port: _Port, file: str) -> list[int | None]:
    """The lowest first. None stands for an index that the file leaves out."""
    bits = {index or 0: bit for index, bit in port.items()}
    if max(bits) - min(bits) >= MAX_FIELD_BITS:
        raise OlddogError(f"{file}: port {shown(name)} passes a field's {MAX_FIELD_BITS} bits")
    return [bits.get(index) for index in range(min(bits), max(bits) + 1)]


def _fields(ports: dict[str, list[int | None]]) -> list[Field]:
    return [Field(name, len(bits)) for name, bits in ports.items()]


def _laid_out(
    ports: dict[str, list[int | None]], fields: Sequence[Field], file: str
) -> list[int | None]:
    """For each bit of the fields, the lowest first, its bit in the file."""
    by_key = {name_key(name): bits for name, bits in ports.items()}
    widths = {name_key(field.name): field.bits for field in fields}
    if widths != {key: len(bits) for key, bits in by_key.items()}:
        listed = ", ".join(f"{shown(name)} of {len(bits)} bits" for name, bits in ports.items())
        raise OlddogError(f"{file}: the fields must be its ports, which are {listed}")
    return [bit for field in reversed(fields) for bit in by_key[name_key(field.name)]]


def _rewired(circuit: Circuit, inputs: list[int | None], outputs: list[int | None]) -> Circuit:
    places = {bit: place for place, bit in enumerate(inputs) if bit is not None}
    added = 2 * (len(inputs) - circuit.inputs)

    def moved(literal: int) -> int:
        if literal >> 1 > circuit.inputs:
            return literal + added
        return input_literal(places[(literal >> 1) - 1]) | literal & 1 if literal > 1 else literal

    return Circuit(
        len(inputs),
        [gate._replace(fanins=tuple(map(moved, gate.fanins))) for gate in circuit.gates],
        [moved(circuit.outputs[bit]) for bit in outputs if bit is not None],
        circuit.order and tuple(places[bit] for bit in circuit.order),
        moved(circuit.covered),
    )
