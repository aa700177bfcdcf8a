"""A diagram, or one query's path through it, as lines of text."""

from typing import NamedTuple

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import query_label

from ..labels import aligned, answer_label, bit_label, printable, toggle_label


class Step(NamedTuple):
    node: int
    bit: int
    value: int  # of that bit in the address
    toggle: int  # what this step XORs into the result


def walk(diagram: Diagram, address: int) -> list[Step]:
    steps, node = [], diagram.root
    while node != TERMINAL:
        bit = diagram.bit.item(node)
        value = address >> bit & 1
        steps.append(Step(node, bit, value, diagram.toggle.item(node) * value))
        node = (diagram.high if value else diagram.low).item(node)
    return steps


def path_lines(implant: Implant, address: int) -> list[str]:
    schema, diagram = implant.schema, implant.diagram
    rows = [
        ["node", "tests", "finds", "result"],
        ["start", "", "", toggle_label(schema, diagram.root_toggle)],
    ]
    rows += [
        [str(node), bit_label(schema.inputs, bit), str(value), toggle_label(schema, toggle)]
        for node, bit, value, toggle in walk(diagram, address)
    ]
    query, answer = query_label(schema, address), answer_label(schema, diagram.read(address))
    return [printable(query), *(f"  {line}" for line in aligned(rows)), printable(f"→ {answer}")]


def diagram_lines(implant: Implant) -> list[str]:
    schema, diagram = implant.schema, implant.diagram

    def to(node: int) -> str:
        return "end" if node == TERMINAL else str(node)

    rows = [
        ["node", "tests", "on 0", "on 1", "result"],
        ["start", "", "", to(diagram.root), toggle_label(schema, diagram.root_toggle)],
    ]
    for node in range(diagram.nodes, TERMINAL, -1):
        edges = to(diagram.low.item(node)), to(diagram.high.item(node))
        tested = bit_label(schema.inputs, diagram.bit.item(node))
        rows.append([str(node), tested, *edges, toggle_label(schema, diagram.toggle.item(node))])
    return aligned(rows)
