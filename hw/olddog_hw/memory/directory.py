"""Mounted implants as the firmware sees them: records of fields and names."""

from collections.abc import Mapping

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import WORD_BITS, WORD_MAX, escape
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import parse_value

from ..language.mounts import Mount, Mounts
from .heap import Heap, pack_words
from .nodes import roots
from .records import (
    CODE_BYTES,
    EMPTY_DIRECTORY_AT,
    UNLISTED_SYMBOL,
    FieldRecord,
    Header,
    MountRecord,
    ScaleKind,
    ScaleRecord,
    VocabularyRecord,
    name_symbol,
)
from .wide_records import wide_field, wide_mount


def directory_bytes(
    start: int,
    mounts: Mounts,
    first_nodes: Mapping[Mount, int],
    far_names: Mapping[Mount, Heap] | None = None,
) -> bytes:
    """The memory from the firmware's end, `start`, on.

    `first_nodes` gives the number that each mount's node 1 takes. Its fields and vocabularies go
    into the directory too, unless `far_names` has another heap for them.
    """
    heap = Heap(start + EMPTY_DIRECTORY_AT + Header.SIZE)
    # First, so that these bytes are the same in every directory.
    nothing = heap.table({})
    empty = [_nothing_mounted(heap, nothing), 0, heap.words([0]), nothing]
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
            _by_name(heap, {key: records[mount] for key, mount in mounts.by_name.items()}),
        ]
    return pack_words(header + empty) + heap.content


def _by_name(heap: Heap, addresses: Mapping[str, int]) -> int:
    return heap.table({name_symbol(name): pack_words([at]) for name, at in addresses.items()})


def _nothing_mounted(heap: Heap, nothing: int) -> int:
    """Stands in as the selected implant: no fields, no names, and zero everywhere."""
    tables = dict.fromkeys(["INPUTS_BY_NAME", "VOCABULARIES_BY_NAME"], nothing)
    return heap.records(MountRecord, [dict.fromkeys(MountRecord.__members__, 0) | tables])


def _mount(heap: Heap, names: Heap, mount: Mount, first_node: int) -> int:
    implant = mount.implant
    schema, diagram = implant.schema, implant.diagram
    fields = _Fields(names, mount)
    defaults = required = 0
    for field in schema.inputs:
        if field.name in implant.declarations.defaults:
            defaults |= parse_value(field, implant.declarations.defaults[field.name]) << field.shift
        elif not field.is_flags:
            required |= field.top << field.shift
    starts = roots(implant, first_node)
    record = {
        "NAME": names.text(escape(implant.name)),
        "IS_BANK": mount.base is None,
        "BASE": mount.start,
        "ADDRESS_MASK": mount.size - 1 & WORD_MAX,
        "ROOT": starts[0].node,
        "ROOT_WORD": starts[0].word,
        "ROOT_COVERED": diagram.root_toggle >> diagram.word_bits,
        "ORDER": 0 if schema.is_wide else names.add(bytes(diagram.order)),
        "LEVELS": len(diagram.order),
        "INPUTS": fields.at(0),
        "OUTPUTS": fields.at(len(schema.inputs)),
        "FIELDS_END": fields.at(len(schema.inputs + schema.outputs)),
        "INPUTS_BY_NAME": _by_name(
            names, {field.name: fields.at(index) for index, field in enumerate(schema.inputs)}
        ),
        "VOCABULARIES_BY_NAME": _by_name(
            names, {each.name: address for each, address in fields.vocabularies.items()}
        ),
        "REQUIRED": required & WORD_MAX,
        "DEFAULTS": defaults & WORD_MAX,
        "WIDE": schema.is_wide and wide_mount(heap, diagram.order, starts, required, defaults),
    }
    return heap.records(MountRecord, [record])


