"""The `.implant` file, as docs/reference/format.md lays it out.

Nothing is compressed, because compressors give other bytes from one version to the next.
"""

import hashlib
import json
import struct
from typing import Any, TypeVar

import numpy as np

from .diagram.diagram import TERMINAL, Diagram, packed, padded, word_bits_for
from .diagram.words import Words, from_octets, to_octets
from .errors import OlddogError
from .implant import Implant
from .schema.declarations import NO_DECLARATIONS, Declarations
from .schema.fields import Field, Schema, Vocabulary
from .schema.notation import MAX_SIDE_BITS, WORD_BITS
from .schema.scale import Scale

SUFFIX = ".implant"
MAGIC = b"\x89OLDDOG\n"
# A file has the lowest version that holds its implant, so that older releases read what they can.
NARROW_VERSION, VERSION = 1, 2

# Magic, version, the header's length and the whole file's length.
_PREAMBLE = struct.Struct("<8sIIQ")
_CHECKSUM_BYTES = hashlib.sha256().digest_size

T = TypeVar("T")


def implant_to_bytes(implant: Implant) -> bytes:
    diagram, output_bits = implant.diagram, implant.schema.output_bits
    header = json.dumps(_header(implant), sort_keys=True, separators=(",", ":")).encode()
    toggle = packed(diagram.toggle, output_bits)
    columns: list[Words] = [diagram.bit, diagram.low, diagram.high, toggle]
    body = b"".join(
        to_octets(column[1:], size).tobytes()
        for column, size in zip(columns, _column_sizes(diagram.nodes, output_bits), strict=True)
    )
    length = _PREAMBLE.size + len(header) + len(body) + _CHECKSUM_BYTES
    content = _PREAMBLE.pack(MAGIC, _version(implant.schema), len(header), length) + header + body
    return content + hashlib.sha256(content).digest()


def implant_from_bytes(data: bytes, name: str = "the implant file") -> Implant:
    """`name` is what an error calls the file."""
    version, header, body = _unwrap(data, name)
    try:
        return _implant(version, json.loads(header), body)
    except (OlddogError, ValueError, RecursionError) as error:
        raise OlddogError(f"{name} is not a valid implant: {error}") from None


def _column_sizes(nodes: int, output_bits: int) -> tuple[int, int, int, int]:
    """Bytes in one entry of the columns bit, low, high and toggle."""
    pointer = (nodes.bit_length() + 7) // 8
    return 1, pointer, pointer, output_bits // 8 + 1


def _version(schema: Schema) -> int:
    return NARROW_VERSION if schema.fits_format_1 else VERSION


def _header(implant: Implant) -> dict[str, Any]:
    schema, diagram = implant.schema, implant.diagram
    root_word, root_covered = diagram.reading(diagram.root_toggle)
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
        "root_word": root_word,
        "root_covered": root_covered,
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
        entry["scale"] = field.scale.as_json()
    if field.unlisted is not None:
        entry["unlisted"] = field.unlisted
    if field.each:
        entry["each"] = field.each
    return entry


def _unwrap(data: bytes, name: str) -> tuple[int, bytes, memoryview]:
    """The version, the header and the nodes, once the file is known to be whole."""
    if not data:
        raise OlddogError(f"{name} is empty")
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise OlddogError(f"{name} is not an implant file: `olddog compile` makes one")
    if len(data) < _PREAMBLE.size:
        raise OlddogError(f"{name} is cut short after {len(data)} bytes")
    _, version, header_length, length = _PREAMBLE.unpack_from(data)
    if version > VERSION:
        raise OlddogError(
            f"{name} is in format {version}, but this olddog reads up to format {VERSION}: "
            "upgrade olddog, or compile the source again"
        )
    if len(data) != length:
        fault = "is cut short" if len(data) < length else "is damaged"
        raise OlddogError(f"{name} {fault}: it has {len(data):,} bytes and should have {length:,}")
    content = memoryview(data)[:-_CHECKSUM_BYTES]
    if not version or hashlib.sha256(content).digest() != data[-_CHECKSUM_BYTES:]:
        raise OlddogError(f"{name} is damaged or was altered: its checksum does not match")
    header_end = _PREAMBLE.size + header_length
    return version, bytes(content[_PREAMBLE.size : header_end]), content[header_end:]


def _get(entry: object, key: str, kind: type[T]) -> T:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise OlddogError(f"its header lacks {key!r}, of type {kind.__name__}")
    return value


def _implant(version: int, header: object, body: memoryview) -> Implant:
    widths = _get(header, "input_bits", int), _get(header, "output_bits", int)
    if max(widths) > (most := WORD_BITS if version == NARROW_VERSION else MAX_SIDE_BITS):
        raise OlddogError(
            f"it maps {widths[0]} bits to {widths[1]}, and format {version} holds {most} a side"
        )
    schema = _schema(header)
    if widths != (schema.input_bits, schema.output_bits):
        raise OlddogError("its fields do not add up to its widths")
    if version < _version(schema):
        raise OlddogError(
            f"a field's numbers pass {WORD_BITS} bits, or format {version} lacks its kind"
        )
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
            kinds = {key: type(value) for key, value in Scale().as_json().items()}
            kinds |= {key: int for key in ("time", "prefix") if key in _get(entry, "scale", dict)}
            scale = Scale(**{key: _get(entry["scale"], key, kind) for key, kind in kinds.items()})
        unlisted = _get(entry, "unlisted", int) if "unlisted" in entry else None
        each = _get(entry, "each", str) if "each" in entry else None
        return Field(name, bits, vocabulary, scale, unlisted=unlisted, each=each)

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
    if int(toggle.max()) >> schema.output_bits + 1:
        raise OlddogError("a node sets a bit beyond the outputs")
    word_bits = word_bits_for(schema.output_bits)
    diagram = Diagram(
        order=tuple(order),
        root=root,
        root_toggle=root_word | _get(header, "root_covered", bool) << word_bits,
        bit=bit.astype(np.uint8),
        low=low.astype(np.uint32),
        high=high.astype(np.uint32),
        toggle=padded(toggle, schema.output_bits),
        word_bits=word_bits,
    )
    _check_walks_end(diagram)
    return diagram


def _columns(body: memoryview, nodes: int, output_bits: int) -> list[Words]:
    sizes = _column_sizes(nodes, output_bits)
    if len(body) != nodes * sum(sizes):
        raise OlddogError(f"it does not hold the {nodes} nodes that its header counts")
    columns, rest = [], np.frombuffer(body, np.uint8)
    for size in sizes:
        entries = np.zeros((nodes + 1, size), np.uint8)
        entries[1:], rest = rest[: nodes * size].reshape(nodes, size), rest[nodes * size :]
        columns.append(from_octets(entries))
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
