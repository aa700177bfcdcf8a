"""What is in an implant, as JSON values."""

from typing import Any

import numpy as np

from ..diagram.diagram import Diagram
from ..file_format import implant_to_bytes
from ..implant import Implant
from ..schema.declaring import as_keywords
from ..schema.fields import Field


def summarise(implant: Implant) -> dict[str, Any]:
    schema, diagram = implant.schema, implant.diagram
    return {
        "name": implant.name,
        "description": implant.description,
        "input_bits": schema.input_bits,
        "output_bits": schema.output_bits,
        "wide": schema.is_wide,
        "inputs": [_field(field) for field in schema.inputs],
        "outputs": [_field(field) for field in schema.outputs],
        "declarations": as_keywords(implant.declarations),
        "facts": diagram.facts,
        "addresses": 1 << schema.input_bits,
        "nodes": diagram.nodes,
        "depth": depth(diagram),
        "bytes": len(implant_to_bytes(implant)),
        "order": list(diagram.order),
        "provenance": dict(implant.provenance),
        "vocabularies": {vocabulary.name: vocabulary.codes for vocabulary in schema.vocabularies},
    }


def depth(diagram: Diagram) -> int:
    """The most nodes that any one read visits."""
    longest = np.zeros(len(diagram.bit), np.int64)
    for bit in reversed(diagram.order):
        level = diagram.level(bit)
        longest[level] = 1 + np.maximum(longest[diagram.low[level]], longest[diagram.high[level]])
    return int(longest[diagram.root])


def _field(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "bits": field.bits,
        "shift": field.shift,
        "kind": field.kind,
        "vocabulary": field.vocabulary.name if field.vocabulary else None,
        "scale": field.scale.as_json() if field.scale else None,
    }
