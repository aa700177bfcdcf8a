"""What the directory holds for a wide implant, beside the records that every implant has."""

from collections.abc import Sequence

from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import MAX_SIDE_BITS

from .bands import Bands
from .heap import Heap
from .memory_map import WIDE_ADDRESS, WIDE_BANDS
from .nodes import Root
from .records import NUMBER_BYTES, MoveRecord, WideFieldRecord, WideMountRecord


def wide_mount(
    heap: Heap, order: Sequence[int], roots: Sequence[Root], required: int, defaults: int
) -> int:
    bands = Bands.of(order).moves[::-1]
    is_in_place = all(len(some) == 1 and some[0].word == at for at, some in enumerate(bands))
    moves = [
        {"FROM": WIDE_ADDRESS + 4 * word, "MASK": mask, "ROTATION": by, "INTO": WIDE_BANDS + 4 * at}
        for at, some in enumerate([] if is_in_place else bands)
        for word, mask, by in some
    ]
    next_slice = 0
    for root in reversed(roots[1:]):
        next_slice = heap.words([root.node, root.word, next_slice])
    record = {
        "ROOT": roots[0].node,
        "ROOT_WORD": roots[0].word,
        "NEXT_SLICE": next_slice,
        "FIRST_BAND": (WIDE_ADDRESS if is_in_place else WIDE_BANDS) + 4 * (len(bands) - 1),
        "MOVES": heap.records(MoveRecord, moves),
        "MOVES_END": heap.end,
        "REQUIRED": heap.add(required.to_bytes(MAX_SIDE_BITS // 8, "little")),
        "DEFAULTS": heap.add(defaults.to_bytes(MAX_SIDE_BITS // 8, "little")),
    }
    return heap.records(WideMountRecord, [record])


def wide_field(heap: Heap, field: Field) -> int:
    def number(value: int) -> int:
        return heap.add(value.to_bytes(NUMBER_BYTES, "little", signed=True))

    minimum = field.scale.minimum if field.scale else 0
    flags = field.vocabulary.codes.values() if field.vocabulary and field.is_flags else ()
    record = {
        "TOP": number(field.top),
        "MINIMUM": number(minimum),
        "MINUS_MINIMUM": number(-minimum),
        "ALL_FLAGS": number(sum(flags)),
    }
    return heap.records(WideFieldRecord, [record])
