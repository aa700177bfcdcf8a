"""A small diagram, or one query's path, as an SVG picture: a row for each bit that is tested."""

import unicodedata
from collections.abc import Sequence
from statistics import fmean
from xml.etree import ElementTree

from olddog_implants.diagram.diagram import TERMINAL, Diagram
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import query_label

from ..labels import answer_label, bit_label, printable, toggle_label
from .text import walk

MAX_NODES = 200

_FONT = 12
_LETTER = 7.3  # the width of one, in a monospaced font of that size
_MARGIN, _LINE, _ROW, _GAP, _BOX = 20, 18, 64, 22, 22
_INK, _FAINT, _PATH, _BAND = "#1f2933", "#8793a1", "#c2410c", "#f1f4f7"
_LEGEND = "Dashed: the bit is 0. Solid: it is 1, and the node's ⊕ goes into the result. ■ ends."


def svg_picture(implant: Implant, address: int | None = None) -> bytes:
    """With an address, its path is marked, and stands alone if the diagram is large."""
    diagram, schema = implant.diagram, implant.schema
    small = diagram.nodes <= MAX_NODES
    captions = [f"{implant.name}: {diagram.nodes:,} nodes"]
    if address is not None:
        answer = answer_label(schema, diagram.read(address))
        captions += [query_label(schema, address), f"→ {answer}"]
    elif not small:
        raise OlddogError(
            f"{implant.name} has {diagram.nodes:,} nodes, and a picture holds {MAX_NODES}: "
            "draw one query's path with --path"
        )
    taken = {} if address is None else {step.node: step.value for step in walk(diagram, address)}
    nodes = range(diagram.nodes, TERMINAL, -1) if small else list(taken)
    return _Picture(implant, nodes, taken, [*captions, _LEGEND]).draw()


def _width(text: str) -> float:
    return _LETTER * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in printable(text))


class _Picture:
    """The start is drawn as one more node, with the number after the last."""

    def __init__(
        self, implant: Implant, nodes: Sequence[int], taken: dict[int, int], captions: list[str]
    ) -> None:
        diagram, schema = implant.diagram, implant.schema
        start = diagram.nodes + 1
        self._captions = captions
        self._taken = taken | {start: 1, TERMINAL: 0} if taken else {}
        self._labels = {
            node: f"{node} {toggle_label(schema, diagram.toggle.item(node))}".strip()
            for node in nodes
        }
        self._labels[start] = f"start {toggle_label(schema, diagram.root_toggle)}".strip()
        self._labels[TERMINAL] = "end"
        self._edges = [(start, 1, diagram.root), *_edges(diagram, nodes, taken)]
        levels = ([n for n in nodes if diagram.bit[n] == bit] for bit in diagram.order)
        rows = [(bit_label(schema.inputs, diagram.bit.item(row[0])), row) for row in levels if row]
        self._rows = [("", [start]), *rows, *([("", [TERMINAL])] if taken else [])]
        self._top = _MARGIN + _LINE * len(captions)
        left = 2 * _MARGIN + max(_width(label) for label, _ in self._rows)
        span = max(sum(self._box_width(node) + _GAP for node in row) for _, row in self._rows)
        self._places = self._arrange(left, span)
        width = max(left + span, _MARGIN + max(map(_width, captions))) + _MARGIN
        self._size = round(width), self._top + _ROW * len(self._rows) + _MARGIN
        self._svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")

    def _box_width(self, node: int) -> float:
        return _width(self._labels[node]) + _BOX / 2

    def _arrange(self, left: float, span: float) -> dict[int, tuple[float, float]]:
        """Each row is spread evenly, in the order of its nodes' parents."""
        places: dict[int, tuple[float, float]] = {}

        def under_parents(node: int) -> float:
            parents = (parent for parent, _, child in self._edges if child == node)
            return fmean([places[parent][0] for parent in parents] or [0])

        for index, (_, row) in enumerate(self._rows):
            x, gap = left, (span - sum(map(self._box_width, row))) / len(row)
            for node in sorted(row, key=under_parents):
                room = self._box_width(node) + gap
                places[node] = x + room / 2, self._top + _ROW * (index + 0.5)
                x += room
        return places

    def draw(self) -> bytes:
        width, height = self._size
        self._svg.attrib |= {"width": str(width), "height": str(height), "fill": _INK}
        self._svg.attrib |= {"font-family": "DejaVu Sans Mono, monospace", "font-size": str(_FONT)}
        self._add("rect", width=width, height=height, fill="white")
        for index, caption in enumerate(self._captions):
            self._add("text", caption, x=_MARGIN, y=_MARGIN + _LINE * index)
        for index, (label, _) in enumerate(self._rows):
            y = self._top + _ROW * index
            self._add("rect", y=y, width=width, height=_ROW, fill=_BAND if index % 2 else "none")
            self._add("text", label, x=_MARGIN, y=y + _ROW / 2 + _FONT / 3)
        for edge in sorted(self._edges, key=lambda edge: self._taken.get(edge[0]) == edge[1]):
            self._draw_edge(*edge)
        for node in self._places:
            self._draw_node(node)
        ElementTree.indent(self._svg)
        return ElementTree.tostring(self._svg, encoding="unicode").encode() + b"\n"

    def _draw_edge(self, parent: int, value: int, child: int) -> None:
        (x1, y1), (x2, y2) = self._places[parent], self._places.get(child, (0, 0))
        side, on_path = 2 * value - 1, self._taken.get(parent) == value
        y1, y2 = y1 + _BOX / 2, y2 - _BOX / 2
        if child == TERMINAL and not on_path:
            # Drawn in full, the many edges to the end would hide the rest.
            x2, y2 = x1 + 12 * side, y1 + 16
            self._add("rect", x=x2 - 3, y=y2, width=6, height=6, fill=_FAINT)
        # A long edge bows out, so as not to run through the nodes straight below its parent.
        bow, bend = side * min((y2 - y1) / 3, 70), (y2 - y1) / 3
        self._add(
            "path",
            d=f"M{x1 + 4 * side:.0f},{y1:.0f} C{x1 + bow:.0f},{y1 + bend:.0f} "
            f"{x2 + bow:.0f},{y2 - bend:.0f} {x2:.0f},{y2:.0f}",
            fill="none",
            stroke=_PATH if on_path else _FAINT,
            stroke_width=2.5 if on_path else 1,
            stroke_dasharray="none" if value else "5 4",
        )

    def _draw_node(self, node: int) -> None:
        (x, y), width = self._places[node], self._box_width(node)
        stroke = _PATH if node in self._taken else _INK
        box = {"x": x - width / 2, "y": y - _BOX / 2, "width": width, "height": _BOX, "rx": 6}
        self._add("rect", "", **box, fill="white", stroke=stroke)
        self._add("text", self._labels[node], x=x, y=y + _FONT / 3, text_anchor="middle")

    def _add(self, tag: str, text: str = "", /, **attributes: str | float) -> None:
        spelled = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:g}"
            for name, value in attributes.items()
        }
        ElementTree.SubElement(self._svg, tag, spelled).text = printable(text)


def _edges(
    diagram: Diagram, nodes: Sequence[int], taken: dict[int, int]
) -> list[tuple[int, int, int]]:
    """Parent, the bit's value and child. Of a path that stands alone, only its own edges."""
    whole = len(nodes) == diagram.nodes
    return [
        (node, value, children.item(node))
        for node in nodes
        for value, children in enumerate([diagram.low, diagram.high])
        if whole or taken[node] == value
    ]
