"""Shortest-path policies for graphs whose moves need and give flags, by backward search.

A state is a place and a set of flags. The search keeps one BDD over the flags for each place, so
it covers every inventory without listing any.
"""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass
from functools import reduce
from operator import and_
from typing import Any

from oxidd.util import BooleanOperator

from ..bdd import DEFAULT_NODE_LIMIT
from ..bdd.space import Bdd, Function, Space
from ..compiler.source import Source
from ..errors import OlddogError
from ..schema.fields import Field, Schema, Vocabulary

WON = "won"
STUCK = "stuck"

_log = logging.getLogger("olddog.compile")


@dataclass(frozen=True)
class Move:
    """One step, open to whoever holds all that it `needs` and nothing that it `lacks`.

    Flags are gained for good. A move to `"won"` says where, and with what, the goal is reached.
    """

    start: str
    end: str
    needs: Sequence[str] = ()
    lacks: Sequence[str] = ()
    gains: Sequence[str] = ()

    def __post_init__(self) -> None:
        for part in "needs", "lacks", "gains":
            flags = getattr(self, part)
            # A lone name would otherwise be read letter by letter, and a set in any order.
            flags = [flags] if isinstance(flags, str) else flags
            ordered = sorted(flags, key=str) if isinstance(flags, set | frozenset) else flags
            object.__setattr__(self, part, tuple(ordered))
        for name in self.start, self.end, *self.flags:
            if not isinstance(name, str):
                raise OlddogError(f"places and flags are named by strings, not by {name!r}")
        if self.start in (WON, STUCK) or self.end == STUCK:
            raise OlddogError(f"{self}: '{WON}' can only end a move, and '{STUCK}' is reserved")

    @property
    def flags(self) -> tuple[str, ...]:
        return *self.needs, *self.lacks, *self.gains

    def __str__(self) -> str:
        parts = ("with", self.needs), ("without", self.lacks), ("gaining", self.gains)
        terms = [f"; {word} {', '.join(flags)}" for word, flags in parts if flags]
        return f"{self.start} to {self.end}{''.join(terms)}"


@dataclass
class _Edge:
    """Neighbouring moves that differ only in their conditions, and where they are the advice."""

    moves: list[Move]
    allowed: Bdd
    gained: Bdd
    advised: Bdd


class Policy(Source):
    """For every place and set of flags, the first move of a shortest way to the goal.

    Of moves that are equally good, the earliest is advised. `places` and `flags` fix the order of
    the codes and bits, which otherwise follows the moves.
    """

    def __init__(
        self,
        moves: Iterable[Move],
        *,
        places: Iterable[str] | None = None,
        flags: Iterable[str] | None = None,
        fields: tuple[str, str] = ("place", "flags"),
        name: str = "policy",
        description: str = "",
    ) -> None:
        self.name, self.description = name, description
        self.moves = list(moves)
        if not all(isinstance(move, Move) for move in self.moves):
            raise OlddogError(f"{name}: each move must be a Move(start, end, ...)")
        if not any(move.end == WON for move in self.moves):
            raise OlddogError(f"{name} has no goal: add a move to '{WON}'")
        ends = (end for move in self.moves for end in (move.start, move.end) if end != WON)
        self.places = _listed(places, ends, "places")
        self.flags = _listed(flags, (flag for move in self.moves for flag in move.flags), "flags")
        self.schema = _schema(self.places, self.flags, fields)
        graph = json.dumps([self.places, self.flags, [astuple(move) for move in self.moves]])
        self.provenance: dict[str, Any] = {
            "kind": "policy",
            "moves": len(self.moves),
            "sha256": hashlib.sha256(graph.encode()).hexdigest(),
        }
        self._edges: dict[str, list[_Edge]] | None = None

    def build(self, space: Space) -> Function:
        edges = self._solved(space.node_limit)
        copies: dict[Bdd, Bdd] = {}
        codes = {place: code for code, place in enumerate([*self.places, WON, STUCK], 1)}
        words = [[space.false] * (self.schema.output_bits + 1)]
        for place in self.places:
            space.collect_garbage()
            advice = [(e.moves[0], _copy(e.advised, space, copies)) for e in edges.get(place, [])]
            words.append([*self._word(advice, codes, space), space.true])
        *outputs, covered = _choose(words, space.bits[len(self.flags) :], space)
        return Function(space, outputs, covered)

    def _word(
        self, advice: list[tuple[Move, Bdd]], codes: dict[str, int], space: Space
    ) -> list[Bdd]:
        """The output bits at one place, as functions of the flags."""
        gain = dict.fromkeys(self.flags, space.false)
        after = [space.true if codes[STUCK] >> bit & 1 else space.false for bit in self._code_bits]
        for move, advised in advice:
            for flag in move.gains:
                gain[flag] |= advised
            for bit in self._code_bits:
                if (codes[move.end] ^ codes[STUCK]) >> bit & 1:
                    after[bit] ^= advised
        return [gain[flag] & ~space.bits[bit] for bit, flag in enumerate(self.flags)] + after

    @property
    def _code_bits(self) -> range:
        return range(self.schema.inputs[0].bits)

    def _solved(self, node_limit: int) -> dict[str, list[_Edge]]:
        """The edges out of each place. One search serves every variable order."""
        if self._edges is None:
            states = f"{len(self.places) << len(self.flags):,}"
            _log.info("searching backwards from the goal through %s states", states)
            space = Space(self.orders()[0], node_limit)
            edges = _edges(self.moves, dict(zip(self.flags, space.bits, strict=False)), space)
            _search_backwards(edges, space)
            self._edges = defaultdict(list)
            for edge in edges:
                self._edges[edge.moves[0].start].append(edge)
        return self._edges

    def explain(self, address: int) -> str | None:
        code = address >> len(self.flags)
        if not 1 <= code <= len(self.places):
            return None
        held = {flag for bit, flag in enumerate(self.flags) if address >> bit & 1}
        route = []
        place = self.places[code - 1]
        while move := self._advised(place, held):
            route.append(move)
            place, held = move.end, held | set(move.gains)
        if not route:
            return "no sequence of moves leads from here to the goal"
        return f"the move {route[0]} (steps to the goal: {len(route) - 1})"

    def _advised(self, place: str, held: set[str]) -> Move | None:
        values = [(bit, flag in held) for bit, flag in enumerate(self.flags)]
        for edge in self._solved(DEFAULT_NODE_LIMIT).get(place, []):
            if edge.advised.eval(values):
                open_moves = (move for move in edge.moves if held.issuperset(move.needs))
                return next(move for move in open_moves if held.isdisjoint(move.lacks))
        return None


