"""A wide implant's outputs at `WIDE_ADDRESS`. `memory/bands.py` explains the walks."""

from olddog_hw.compiler.intrinsics import rarely, trail, walk, word
from olddog_hw.isa import NODE_BITS, TRAIL_COVERED_AT
from olddog_hw.memory.memory_map import WIDE_OUTPUTS
from olddog_hw.memory.records import MoveRecord, SliceRecord, WideMountRecord
from olddog_implants.schema.notation import WORD_BITS


def read_wide(wide: int) -> int:
    """Fills `WIDE_OUTPUTS`, and gives whether the walks flipped the covered bit."""
    move = word[wide + WideMountRecord.MOVES]
    while move != word[wide + WideMountRecord.MOVES_END]:
        bits = word[word[move + MoveRecord.FROM]] & word[move + MoveRecord.MASK]
        rotation = word[move + MoveRecord.ROTATION]
        into = word[move + MoveRecord.INTO]
        word[into] = word[into] | bits << rotation | bits >> WORD_BITS - rotation
        move += MoveRecord.SIZE
    output = WIDE_OUTPUTS
    trails = 0
    part = word[wide + WideMountRecord.SLICES]
    while True:
        band = word[wide + WideMountRecord.BANDS]
        node = word[part + SliceRecord.ROOT]
        value = word[part + SliceRecord.ROOT_WORD]
        while True:
            value ^= walk(word[word[band]], node)
            node = trail()
            trails ^= node
            node = (node & (1 << NODE_BITS) - 1) + 1
            band += 4
            if node == 1:
                break
        word[output] = value
        part += SliceRecord.SIZE
        if rarely(part != word[wide + WideMountRecord.SLICES_END]):
            output += 4
        else:
            return trails >> TRAIL_COVERED_AT
