"""The `.implant` file, as docs/reference/format.md lays it out.

Nothing is compressed, because compressors give other bytes from one version to the next.
"""

import hashlib
import json
import struct
from dataclasses import asdict
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .diagram.diagram import COVERED, TERMINAL, Diagram
from .errors import OlddogError
from .implant import Implant
from .schema.declarations import NO_DECLARATIONS, Declarations
from .schema.fields import Field, Schema, Vocabulary
from .schema.notation import WORD_BITS
from .schema.scale import Scale

SUFFIX = ".implant"
MAGIC = b"\x89OLDDOG\n"
VERSION = 1

# Magic, version, the header's length and the whole file's length.
_PREAMBLE = struct.Struct("<8sIIQ")
_CHECKSUM_BYTES = hashlib.sha256().digest_size

T = TypeVar("T")


def implant_to_bytes(implant: Implant) -> bytes:
    diagram, output_bits = implant.diagram, implant.schema.output_bits
    header = json.dumps(_header(implant), sort_keys=True, separators=(",", ":")).encode()
    toggle = _move_bit(diagram.toggle, WORD_BITS, output_bits)
    columns: list[NDArray[Any]] = [diagram.bit, diagram.low, diagram.high, toggle]
    body = b"".join(
        column[1:].astype("<u8").view(np.uint8).reshape(-1, 8)[:, :size].tobytes()
        for column, size in zip(columns, _column_sizes(diagram.nodes, output_bits), strict=True)
    )
    length = _PREAMBLE.size + len(header) + len(body) + _CHECKSUM_BYTES
    content = _PREAMBLE.pack(MAGIC, VERSION, len(header), length) + header + body
    return content + hashlib.sha256(content).digest()


def implant_from_bytes(data: bytes, name: str = "the implant file") -> Implant:
    """`name` is what an error calls the file."""
    header, body = _unwrap(data, name)
    try:
        return _implant(json.loads(header), body)
    except (OlddogError, ValueError, RecursionError) as error:
        raise OlddogError(f"{name} is not a valid implant: {error}") from None


def _column_sizes(nodes: int, output_bits: int) -> tuple[int, int, int, int]:
    """Bytes in one entry of the columns bit, low, high and toggle."""
    pointer = (nodes.bit_length() + 7) // 8
    return 1, pointer, pointer, output_bits // 8 + 1


def _move_bit(words: NDArray[np.uint64], old: int, new: int) -> NDArray[np.uint64]:
    """Move the top bit. The file keeps the covered bit just above the outputs, however wide."""
    moved: NDArray[np.uint64] = words >> np.uint64(old) << np.uint64(new)
    return words & np.uint64((1 << old) - 1) | moved


def _header(implant: Implant) -> dict[str, Any]:
    schema, diagram = implant.schema, implant.diagram
    header = {
        "name": implant.name,
        "description": implant.description,
        "provenance": dict(implant.provenance),
        "input_bits": schema.input_bits,
        "output_bits": schema.output_bits,
        "inputs": [_field_entry(field) for field in schema.inputs],
        "outputs": [_field_entry(field) for field in schema.outputs],
        "vocabularies": {
            vocabulary.name: {"flags": vocabulary.flags, "codes": vocabulary.codes}
            for vocabulary in schema.vocabularies
        },
        "order": diagram.order,
        "nodes": diagram.nodes,
        "root": diagram.root,
        "root_word": diagram.root_toggle & (COVERED - 1),
        "root_covered": diagram.root_toggle >= COVERED,
    }
    if implant.declarations:
        from .schema.declaring import as_keywords

        header["declarations"] = as_keywords(implant.declarations)
    return header


def _field_entry(field: Field) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": field.name, "bits": field.bits}
    if field.vocabulary:
        entry["vocabulary"] = field.vocabulary.name
    if field.scale:
        entry["scale"] = asdict(field.scale)
    return entry


def _unwrap(data: bytes, name: str) -> tuple[bytes, memoryview]:
    """The header and the nodes, once the file is known to be whole."""
    if not data:
        raise OlddogError(f"{name} is empty")
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise OlddogError(f"{name} is not an implant file: `olddog compile` makes one")
    if len(data) < _PREAMBLE.size:
        raise OlddogError(f"{name} is cut short after {len(data)} bytes")
    _, version, header_length, length = _PREAMBLE.unpack_from(data)
    if version > VERSION:
        raise OlddogError(
            f"{name} is in format {version}, but this olddog reads format {VERSION}: "
            "upgrade olddog, or compile the source again"
        )
    if len(data) != length:
        fault = "is cut short" if len(data) < length else "is damaged"
        raise OlddogError(f"{name} {fault}: it has {len(data):,} bytes and should have {length:,}")
    content = memoryview(data)[:-_CHECKSUM_BYTES]
    if version != VERSION or hashlib.sha256(content).digest() != data[-_CHECKSUM_BYTES:]:
        raise OlddogError(f"{name} is damaged or was altered: its checksum does not match")
    header_end = _PREAMBLE.size + header_length
    return bytes(content[_PREAMBLE.size : header_end]), content[header_end:]