def _listed(given: Iterable[str] | None, used: Iterable[str], what: str) -> list[str]:
    mentioned = dict.fromkeys(used)
    names = list(mentioned if given is None else given)
    if len(set(names)) < len(names):
        raise OlddogError(f"the {what} hold a name twice")
    if missing := mentioned.keys() - names:
        raise OlddogError(f"a move names {min(missing)!r}, which is not among the {what}")
    return names


def _schema(places: list[str], flags: list[str], fields: tuple[str, str]) -> Schema:
    if WON in places or STUCK in places:
        raise OlddogError(f"a place cannot be called '{WON}' or '{STUCK}'")
    # Code 0 stays free, so that addresses 0 and 1 can be live words.
    codes = {place: code for code, place in enumerate([*places, WON, STUCK], 1)}
    bits, names = len(codes).bit_length(), Vocabulary(f"{fields[0]}s", codes)
    inputs, outputs = [Field(fields[0], bits, names)], [Field("next", bits, names)]
    if flags:
        masks = Vocabulary(fields[1], {f: 1 << bit for bit, f in enumerate(flags)}, flags=True)
        inputs.append(Field(fields[1], len(flags), masks))
        outputs.append(Field("gain", len(flags), masks))
    return Schema(inputs, outputs)


def _edges(moves: list[Move], held: dict[str, Bdd], space: Space) -> list[_Edge]:
    edges: list[_Edge] = []
    previous = None
    for move in moves:
        if previous != (key := (move.start, move.end, move.gains)):
            gained = reduce(and_, (held[flag] for flag in move.gains), space.true)
            edges.append(_Edge([], space.false, gained, space.false))
            previous = key
        literals = [held[flag] for flag in move.needs] + [~held[flag] for flag in move.lacks]
        edges[-1].allowed |= reduce(and_, literals, space.true)
        edges[-1].moves.append(move)
    return edges


def _search_backwards(edges: list[_Edge], space: Space) -> None:
    """Fill in `advised`. Round n claims the states that are n moves from the goal."""
    arriving = defaultdict(list)
    for index, edge in enumerate(edges):
        arriving[edge.moves[0].end].append(index)
    unclaimed = {edge.moves[0].start: space.true for edge in edges}
    frontier = {WON: space.true}
    while frontier:
        reached: dict[str, Bdd] = {}
        for index in sorted(index for place in frontier for index in arriving[place]):
            edge = edges[index]
            move = edge.moves[0]
            onward = frontier[move.end]
            if move.gains:
                onward = onward.apply_exists(BooleanOperator.AND, edge.gained, edge.gained)
            claimed = onward & edge.allowed & unclaimed[move.start]
            if claimed.satisfiable():
                edge.advised |= claimed
                unclaimed[move.start] ^= claimed
                reached[move.start] = reached.get(move.start, space.false) | claimed
                space.collect_garbage()
        frontier = reached


def _copy(function: Bdd, space: Space, copies: dict[Bdd, Bdd]) -> Bdd:
    """The same function in another space."""
    if function not in copies:
        bit, cofactors = function.node_var(), function.cofactors()
        if bit is None or cofactors is None:
            return space.true if function.valid() else space.false
        high, low = (_copy(cofactor, space, copies) for cofactor in cofactors)
        copies[function] = space.bits[bit].ite(high, low)
    return copies[function]


def _choose(words: list[list[Bdd]], index: list[Bdd], space: Space) -> list[Bdd]:
    """`words[index]`, or zeros past the end."""
    for bit in index:
        words += [[space.false] * len(words[0])] * (len(words) % 2)
        words = [
            [bit.ite(one, zero) for zero, one in zip(even, odd, strict=True)]
            for even, odd in zip(words[::2], words[1::2], strict=True)
        ]
        space.collect_garbage()
    return words[0]
