"""Reads BDDs in CUDD's DDDMP format, ASCII and binary, as circuits of multiplexers."""

import io
import re
from collections.abc import Iterator

from olddog_implants.support.encodings import decode_text
from olddog_implants.support.messages import shown

from .circuit import FALSE, MUX, TRUE, Circuit, Gate, input_literal
from .position import Place

_BINARY_MODE = re.compile(rb"^[ \t]*\.mode[ \t]+B\s", re.MULTILINE)
_NODES = re.compile(rb"^[ \t]*\.nodes[ \t\r]*\n", re.MULTILINE)
# In the binary form, a zero byte and an index into this stand for one of these bytes.
_ESCAPED = b"\x00\n\r\x1a"
# How a binary node gives its variable and each of its children.
_TERMINAL, _ABSOLUTE, _RELATIVE, _NEXT = range(4)
# Besides CUDD's spellings, those that OxiDD writes.
_CONSTANTS = {"1": TRUE, "T": TRUE, "0": FALSE, "F": FALSE}


def read_dddmp(data: bytes, name: str) -> Circuit:
    binary = bool(_BINARY_MODE.search(data))
    if not binary:
        data = decode_text(data, name).encode()
    mark = _NODES.search(data)
    if not mark:
        raise Place(name).error("it has no .nodes line; it is cut off, or not a DDDMP file")
    header, body = _Header(data[: mark.start()], name), data[mark.end() :]
    order, roots, count = header.order(), header.roots(), header.number(".nnodes")
    if count > len(body):
        raise header.at(".nnodes").error(
            f"it promises {count:,} nodes; it is cut off, or that is wrong"
        )
    if binary:
        nodes = _Nodes(order, Place(name))
        _read_binary(io.BytesIO(body), count, nodes)
    else:
        nodes = _Nodes(order, Place(name, data.count(b"\n", 0, mark.end())))
        _read_text(body, count, header.has_labels(), nodes)
    nodes.place = header.at(".rootids")
    labels, every_label = header.words(".suppvarnames"), header.words(".orderedvarnames")
    return Circuit(
        len(order),
        nodes.gates,
        [nodes.literal(root) for root in roots],
        order,
        # Version 1.0 lists the supporting variables as .varnames, and later ones all variables.
        input_labels=labels or header.words(".varnames"),
        output_labels=header.words(".rootnames"),
        unread_labels=[label for label in every_label if label not in labels],
    )


def _lines(text: bytes, place: Place) -> Iterator[list[str]]:
    for line in text.decode(errors="replace").split("\n"):
        place.line = (place.line or 0) + 1
        words = line.split()
        # A name may hold a #, so only a word that starts with one opens a comment.
        end = next((at for at, word in enumerate(words) if word[0] == "#"), None)
        if words[:end]:
            yield words[:end]


def _signed(text: str, place: Place) -> int:
    return -place.number(text[1:]) if text.startswith("-") else place.number(text)


class _Header:
    def __init__(self, text: bytes, name: str) -> None:
        self._name = name
        self._entries: dict[str, tuple[int | None, list[str]]] = {}
        place = Place(name)
        values: list[str] | None = None
        for words in _lines(text, place):
            if words[0].startswith("."):
                if words[0] in self._entries:
                    raise place.error(f"{shown(words[0])} is given twice")
                values = words[1:]
                self._entries[words[0]] = (place.line, values)
            elif values is None:
                raise place.error(f"{shown(words[0])} does not start a DDDMP file")
            else:
                values += words
        if ".add" in self._entries:
            raise self.at(".add").error("it holds an ADD; store one BDD for each output bit")

    def at(self, keyword: str) -> Place:
        if keyword not in self._entries:
            raise Place(self._name).error(f"its header lacks {keyword}")
        return Place(self._name, self._entries[keyword][0])

    def words(self, keyword: str) -> list[str]:
        return self._entries.get(keyword, (None, []))[1]

    def number(self, keyword: str) -> int:
        return self.at(keyword).number(" ".join(self._entries[keyword][1]))

    def _numbers(self, keyword: str, count: int) -> list[int]:
        place, values = self.at(keyword), self._entries[keyword][1]
        if len(values) != count:
            raise place.error(f"{keyword} has {len(values)} entries, not {count}")
        return [_signed(value, place) for value in values]

    def has_labels(self) -> bool:
        """Whether each line of text has a column for the variable's id, level or name."""
        kind = self.number(".varinfo") if ".varinfo" in self._entries else 0
        if kind > 4:
            raise self.at(".varinfo").error(f".varinfo is 0 to 4, not {kind}")
        return kind != 4

    def order(self) -> tuple[int, ...]:
        """The address bits from the root down. A node names its variable by a place in this."""
        count = self.number(".nsuppvars")
        self.at(".nsuppvars").check_inputs(count)
        for keyword in (".ids", ".permids"):
            numbers = self._numbers(keyword, count)
            if len(set(numbers)) != count or min(numbers, default=0) < 0:
                raise self.at(keyword).error(f"{keyword} has a negative or repeated entry")
        return tuple(sorted(range(count), key=self._numbers(".permids", count).__getitem__))

    def roots(self) -> list[int]:
        count = self.number(".nroots")
        self.at(".nroots").check_outputs(count)
        return self._numbers(".rootids", count)


