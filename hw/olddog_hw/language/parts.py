"""The parts of the firmware that a board with little RAM can do without."""

from enum import StrEnum

from olddog_implants.schema.fields import Schema


class Part(StrEnum):
    MICROCODE = "microcode"
    WIDE = "wide"  # wide implants, times and unlisted names


def needs_wide_part(schema: Schema) -> bool:
    fields = schema.inputs + schema.outputs
    return schema.is_wide or any(f.kind == "times" or f.unlisted is not None for f in fields)
