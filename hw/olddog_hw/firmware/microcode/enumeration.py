"""`enumerate`: a depth-first search of the selected implant's diagram."""

from olddog_hw.compiler.intrinsics import State, address_of, byte, inline, send, step, trail, word
from olddog_hw.isa import NODE_BITS, TRAIL_BIT_AT
from olddog_hw.language.syntax import ASCII_SPELLING, MAX_HITS
from olddog_hw.memory.memory_map import HITS, LEVELS
from olddog_hw.memory.records import MountRecord

from ..kernel import faults
from ..kernel.output import fail, send_text
from ..kernel.state import Host, Selected
from ..text.numbers import send_dotted

# What is kept for each level on the way down.
_NODE = 0
_WORD = 4
_HITS_END = 8
_LEVEL_SIZE = 12


class Search(State):
    level: int
    node: int
    value: int
    address: int
    free: int
    hits_end: int
    visits_left: int


@inline
def bit_of_level() -> int:
    return byte[word[Selected.mount + MountRecord.ORDER] + Search.level]


def follow(bit: int) -> bool:
    """Go down a level. Gives whether the node tests that level's bit."""
    Search.level += 1
    if not Search.node:
        return False
    toggle = step(Search.address, Search.node)
    if trail() >> TRAIL_BIT_AT & 31 != bit:
        return False
    Search.node = trail() & (1 << NODE_BITS) - 1
    Search.value ^= toggle
    return True


def descend() -> None:
    """Take 0 wherever there is a choice, down to a hit or to a part that is all zeros."""
    while Search.node or Search.value:
        if Search.level == word[Selected.mount + MountRecord.LEVELS]:
            word[Search.hits_end] = Search.address
            Search.hits_end += 4
            return
        frame = LEVELS + Search.level * _LEVEL_SIZE
        word[frame + _NODE] = Search.node
        word[frame + _WORD] = Search.value
        word[frame + _HITS_END] = Search.hits_end
        bit = bit_of_level()
        Search.address &= ~(Search.free & 1 << bit)
        if follow(bit):
            if not Search.visits_left:
                fail(faults.LIMIT)
            Search.visits_left -= 1


def backtrack() -> bool:
    """Take 1 at the deepest choice that is left. Gives whether there was one."""
    while Search.level:
        Search.level -= 1
        bit = bit_of_level()
        if Search.free & ~Search.address & 1 << bit:
            frame = LEVELS + Search.level * _LEVEL_SIZE
            Search.node = word[frame + _NODE]
            Search.value = word[frame + _WORD]
            Search.address |= 1 << bit
            # Where the bit changes nothing and its 0 gave no hit, neither will its 1.
            if follow(bit) or Search.hits_end != word[frame + _HITS_END]:
                return True
            Search.level -= 1
    return False


def search(pattern: int, mask: int) -> None:
    base = word[Selected.mount + MountRecord.BASE]
    own_bits = word[Selected.mount + MountRecord.ADDRESS_MASK]
    Search.hits_end = HITS
    if (pattern ^ base) & ~mask > own_bits:
        return
    Search.level = 0
    Search.node = word[Selected.mount + MountRecord.ROOT]
    Search.value = word[Selected.mount + MountRecord.ROOT_WORD]
    Search.address = base | pattern & own_bits
    Search.free = mask
    Search.visits_left = Host.limit
    descend()
    while Search.hits_end <= HITS + 4 * MAX_HITS and backtrack():
        descend()


def send_addresses(pattern: int, mask: int) -> None:
    search(pattern, mask)
    if Search.hits_end == HITS:
        send_text(address_of("none"))
    for hit in range(HITS, Search.hits_end, 4):
        if hit != HITS:
            send(ord(" "))
        if hit == HITS + 4 * MAX_HITS:
            send_text(address_of(ASCII_SPELLING["…"]) if Host.ascii else address_of("…"))
        else:
            send(ord("#"))
            send_dotted(word[hit])
