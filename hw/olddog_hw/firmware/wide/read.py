"""A wide implant's outputs at `WIDE_ADDRESS`. `memory/bands.py` explains the walks."""

from olddog_hw.compiler.intrinsics import inline, rarely, trail, walk, word
from olddog_hw.isa import NODE_BITS, TRAIL_COVERED_AT
from olddog_hw.memory.memory_map import WIDE_BANDS, WIDE_OUTPUTS
from olddog_hw.memory.records import MoveRecord, WideMountRecord
from olddog_implants.diagram.diagram import TERMINAL
from olddog_implants.schema.notation import WORD_BITS


def make_bands(move: int, end: int) -> None:
    while move != end:
        bits = word[word[move + MoveRecord.FROM]] & word[move + MoveRecord.MASK]
        rotation = word[move + MoveRecord.ROTATION]
        into = word[move + MoveRecord.INTO]
        word[into] = word[into] | bits << rotation | bits >> WORD_BITS - rotation
        move += MoveRecord.SIZE


@inline
def read_wide(wide: int) -> int:
    """Fills `WIDE_OUTPUTS`, and gives whether the walks flipped the covered bit."""
    first_band = word[wide + WideMountRecord.FIRST_BAND]
    if rarely(first_band >= WIDE_BANDS):
        make_bands(word[wide + WideMountRecord.MOVES], word[wide + WideMountRecord.MOVES_END])
    output = WIDE_OUTPUTS
    trails = 0
    part = wide
    while True:
        band = first_band
        node = word[part + WideMountRecord.ROOT]
        value = word[part + WideMountRecord.ROOT_WORD]
        while True:
            value ^= walk(word[band], node)
            stop = trail()
            trails ^= stop
            node = (stop & (1 << NODE_BITS) - 1) + 1
            band -= 4
            if node == TERMINAL + 1:
                break
        word[output] = value
        part = word[part + WideMountRecord.NEXT_SLICE]
        if rarely(part):
            output += 4
            continue
        return trails >> TRAIL_COVERED_AT
