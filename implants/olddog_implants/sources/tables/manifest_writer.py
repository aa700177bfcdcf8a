"""An inferred layout, as a manifest that compiles to the same function."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from olddog_implants.schema.declaring import as_keywords
from olddog_implants.schema.fields import Field
from olddog_implants.schema.scale import Scale

from .read.cell_text import loose_key
from .read.options import READING_OPTIONS
from .read.table import Column
from .source import TableSource


def manifest_text(source: TableSource, path: Path) -> str:
    """The text of a manifest that is to be saved at `path`."""
    table = Path(source.table.name)
    relative = os.path.relpath(table.parent.resolve() / table.name, path.parent.resolve())
    given = source.table.options.given()
    top: dict[str, Any] = {
        "name": source.name,
        "description": source.description,
        "table": Path(relative).as_posix(),
    }
    top |= {option: given[option] for option in READING_OPTIONS if option in given}
    top |= {"strict": True} if source.strict else {}
    declared = as_keywords(source.declarations)
    top |= {key: declared[key] for key in ("locale", "say") if key in declared}
    lines = [f"{_key(key)} = {_value(value)}" for key, value in top.items()]
    for side, fields, columns in (
        ("inputs", source.manifest_schema.inputs, source.inputs),
        ("outputs", source.manifest_schema.outputs, source.outputs),
    ):
        lines += ["", f"[{side}]", *map(_field_line, fields, columns)]
    sections: dict[str, Any] = {k: declared[k] for k in ("units", "defaults") if k in declared}
    sections |= {
        f"aliases.{_key(key)}": names for key, names in declared.get("aliases", {}).items()
    }
    for title, entries in sections.items():
        lines += ["", f"[{title}]", *(f"{_key(key)} = {_value(entries[key])}" for key in entries)]
    for vocabulary in source.manifest_schema.vocabularies:
        numbers = vocabulary.codes
        if vocabulary.flags:
            numbers = {name: mask.bit_length() - 1 for name, mask in numbers.items()}
        section = f"[{'flags' if vocabulary.flags else 'names'}.{_key(vocabulary.name)}]"
        lines += ["", section, tomli_w.dumps(numbers).rstrip("\n")]
    return "\n".join(lines) + "\n"


def _field_line(field: Field, column: Column) -> str:
    """Put together here, since `tomli_w` would spread each field over a section of its own."""
    entries = {"bits": str(field.bits)}
    if field.vocabulary:
        entries["flags" if field.is_flags else "names"] = _value(field.vocabulary.name)
    scale = field.scale or Scale()
    if scale.kind in ("time", "prefix"):
        entries["type"] = _value(scale.kind)
    if scale.places:
        entries["places"] = str(scale.places)
    if scale.minimum:
        entries["minimum"] = scale.spell(scale.minimum)
    entries |= {end: "true" for end in ("open_below", "open_above") if getattr(scale, end)}
    if len(column.headers) == 2:
        entries["columns"] = _value(list(column.headers))
    elif loose_key(column.headers[0]) != loose_key(field.name):
        entries["column"] = _value(column.headers[0])
    inline = ", ".join(f"{key} = {value}" for key, value in entries.items())
    return f"{_key(field.name)} = {{ {inline} }}"


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    return tomli_w.dumps({"x": value}).removeprefix("x = ").removesuffix("\n")
