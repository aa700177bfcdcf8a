"""The rules of `zebes`, as a capability. They come from its facts, and not from the implant."""

from functools import cache

from olddog_implants.bundled.zebes import FACTS
from olddog_implants.bundled.zebes.facts import parse_facts
from olddog_implants.errors import QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.terms import parse_terms, spell_terms, spell_value
from olddog_implants.sources.policy import STUCK, WON, Move
from olddog_implants.support.encodings import read_text

from ..runtime.socket import STATE_ADDRESS
from .goals.capabilities import Action
from .goals.stages import Rejected


def move(action: Action) -> str:
    """Plays `next: ROOM; gain: ITEMS` if the rules allow it, and gives the new room."""
    implant, state = action.socket.implants[0], action.socket.live[STATE_ADDRESS]
    outputs, legal = implant.schema.outputs, _legal_moves(implant, state)
    try:
        played = parse_terms(outputs, action.output.removesuffix("."))
    except QueryError:
        played = None
    if played is None or played not in legal:
        replies = [f"I play {spell_terms(outputs, word)}" for word in legal]
        raise Rejected("The rules do not allow that move. Copy the advice exactly.", replies)
    action.socket.state = _after(implant, state, played)
    return spell_value(outputs[0], outputs[0].extract(played))


def moves_to_win(implant: Implant, state: int) -> int | None:
    """The fewest, by following the advice. None where the game cannot be won."""
    room, moves = implant.schema.inputs[0], 0
    while (name := spell_value(room, room.extract(state))) not in (WON, STUCK):
        state, moves = _after(implant, state, implant.lookup(state)), moves + 1
    return moves if name == WON else None


def _after(implant: Implant, state: int, played: int) -> int:
    """A move is laid out as a state is."""
    return played | implant.schema.inputs[1].extract(state)


def _legal_moves(implant: Implant, state: int) -> list[int]:
    room, items = (spell_value(field, field.extract(state)) for field in implant.schema.inputs)
    held, legal = set(items.split(", ")), []
    for rule in _rules():
        if rule.start == room and held.issuperset(rule.needs) and held.isdisjoint(rule.lacks):
            gain = ", ".join(set(rule.gains) - held)
            legal.append(parse_terms(implant.schema.outputs, f"next: {rule.end}; gain: {gain}"))
    return list(dict.fromkeys(legal))


@cache
def _rules() -> list[Move]:
    return parse_facts(read_text(FACTS))[1]
