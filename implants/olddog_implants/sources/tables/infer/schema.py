"""A table with no manifest: works out its fields from its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema, check_names
from olddog_implants.schema.notation import MAX_FIELD_BITS, MAX_SIDE_BITS, WORD_BITS, name_key
from olddog_implants.support.messages import shown, suggestion

from ..formats import read_grid
from ..read.cell_text import CellError, composed, loose_key, split_cell
from ..read.grid import Grid
from ..read.numerals import is_long
from ..read.options import TableOptions
from ..read.prefixes import is_prefix
from ..read.table import Column
from ..source import TableSource
from .column_roles import Roles, assign_roles
from .names import flags_field, forbids_flags, input_names, output_names
from .numbers import check_spellings, lists_values, number_fields
from .warnings import check_respelled_rows, warn_of_odd_columns, warn_of_odd_rows

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,38}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|##+)")
_LIKE_A_CONDITION = re.compile(r"^[<>≤≥].*[0-9]|[0-9].{0,9}\.\..{0,9}[0-9]|::.*/[0-9]+$")
_NEGATION = re.compile(r"(!=|<>|≠).")


class _Room(NamedTuple):
    field_bits: int
    side_bits: int


_WORD = _Room(WORD_BITS, WORD_BITS)
_WIDE = _Room(MAX_FIELD_BITS, MAX_SIDE_BITS)


def open_table(path: Path, **given: Any) -> TableSource:
    """The keywords are those of `TableOptions`, and `outputs` is needed."""
    options = TableOptions.checked(given)
    if not options.outputs:
        raise OlddogError(f"{path}: name the table's output columns with --outputs")
    return table_source(read_grid(path, options.outputs, options), options, path.name)


def table_source(grid: Grid, options: TableOptions, file_name: str) -> TableSource:
    roles = assign_roles(grid, options)
    schema = _infer_schema(roles, options)
    inputs = [column for _, column in roles.inputs]
    outputs = [column for _, column in roles.outputs]
    check_respelled_rows(schema, inputs, outputs)
    warn_of_odd_rows(schema, inputs, outputs)
    warn_of_odd_columns(schema, inputs)
    provenance = {"source": file_name, "sha256": roles.table.digest(), "options": options.given()}
    return TableSource(composed(Path(file_name).stem), "", schema, inputs, outputs, provenance)


def _infer_schema(roles: Roles, options: TableOptions) -> Schema:
    names = [name for name, _ in roles.inputs + roles.outputs]
    check_names(names, f"{roles.table.name}: the fields")
    types = {loose_key(name): kind for name, kind in options.types.items()}
    for name in options.types:
        if loose_key(name) not in map(loose_key, names):
            hint = suggestion(name, names)
            raise OlddogError(f"{roles.table.name}: --type names no field: {shown(name)}{hint}")
    for name, column in roles.inputs + roles.outputs:
        for text in column.texts if types.get(loose_key(name)) != "name" else []:
            if _SPREADSHEET_ERROR.fullmatch(text):
                raise column.error(text, f"is a spreadsheet's error; mend it, or {_if_names(name)}")
    earlier = len(roles.table.warnings)
    # Only an implant that fits in words can be queried by address, so that is tried first.
    sides = _sides(roles, types, _WORD)
    if not _will_do(*sides, options):
        del roles.table.warnings[earlier:]
        sides = _sides(roles, types, _WIDE)
    try:
        return Schema(*sides)
    except OlddogError as error:
        advice = "leave out columns with --ignore, or use fewer decimal places"
        raise OlddogError(f"{roles.table.name}: {error}; {advice}") from None


def _sides(roles: Roles, types: dict[str, str], room: _Room) -> tuple[list[Field], list[Field]]:
    """Both are empty if the room is a word, and some column alone needs more."""
    inputs = [
        _input(name, column, types.get(loose_key(name)), room, alone=len(roles.inputs) == 1)
        for name, column in roles.inputs
    ]
    outputs = [
        _output(name, column, types.get(loose_key(name)), room) for name, column in roles.outputs
    ]
    for choices, (name, _) in zip(inputs + outputs, roles.inputs + roles.outputs, strict=True):
        if not choices and room is _WORD:
            return [], []
        if not choices:
            raise OlddogError(
                f"{roles.table.name}: column {shown(name)} spans more than {room.field_bits} bits "
                "can count; use a coarser unit or fewer decimal places"
            )
    return (
        _narrowed(inputs, roles.inputs, room, output=False),
        _narrowed(outputs, roles.outputs, room, output=True),
    )


def _will_do(inputs: list[Field], outputs: list[Field], options: TableOptions) -> bool:
    if not inputs or (options.longest_prefix and all(field.vocabulary for field in inputs)):
        return False
    return max(_bits(inputs), _bits(outputs)) <= WORD_BITS


def _bits(fields: list[Field]) -> int:
    return sum(field.bits for field in fields)


def _if_names(name: str) -> str:
    return f"if the column holds names, pass --type {name}=name"


def _input(name: str, column: Column, kind: str | None, room: _Room, *, alone: bool) -> list[Field]:
    """The ways to hold the column, the best first."""
    chosen = kind or ("number" if len(column.headers) == 2 else _input_kind(name, column))
    if chosen == "flags":
        return [flags_field(name, column, output=False)]
    if chosen == "name":
        return [input_names(name, column)]
    if misfit := _misfit(column):
        text, cause = misfit
        advice = "" if kind or len(column.headers) == 2 else f"; {_if_names(name)}"
        raise column.error(text, f"{cause}{advice}")
    listed = kind is None and _could_be_names(column)
    fields = []
    if not (listed and room is _WORD and any(map(is_long, column.texts))):
        if listed:
            check_spellings(column, f"settle it with --type {name}=number or --type {name}=name")
        fields = number_fields(name, column, alone=alone, most_bits=room.field_bits)
    if not fields and listed:
        _warn_of_numbers_as_names(name, column, room)
        return [input_names(name, column)]
    if kind == "date" and fields and not (fields[0].scale and fields[0].scale.date):
        raise column.error(column.cells[0], "is not a date (YYYY-MM-DD)")
    return fields


def _could_be_names(column: Column) -> bool:
    """As a name, `::1/128` would not answer a query for `::1`."""
    return lists_values(column) and not (column.holds_ipv6 and any(map(is_prefix, column.texts)))


def _misfit(column: Column) -> tuple[str, str] | None:
    """The first cell that keeps the column from being numbers, and why."""
    for text in column.texts:
        try:
            if column.numerals.spans(text) is None:
                return text, "is not a bare number, a date, an address, a range or a comparison"
        except CellError as cause:
            return text, str(cause)
    return column.mixture


def _input_kind(name: str, column: Column) -> str:
    """Names, unless at least half of the cells that are not single values try to be ranges.

    Long values count as names in a column that cannot be all numbers.
    """
    forms = {text: _form(name, column, text) for text in column.texts}
    counts = Counter(forms.values())
    misfit = _misfit(column) if counts["long"] else None
    words = counts["word"] + (counts["long"] if misfit else 0)
    if forms and counts["range"] >= words:
        return "number"
    if counts["range"] or counts["value"] >= words > 0:
        text, cause = misfit or (list(forms)[list(forms.values()).index("word")], "is not a number")
        remark = f"{cause}, so the whole column is read as names, matched as written"
        column.table.warnings.append(column.about(text, remark))
    return _names_or_flags(name, column)


def _form(name: str, column: Column, text: str) -> str:
    if _NEGATION.match(text):
        advice = "put the rows for that value first, and * after them"
        raise column.error(text, f"is a negation: {advice}, or {_if_names(name)}")
    try:
        spans = column.numerals.spans(text)
    except CellError:
        if not is_long(text):
            return "range"
        spans = None
    if spans is None:
        return "range" if _LIKE_A_CONDITION.search(text[:100]) else "word"
    if any(span.low != span.high for span in spans):
        return "range"
    if not is_long(text):
        return "value"
    return "range" if is_prefix(text) else "long"


def _names_or_flags(name: str, column: Column) -> str:
    cell = forbids_flags(column)
    if cell is None:
        return "name"
    items = {name_key(item) for text in column.texts for item in split_cell(text, ",")}
    if any(f"-{item}" in items for item in items) and any("," in text for text in column.texts):
        return "flags"
    advice = f"say which with --type {name}=flags or --type {name}=name"
    raise column.error(cell, f"could be a name or a flag that must be absent; {advice}")


def _output(name: str, column: Column, kind: str | None, room: _Room) -> list[Field]:
    if kind == "flags":
        return [flags_field(name, column, output=True)]
    texts = [text for text in dict.fromkeys(column.cells) if text]
    odd = [text for text in texts if not _PLAIN_NUMBER.fullmatch(text)]
    if kind == "number" and odd:
        raise column.error(
            odd[0], "is not a plain whole number; without --type it is kept as written"
        )
    if odd or (texts and kind in ("name", "date")):
        return output_names(name, column)
    bits = max([1, *(int(text).bit_length() for text in texts)])
    if bits > room.field_bits:
        return [] if kind else output_names(name, column)
    return [Field(name, bits)]


def _narrowed(
    choices: list[list[Field]], columns: Sequence[tuple[str, Column]], room: _Room, *, output: bool
) -> list[Field]:
    """Each column's best field, unless the side then passes its room.

    Columns give way by how much that saves: first to their narrower forms, and only then from
    single numbers to names, as which an input no longer takes the numbers that it does not list.
    """
    fields = [choice[0] for choice in choices]

    def give_way(narrower: dict[int, Field]) -> None:
        for index in sorted(narrower, key=lambda index: narrower[index].bits - fields[index].bits):
            if _bits(fields) > room.side_bits and narrower[index].bits < fields[index].bits:
                fields[index] = narrower[index]

    for rank in range(1, max(map(len, choices))):
        give_way({index: choice[rank] for index, choice in enumerate(choices) if choice[rank:]})
    if _bits(fields) > room.side_bits:
        as_names = {
            index: output_names(name, column) if output else [input_names(name, column)]
            for index, (name, column) in enumerate(columns)
            if not fields[index].vocabulary
            and column.texts
            and (output or _could_be_names(column))
            and loose_key(name) not in map(loose_key, column.table.options.types)
        }
        for preference in (0, -1):
            give_way({index: choice[preference] for index, choice in as_names.items()})
        for index in as_names:
            if fields[index].vocabulary and not output:
                _warn_of_numbers_as_names(*columns[index], room)
    return fields


def _warn_of_numbers_as_names(name: str, column: Column, room: _Room) -> None:
    remark = "is read as a name, matched as written: as numbers, the column needs too many bits"
    if room is _WORD:
        remark += f" for a word; with --type {name}=number the implant is wide instead"
    column.table.warnings.append(column.about(column.texts[0], remark))
