"""What the directory holds for a wide implant, beside the records that every implant has."""

from collections.abc import Sequence

from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import MAX_SIDE_BITS

from .bands import Bands
from .heap import Heap
from .memory_map import WIDE_ADDRESS, WIDE_BANDS
from .nodes import Root
from .records import NUMBER_BYTES, MoveRecord, SliceRecord, WideFieldRecord, WideMountRecord


def wide_mount(
    heap: Heap, order: Sequence[int], roots: Sequence[Root], required: int, defaults: int
) -> int:
    words, moves = [], []
    for band, some in enumerate(Bands.of(order).moves):
        is_in_place = len(some) == 1
        words.append(WIDE_ADDRESS + 4 * some[0].word if is_in_place else WIDE_BANDS + 4 * band)
        moves += [
            {"FROM": WIDE_ADDRESS + 4 * word, "MASK": mask, "ROTATION": by, "INTO": words[-1]}
            for word, mask, by in ([] if is_in_place else some)
        ]
    record = {
        "REQUIRED": heap.add(required.to_bytes(MAX_SIDE_BITS // 8, "little")),
        "DEFAULTS": heap.add(defaults.to_bytes(MAX_SIDE_BITS // 8, "little")),
        "BANDS": heap.words(words),
        "MOVES": heap.records(MoveRecord, moves),
        "MOVES_END": heap.end,
        "SLICES": heap.records(SliceRecord, [{"ROOT": r.node, "ROOT_WORD": r.word} for r in roots]),
        "SLICES_END": heap.end,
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