class _Fields:
    """Lays out a mount's field records and their vocabularies."""

    def __init__(self, heap: Heap, mount: Mount) -> None:
        self._heap, self._aliases = heap, mount.implant.declarations.spellings
        schema = mount.implant.schema
        # The fields that share a vocabulary with a wide one are read and written as wide too.
        self._wide = {f.vocabulary for f in schema.inputs + schema.outputs if f.bits > WORD_BITS}
        self._codes: dict[Vocabulary, int] = {}
        self.vocabularies = {each: self._vocabulary(each) for each in schema.vocabularies}
        records = [
            self._field(field, is_first=not index, is_input=side is schema.inputs)
            for side in (schema.inputs, schema.outputs)
            for index, field in enumerate(side)
        ]
        self._start = heap.records(FieldRecord, records)

    def at(self, index: int) -> int:
        return self._start + index * FieldRecord.SIZE

    def _field(self, field: Field, *, is_first: bool, is_input: bool) -> dict[str, int]:
        heap, vocabulary = self._heap, field.vocabulary
        is_wide = vocabulary in self._wide if vocabulary else field.is_wide
        return {
            "LABEL": heap.text(f"{'' if is_first else '; '}{escape(field.name)}: "),
            "SHIFT": field.shift,
            "TOP": field.top & WORD_MAX,
            "VOCABULARY": self.vocabularies[vocabulary] if vocabulary else 0,
            "CODES_BY_NAME": self._spellings(field) if is_input else 0,
            "SEPARATOR": ord("," if field.is_flags else ";"),
            "SCALE": _scale(heap, field.scale, is_input) if field.scale else 0,
            "WIDE": is_wide and wide_field(heap, field),
        }

    def _spellings(self, field: Field) -> int:
        vocabulary, aliases = field.vocabulary, self._aliases.get(field.name)
        if vocabulary is None or (aliases is None and field.unlisted is None):
            return self._codes[vocabulary] if vocabulary else 0
        names = aliases.by_key if aliases else {}
        codes = {key: vocabulary.codes[names[key]] for key in names} | vocabulary.spellings.by_key
        return self._code_table(vocabulary, codes, field.unlisted)

    def _code_table(
        self, vocabulary: Vocabulary, codes: Mapping[str, int], unlisted: int | None = None
    ) -> int:
        symbols = {name_symbol(name): self._code(vocabulary, code) for name, code in codes.items()}
        if unlisted is not None:
            symbols[UNLISTED_SYMBOL] = self._code(vocabulary, unlisted)
        return self._heap.table(symbols)

    def _code(self, vocabulary: Vocabulary, code: int) -> bytes:
        return code.to_bytes(CODE_BYTES if vocabulary in self._wide else 4, "little")

    def _vocabulary(self, vocabulary: Vocabulary) -> int:
        heap, codes, flags = self._heap, vocabulary.codes, vocabulary.flags
        self._codes[vocabulary] = self._code_table(vocabulary, vocabulary.spellings.by_key)
        names = {
            self._code(vocabulary, code): escape(name, flag=flags).encode() + b"\0"
            for name, code in codes.items()
        }
        record = {
            "IS_FLAGS": flags,
            "ALL_FLAGS": sum(codes.values()) & WORD_MAX if flags else 0,
            "CODES_BY_NAME": self._codes[vocabulary],
            "NAMES_BY_CODE": heap.table(names),
        }
        return heap.records(VocabularyRecord, [record])


def _scale(heap: Heap, scale: Scale, is_input: bool) -> int:
    record = {
        "PLACES": scale.places or scale.time or scale.prefix,
        "KIND": ScaleKind[scale.kind.upper()],
        "MINIMUM_SIZE": abs(scale.minimum) & WORD_MAX,
        "MINIMUM_NEGATIVE": scale.minimum < 0,
        "OPEN_BELOW": scale.open_below and is_input,
        "OPEN_ABOVE": scale.open_above and is_input,
    }
    return heap.records(ScaleRecord, [record])
