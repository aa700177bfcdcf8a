"""Reads and-inverter graphs in the AIGER format, ASCII (`aag`) and binary (`aig`)."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from olddog_implants.support.encodings import decode_text
from olddog_implants.support.messages import shown

from .circuit import AND, Circuit, CycleError, Gate, UndrivenError, connect
from .position import NO_LATCHES, Place

# What may follow the gates: nothing, a symbol, or the mark that opens the comments.
_TRAILER = re.compile(rb"\s*(\Z|[io][0-9]+ |c)")


class _Header(NamedTuple):
    variables: int
    inputs: int
    outputs: int
    gates: int


def read_aiger(data: bytes, name: str) -> Circuit:
    """The header tells the two forms apart, whatever the file is called."""
    binary = data.startswith(b"aig ")
    stream = io.BytesIO(data if binary else decode_text(data, name).encode())
    place = Place(name, 0)
    header = _read_header(stream, place, "aig" if binary else "aag")
    # A gate takes at least two bytes in either form.
    if header.gates > len(data) // 2:
        raise place.error(f"it promises {header.gates:,} gates; it is cut off, or that is wrong")
    inputs: list[int] = []
    for bit in range(header.inputs):
        literal = 2 * (bit + 1) if binary else _read_literals(stream, place, header, 1)[0]
        inputs.append(_defined_variable(literal, literal >> 1 in inputs, place))
    outputs = [_read_literals(stream, place, header, 1)[0] for _ in range(header.outputs)]
    gates: dict[int, Gate] = {}
    for literal, *fanins in (_binary_gates if binary else _text_gates)(stream, place, header):
        taken = literal >> 1 in gates or literal >> 1 in inputs
        gates[_defined_variable(literal, taken, place)] = Gate(tuple(fanins), AND)
    place.line = None
    if not _TRAILER.match(trailer := stream.read()):
        raise place.error(f"more follows the {header.gates:,} gates that its header promises")
    try:
        circuit = connect(inputs, gates, outputs)
    except CycleError as error:
        raise place.error(f"a cycle: literal {2 * error.signal} feeds itself") from None
    except UndrivenError as error:
        raise place.error(f"literal {2 * error.signal} is used but never defined") from None
    symbols = _read_symbols(trailer)
    return replace(
        circuit,
        input_labels=[symbols.get(f"i{bit}", "") for bit in range(header.inputs)],
        output_labels=[symbols.get(f"o{bit}", "") for bit in range(header.outputs)],
    )


def _read_symbols(trailer: bytes) -> dict[str, str]:
    """The label of each `i0` or `o0`, up to the comments."""
    lines = (line.split(None, 1) for line in trailer.decode(errors="replace").splitlines())
    symbols = takewhile(lambda words: words[:1] != ["c"], lines)
    return {words[0]: words[1].strip() for words in symbols if len(words) == 2}


def _read_words(stream: io.BytesIO, place: Place) -> list[str]:
    while line := stream.readline():
        place.line = (place.line or 0) + 1
        if words := line.decode(errors="replace").split():
            return words
    raise place.error("the file is cut off")


def _read_header(stream: io.BytesIO, place: Place, form: str) -> _Header:
    words = _read_words(stream, place)
    if words[0] != form or not 6 <= len(words) <= 10:
        raise place.error(
            f"expected 'aag M I L O A' or 'aig M I L O A', not {shown(' '.join(words))}"
        )
    variables, inputs, latches, outputs, gates, *properties = map(place.number, words[1:])
    if latches:
        raise place.error(NO_LATCHES)
    if any(properties):
        raise place.error("it has properties or constraints for a model checker; use plain outputs")
    place.check_inputs(inputs)
    place.check_outputs(outputs)
    unused = variables - inputs - gates
    if variables >> 31 or unused < 0 or (unused and form == "aig"):
        raise place.error(
            f"{variables:,} variables do not go with {inputs} inputs and {gates:,} gates"
        )
    return _Header(variables, inputs, outputs, gates)


def _read_literals(stream: io.BytesIO, place: Place, header: _Header, count: int) -> list[int]:
    literals = [place.number(word) for word in _read_words(stream, place)]
    stream.seek(-1, io.SEEK_CUR)
    # With another digit, the last literal would be valid too, and the circuit a different one.
    if stream.read(1).isdigit() and 0 < 10 * literals[-1] <= 2 * header.variables + 1:
        raise place.error("the file may be cut off within a number; if not, end its last line")
    if len(literals) != count:
        raise place.error(
            f"the line has {len(literals)} literals, not {count}; it is mistyped or cut off"
        )
    if max(literals) >> 1 > header.variables:
        raise place.error(f"literal {max(literals)} is beyond the header's largest variable")
    return literals


def _defined_variable(literal: int, taken: bool, place: Place) -> int:
    if literal < 2 or literal & 1:
        raise place.error(f"literal {literal} cannot be defined: it is constant or inverted")
    if taken:
        raise place.error(f"literal {literal} is defined twice")
    return literal >> 1


def _text_gates(stream: io.BytesIO, place: Place, header: _Header) -> Iterator[list[int]]:
    for _ in range(header.gates):
        yield _read_literals(stream, place, header, 3)


def _binary_gates(stream: io.BytesIO, place: Place, header: _Header) -> Iterator[list[int]]:
    place.line = None
    for variable in range(header.inputs + 1, header.variables + 1):
        first = 2 * variable - _read_delta(stream, place)
        second = first - _read_delta(stream, place)
        if second < 0:
            raise place.error(f"the gate of literal {2 * variable} is damaged")
        yield [2 * variable, first, second]


def _read_delta(stream: io.BytesIO, place: Place) -> int:
    """Seven bits a byte, least significant first. The top bit says that more follow."""
    delta = 0
    for shift in range(0, 35, 7):
        byte = stream.read(1)
        if not byte:
            raise place.error("the file is cut off among its gates")
        delta |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return delta
    raise place.error("a gate is damaged: it holds a number of over 32 bits")
