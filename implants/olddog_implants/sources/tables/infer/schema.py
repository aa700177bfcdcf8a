"""A table with no manifest: works out its fields from its cells."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.schema.fields import Field, Schema, check_names
from olddog_implants.schema.notation import WORD_BITS, WORD_MAX, name_key
from olddog_implants.support.messages import shown, suggestion

from ..read.cell_text import CellError, composed, loose_key, split_cell
from ..read.options import TableOptions
from ..read.table import Column, read_grid
from ..source import TableSource
from .column_roles import Roles, assign_roles
from .names import flags_field, forbids_flags, input_names, output_names
from .numbers import check_spellings, lists_values, number_fields
from .warnings import check_respelled_rows, warn_of_odd_columns, warn_of_odd_rows

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,9}")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|CALC!|##+)")
_LIKE_A_CONDITION = re.compile(r"^[<>≤≥].*[0-9]|[0-9].{0,9}\.\..{0,9}[0-9]|::.*/[0-9]+$")
_NEGATION = re.compile(r"(!=|<>|≠).")


def open_table(path: Path, **given: Any) -> TableSource:
    """The keywords are those of `TableOptions`, and `outputs` is needed."""
    options = TableOptions.checked(given)
    if not options.outputs:
        raise OlddogError(f"{path}: name the table's output columns with --outputs")
    roles = assign_roles(read_grid(path, options.outputs, options), options)
    schema = _infer_schema(roles, options)
    inputs = [column for _, column in roles.inputs]
    outputs = [column for _, column in roles.outputs]
    check_respelled_rows(schema, inputs, outputs)
    warn_of_odd_rows(schema, inputs, outputs)
    warn_of_odd_columns(schema, inputs)
    provenance = {"source": path.name, "sha256": roles.table.digest(), "options": options.given()}
    return TableSource(composed(path.stem), "", schema, inputs, outputs, provenance)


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
    inputs = [
        _input(name, column, types.get(loose_key(name)), roles) for name, column in roles.inputs
    ]
    outputs = [_output(name, column, types.get(loose_key(name))) for name, column in roles.outputs]
    sides = _narrowed(inputs, roles.inputs, False), _narrowed(outputs, roles.outputs, True)
    try:
        return Schema(*sides)
    except OlddogError as error:
        advice = "leave out columns with --ignore, or use fewer decimal places"
        raise OlddogError(f"{roles.table.name}: {error}; {advice}") from None


def _if_names(name: str) -> str:
    return f"if the column holds names, pass --type {name}=name"


def _input(name: str, column: Column, kind: str | None, roles: Roles) -> list[Field]:
    """The ways to hold the column, the best first."""
    chosen = kind or ("number" if len(column.headers) == 2 else _input_kind(name, column))
    if chosen == "flags":
        return [flags_field(name, column, output=False)]
    if chosen == "name":
        return [input_names(name, column)]
    for text in column.texts:
        try:
            if column.numerals.spans(text) is None:
                raise CellError("is not a bare number, a date, a range or a comparison")
        except CellError as cause:
            advice = "" if kind or len(column.headers) == 2 else f"; {_if_names(name)}"
            raise column.error(text, f"{cause}{advice}") from None
    listed = kind is None and lists_values(column)
    if listed:
        check_spellings(column, f"settle it with --type {name}=number or --type {name}=name")
    fields = number_fields(name, column, alone=len(roles.inputs) == 1)
    if not fields and listed:
        _warn_of_numbers_as_names(column)
        return [input_names(name, column)]
    if not fields:
        raise OlddogError(
            f"{column.table.name}: column {shown(name)} spans more than {WORD_BITS} bits can "
            "count; use a coarser unit or fewer decimal places"
        )
    if kind == "date" and not (fields[0].scale and fields[0].scale.date):
        raise column.error(column.cells[0], "is not a date (YYYY-MM-DD)")
    return fields


def _input_kind(name: str, column: Column) -> str:
    """Names, unless at least half of the cells that are not single values try to be ranges."""
    forms = {text: _form(name, column, text) for text in column.texts}
    counts = Counter(forms.values())
    if forms and counts["range"] >= counts["word"]:
        return "number"
    if counts["range"] or counts["value"] >= counts["word"] > 0:
        word = next(text for text, form in forms.items() if form == "word")
        remark = "is not a number, so the whole column is read as names, matched as written"
        column.table.warnings.append(column.about(word, remark))
    return _names_or_flags(name, column)


def _form(name: str, column: Column, text: str) -> str:
    if _NEGATION.match(text):
        advice = "put the rows for that value first, and * after them"
        raise column.error(text, f"is a negation: {advice}, or {_if_names(name)}")
    try:
        spans = column.numerals.spans(text)
    except CellError:
        return "range"
    if spans is None:
        return "range" if _LIKE_A_CONDITION.search(text[:100]) else "word"
    return "value" if all(span.low == span.high for span in spans) else "range"


def _names_or_flags(name: str, column: Column) -> str:
    cell = forbids_flags(column)
    if cell is None:
        return "name"
    items = {name_key(item) for text in column.texts for item in split_cell(text, ",")}
    if any(f"-{item}" in items for item in items) and any("," in text for text in column.texts):
        return "flags"
    advice = f"say which with --type {name}=flags or --type {name}=name"
    raise column.error(cell, f"could be a name or a flag that must be absent; {advice}")


def _output(name: str, column: Column, kind: str | None) -> list[Field]:
    if kind == "flags":
        return [flags_field(name, column, output=True)]
    texts = [text for text in dict.fromkeys(column.cells) if text]
    odd = [text for text in texts if not _PLAIN_NUMBER.fullmatch(text) or int(text) > WORD_MAX]
    if kind == "number" and odd:
        raise column.error(
            odd[0], "is not a plain whole number; without --type it is kept as written"
        )
    if odd or (texts and kind in ("name", "date")):
        return output_names(name, column)
    return [Field(name, max([1, *(int(text).bit_length() for text in texts)]))]


def _narrowed(
    choices: list[list[Field]], columns: Sequence[tuple[str, Column]], output: bool
) -> list[Field]:
    """Each column's best field, unless the side then passes 32 bits.

    Columns give way by how much that saves: first to their narrower forms, and only then from
    single numbers to names, as which an input no longer takes the numbers that it does not list.
    """
    fields = [choice[0] for choice in choices]

    def give_way(narrower: dict[int, Field]) -> None:
        for index in sorted(narrower, key=lambda index: narrower[index].bits - fields[index].bits):
            if (
                sum(field.bits for field in fields) > WORD_BITS
                and narrower[index].bits < fields[index].bits
            ):
                fields[index] = narrower[index]

    for rank in range(1, max(map(len, choices))):
        give_way({index: choice[rank] for index, choice in enumerate(choices) if choice[rank:]})
    if sum(field.bits for field in fields) > WORD_BITS:
        as_names = {
            index: output_names(name, column) if output else [input_names(name, column)]
            for index, (name, column) in enumerate(columns)
            if not fields[index].vocabulary
            and column.texts
            and (output or lists_values(column))
            and loose_key(name) not in map(loose_key, column.table.options.types)
        }
        for preference in (0, -1):
            give_way({index: choice[preference] for index, choice in as_names.items()})
        for index in as_names:
            if fields[index].vocabulary and not output:
                _warn_of_numbers_as_names(columns[index][1])
    return fields


def _warn_of_numbers_as_names(column: Column) -> None:
    remark = "is read as a name, matched as written: as numbers, the column needs too many bits"
    column.table.warnings.append(column.about(column.texts[0], remark))