class _Nodes:
    """The nodes so far. Their ids count from 1, and a negative id is a complemented edge."""

    def __init__(self, order: tuple[int, ...], place: Place) -> None:
        self.order = order
        self.place = place
        self.gates: list[Gate] = []
        self._literals: list[int] = []
        self._levels: list[int] = []

    def literal(self, node: int) -> int:
        if not 1 <= abs(node) <= len(self._literals):
            raise self.place.error(f"node {abs(node)} is used, but is not defined before that")
        return self._literals[abs(node) - 1] ^ (node < 0)

    def top_level(self, then: int, otherwise: int) -> int:
        self.literal(then), self.literal(otherwise)
        return min(self._levels[abs(then) - 1], self._levels[abs(otherwise) - 1])

    def add_constant(self, literal: int) -> None:
        self._literals.append(literal)
        self._levels.append(len(self.order))

    def add(self, level: int, then: int, otherwise: int) -> None:
        if not 0 <= level < self.top_level(then, otherwise):
            node = len(self._literals) + 1
            raise self.place.error(f"node {node} tests a variable that is unknown or out of order")
        fanins = (input_literal(self.order[level]), self.literal(then), self.literal(otherwise))
        self._literals.append(input_literal(len(self.order) + len(self.gates)))
        self._levels.append(level)
        self.gates.append(Gate(fanins, MUX))


def _read_text(body: bytes, count: int, has_labels: bool, nodes: _Nodes) -> None:
    place = nodes.place
    lines = _lines(body, place)
    for node in range(1, count + 1):
        words = next(lines, [])
        # CUDD leaves the labels out, whatever .varinfo says, when it was given none to write.
        if node == 1 and len(words) == 4:
            has_labels = False
        if len(words) != 4 + has_labels or words[0] != str(node):
            raise place.error(f"expected node {node} of {count}; the file is damaged or cut off")
        variable, then, otherwise = words[-3:]
        if (then, otherwise) != ("0", "0"):
            nodes.add(place.number(variable), _signed(then, place), _signed(otherwise, place))
        elif variable in _CONSTANTS:
            nodes.add_constant(_CONSTANTS[variable])
        else:
            raise place.error(f"a BDD's leaf is 0 or 1, not {shown(variable)}")
    if next(lines, None) != [".end"]:
        raise place.error(f"expected .end after {count} nodes; the file is damaged or cut off")


def _read_binary(stream: io.BytesIO, count: int, nodes: _Nodes) -> None:
    place = nodes.place
    for node in range(1, count + 1):
        code = _read_byte(stream, place)
        form = code >> 5 & 3
        if form == _TERMINAL:
            nodes.add_constant(TRUE)
            continue
        level = 1 if form == _NEXT else _read_number(stream, place)
        then = _read_child(stream, place, code >> 3 & 3, node)
        otherwise = _read_child(stream, place, code & 3, node)
        if form != _ABSOLUTE:
            level = nodes.top_level(then, otherwise) - level
        nodes.add(level, then, -otherwise if code & 4 else otherwise)
    if stream.read(4) != b".end":
        raise place.error(f"expected .end after {count} nodes; the file is damaged or cut off")


def _read_child(stream: io.BytesIO, place: Place, form: int, node: int) -> int:
    if form == _TERMINAL:
        return 1
    if form == _NEXT:
        return node - 1
    number = _read_number(stream, place)
    return number if form == _ABSOLUTE else max(node - number, 0)


def _read_number(stream: io.BytesIO, place: Place) -> int:
    """Seven bits a byte, most significant first. The lowest bit says that more follow."""
    number = 0
    for _ in range(4):
        byte = _read_byte(stream, place)
        number = number << 7 | byte >> 1
        if not byte & 1:
            return number
    raise place.error("a node is damaged: it holds a number of over 28 bits")


def _read_byte(stream: io.BytesIO, place: Place) -> int:
    byte = stream.read(1)
    if byte == b"\0" and (byte := stream.read(1)):
        byte = _ESCAPED[byte[0] : byte[0] + 1]
    if not byte:
        raise place.error("the file is damaged or cut off among its nodes")
    return byte[0]