def _get(entry: object, key: str, kind: type[T]) -> T:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise OlddogError(f"its header lacks {key!r}, of type {kind.__name__}")
    return value


def _implant(header: object, body: memoryview) -> Implant:
    widths = _get(header, "input_bits", int), _get(header, "output_bits", int)
    if max(widths) > WORD_BITS:
        raise OlddogError(
            f"it maps {widths[0]} bits to {widths[1]}, and this olddog handles {WORD_BITS} a side"
        )
    schema = _schema(header)
    if widths != (schema.input_bits, schema.output_bits):
        raise OlddogError("its fields do not add up to its widths")
    return Implant(
        name=_get(header, "name", str),
        description=_get(header, "description", str),
        schema=schema,
        diagram=_diagram(header, body, schema),
        provenance=_get(header, "provenance", dict),
        declarations=_declarations(header, schema),
    )


def _declarations(header: Any, schema: Schema) -> Declarations:
    if "declarations" not in header:
        return NO_DECLARATIONS
    from .schema.declaring import fit

    return fit(schema, _get(header, "declarations", dict))


def _schema(header: object) -> Schema:
    vocabularies = {}
    for name, entry in _get(header, "vocabularies", dict).items():
        table = _get(entry, "codes", dict)
        codes = {word: _get(table, word, int) for word in table}
        vocabularies[name] = Vocabulary(name, codes, flags=_get(entry, "flags", bool))

    def field(entry: Any) -> Field:
        name, bits = _get(entry, "name", str), _get(entry, "bits", int)
        vocabulary = scale = None
        if "vocabulary" in entry:
            vocabulary = _get(vocabularies, _get(entry, "vocabulary", str), Vocabulary)
        if "scale" in entry:
            kinds = {key: type(value) for key, value in asdict(Scale()).items()}
            scale = Scale(**{key: _get(entry["scale"], key, kind) for key, kind in kinds.items()})
        return Field(name, bits, vocabulary, scale)

    inputs, outputs = _get(header, "inputs", list), _get(header, "outputs", list)
    return Schema([field(entry) for entry in inputs], [field(entry) for entry in outputs])


def _diagram(header: object, body: memoryview, schema: Schema) -> Diagram:
    nodes, root = _get(header, "nodes", int), _get(header, "root", int)
    order, root_word = _get(header, "order", list), _get(header, "root_word", int)
    if any(type(bit) is not int for bit in order) or sorted(order) != [*range(schema.input_bits)]:
        raise OlddogError("its variable order does not list each address bit once")
    if not (0 <= root <= nodes and 0 <= root_word < 1 << schema.output_bits):
        raise OlddogError("its root is out of range")
    bit, low, high, toggle = _columns(body, nodes, schema.output_bits)
    if (toggle >> np.uint64(schema.output_bits + 1)).any():
        raise OlddogError("a node sets a bit beyond the outputs")
    diagram = Diagram(
        order=tuple(order),
        root=root,
        root_toggle=root_word | COVERED * _get(header, "root_covered", bool),
        bit=bit.astype(np.uint8),
        low=low.astype(np.uint32),
        high=high.astype(np.uint32),
        toggle=_move_bit(toggle, schema.output_bits, WORD_BITS),
    )
    _check_walks_end(diagram)
    return diagram


def _columns(body: memoryview, nodes: int, output_bits: int) -> list[NDArray[np.uint64]]:
    sizes = _column_sizes(nodes, output_bits)
    if len(body) != nodes * sum(sizes):
        raise OlddogError(f"it does not hold the {nodes} nodes that its header counts")
    columns, rest = [], np.frombuffer(body, np.uint8)
    for size in sizes:
        entries = np.zeros((nodes + 1, 8), np.uint8)
        entries[1:, :size], rest = rest[: nodes * size].reshape(nodes, size), rest[nodes * size :]
        columns.append(entries.view("<u8").ravel())
    return columns


def _check_walks_end(diagram: Diagram) -> None:
    """A checksum catches accidents only. This keeps any walk in bounds, and one test to a bit."""
    if diagram.bit.max() >= len(diagram.order):
        raise OlddogError("a node tests a bit beyond the inputs")
    level = np.argsort(diagram.order)[diagram.bit]
    level[TERMINAL] = len(diagram.order)
    for child in diagram.low[1:], diagram.high[1:]:
        if (child > np.arange(diagram.nodes)).any():
            raise OlddogError("a node does not come after its children")
        if (level[child] <= level[1:]).any():
            raise OlddogError("a node breaks the variable order")
