"""The fields that a logic file's ports make, as a manifest."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from olddog_implants.compiler.source import Source
from olddog_implants.schema.declaring import as_keywords


def ports_manifest_text(source: Source, file: Path, path: Path) -> str:
    """The text of a manifest for the logic `file` that is to be saved at `path`."""
    relative = os.path.relpath(file.parent.resolve() / file.name, path.parent.resolve())
    content: dict[str, Any] = {
        "name": source.name,
        "description": source.description,
        "logic": Path(relative).as_posix(),
        "ports": True,
    }
    content |= {"strict": True} if source.strict else {}
    for side, fields in ("inputs", source.schema.inputs), ("outputs", source.schema.outputs):
        content[side] = {field.name: {"bits": field.bits} for field in fields}
    return tomli_w.dumps(content | as_keywords(source.declarations))
