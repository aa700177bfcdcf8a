"""The fields that `olddog compile` inferred, a line each."""

from olddog_implants.compiler.source import Source
from olddog_implants.schema.fields import Field
from olddog_implants.schema.scale import Scale
from olddog_implants.sources.tables.source import TableSource

_NAMES_SHOWN = 6


def ipv6_inputs(source: Source) -> list[Field]:
    columns = source.inputs if isinstance(source, TableSource) else ()
    pairs = zip(source.schema.inputs, columns, strict=False)
    return [field for field, column in pairs if not field.vocabulary and column.holds_ipv6]


def layout_lines(source: Source) -> list[str]:
    schema, ipv6, units = source.schema, ipv6_inputs(source), source.declarations.units
    width = max(len(field.name) for field in schema.inputs + schema.outputs)
    digits = max(2, *(len(str(field.bits)) for field in schema.inputs + schema.outputs))
    return [
        f"{side:<6}  {field.name:<{width}}  {field.bits:>{digits}}-bit  "
        + ("IPv6 addresses" if field in ipv6 else _values(field))
        + (f" (in {units[field.name]})" if field.name in units else "")
        for side, fields in (("input", schema.inputs), ("output", schema.outputs))
        for field in fields
    ]


def _values(field: Field) -> str:
    if field.vocabulary:
        names = list(field.vocabulary.codes)
        short = (name if len(name) <= 40 else name[:39] + "…" for name in names[:_NAMES_SHOWN])
        listed = " | ".join(short)
        more = f" | … ({len(names):,} in all)" if len(names) > _NAMES_SHOWN else ""
        kind = f"lists of {field.each}s" if field.each else field.kind
        unlisted = "" if field.unlisted is None else ", or any unlisted name"
        return f"{kind}: {listed}{more}{unlisted}"
    scale = field.scale or Scale()
    if scale.prefix:
        return f"prefixes: strings of digits, of which the first {scale.prefix} count"
    less, more = (" or before", " or after") if scale.date else (" or less", " or more")
    low = scale.spell(scale.minimum) + (less if scale.open_below else "")
    high = scale.spell(scale.minimum + field.last_code) + (more if scale.open_above else "")
    steps = f", in steps of {scale.spell(1)}" if scale.places else ""
    return f"{field.kind}: {low} to {high}{steps}"
