"""Mounted implants as the firmware sees them: records of fields and names."""

from collections.abc import Mapping

from olddog_implants.diagram.diagram import COVERED, TERMINAL
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import WORD_MAX, escape, name_key
from olddog_implants.schema.scale import Scale

from ..language.mounts import Mount, Mounts
from .heap import Heap, pack_words
from .memory_map import DIRECTORY
from .records import (
    EMPTY_DIRECTORY_AT,
    FieldRecord,
    Header,
    MountRecord,
    ScaleRecord,
    VocabularyRecord,
)


def directory_bytes(
    mounts: Mounts, first_nodes: Mapping[Mount, int], far_names: Mapping[Mount, Heap] | None = None
) -> bytes:
    """The memory from `DIRECTORY` on.

    `first_nodes` gives the number that each mount's node 1 takes. Its vocabularies go into the
    directory too, unless `far_names` has another heap for them.
    """
    heap = Heap(DIRECTORY + EMPTY_DIRECTORY_AT + Header.SIZE)
    # First, so that these bytes are the same in every directory.
    empty = [_nothing_mounted(heap), 0, heap.words([0]), heap.symbols({})]
    records = {
        mount: _mount(heap, (far_names or {}).get(mount, heap), mount, first_nodes[mount])
        for mount in mounts
    }
    header = empty
    if mounts.first:
        header = [
            records[mounts.first],
            records[mounts.first_bank] if mounts.first_bank else 0,
            heap.words([*(records[mount] for mount in mounts.windows), 0]),
            heap.symbols({key: records[mount] for key, mount in mounts.by_name.items()}),
        ]
    return pack_words(header + empty) + heap.content


def _nothing_mounted(heap: Heap) -> int:
    """Stands in as the selected implant: no fields, no names, and zero everywhere."""
    empty = heap.symbols({})
    record = dict.fromkeys(MountRecord.__members__, 0)
    return heap.records(
        MountRecord, [{**record, "INPUTS_BY_NAME": empty, "VOCABULARIES_BY_NAME": empty}]
    )


def _mount(heap: Heap, names: Heap, mount: Mount, first_node: int) -> int:
    schema, diagram = mount.implant.schema, mount.implant.diagram
    vocabularies = {each: _vocabulary(names, each) for each in schema.vocabularies}
    fields = [_field(heap, field, vocabularies) for field in schema.inputs + schema.outputs]
    inputs = heap.records(FieldRecord, fields)
    record = {
        "NAME": heap.text(escape(mount.implant.name)),
        "IS_BANK": mount.base is None,
        "BASE": mount.start,
        "ADDRESS_MASK": mount.size - 1,
        "ROOT": TERMINAL if diagram.root == TERMINAL else diagram.root + first_node - 1,
        "ROOT_WORD": diagram.root_toggle & WORD_MAX,
        "ROOT_COVERED": diagram.root_toggle // COVERED,
        "ORDER": heap.add(bytes(diagram.order)),
        "LEVELS": len(diagram.order),
        "INPUTS": inputs,
        "OUTPUTS": inputs + FieldRecord.SIZE * len(schema.inputs),
        "FIELDS_END": inputs + FieldRecord.SIZE * len(fields),
        "INPUTS_BY_NAME": heap.symbols(
            {
                name_key(field.name): inputs + FieldRecord.SIZE * index
                for index, field in enumerate(schema.inputs)
            }
        ),
        "VOCABULARIES_BY_NAME": heap.symbols(
            {name_key(each.name): address for each, address in vocabularies.items()}
        ),
        "REQUIRED": sum(field.top << field.shift for field in schema.inputs if not field.is_flags),
    }
    return heap.records(MountRecord, [record])


def _field(heap: Heap, field: Field, vocabularies: Mapping[Vocabulary, int]) -> dict[str, int]:
    return {
        "NAME": heap.text(escape(field.name)),
        "SHIFT": field.shift,
        "TOP": field.top,
        "VOCABULARY": vocabularies[field.vocabulary] if field.vocabulary else 0,
        "SCALE": _scale(heap, field.scale) if field.scale else 0,
    }


def _vocabulary(heap: Heap, vocabulary: Vocabulary) -> int:
    codes, flags = vocabulary.codes, vocabulary.flags
    record = {
        "IS_FLAGS": flags,
        "ALL_FLAGS": sum(codes.values()) if flags else 0,
        "CODES_BY_NAME": heap.symbols({name_key(name): code for name, code in codes.items()}),
        "NAMES_BY_CODE": heap.index(
            (code, heap.text(escape(name, flag=flags))) for name, code in codes.items()
        ),
    }
    return heap.records(VocabularyRecord, [record])


def _scale(heap: Heap, scale: Scale) -> int:
    record = {
        "PLACES": scale.places,
        "IS_DATE": scale.date,
        "MINIMUM_SIZE": abs(scale.minimum),
        "MINIMUM_NEGATIVE": scale.minimum < 0,
        "OPEN_BELOW": scale.open_below,
        "OPEN_ABOVE": scale.open_above,
    }
    return heap.records(ScaleRecord, [record])
