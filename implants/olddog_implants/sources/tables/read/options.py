"""How to read a table: the same options on the command line, in Python and in a manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import split_unescaped
from olddog_implants.support.messages import shown, suggestion

from .cell_text import loose_key

TYPES = ("name", "flags", "number", "date", "time", "prefix")
HIT_POLICIES = ("first", "unique", "any", "priority", "collect", "sum", "min", "max", "count")
BLANK_ENDS = ("open", "same")
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
# The options that list input fields.
FIELD_OPTIONS = ("threshold", "exclusive_end", "lists", "unlisted")
# The options that do not lay fields out, and so still apply under a manifest.
READING_OPTIONS = (
    "header",
    "header_line",
    "separator",
    "encoding",
    "sheet",
    "decimal",
    "dates",
    "longest_prefix",
    "blank_end",
    "matrix",
    "hit",
    *FIELD_OPTIONS,
)
_LAST_HEADER_LINE = 1_000_000


@dataclass(frozen=True)
class FieldOptions:
    """What the options say of one field."""

    name: str = ""
    kind: str | None = None
    unit: str | None = None
    threshold: bool = False
    exclusive_end: bool = False
    lists: bool = False
    unlisted: bool = False
    # A cross table's corner, which may give the unit or say that the cells are bounds.
    heading: str = ""


@dataclass(frozen=True)
class TableOptions:
    outputs: Sequence[str] = ()
    inputs: Sequence[str] = ()
    ignore: Sequence[str] = ()
    ranges: Mapping[str, Sequence[str]] = field(default_factory=dict)
    types: Mapping[str, str] = field(default_factory=dict)
    merge_names: bool = False
    header: Sequence[str] = ()
    header_line: int | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None
    longest_prefix: bool = False
    threshold: Sequence[str] = ()
    exclusive_end: Sequence[str] = ()
    blank_end: str | None = None
    lists: Sequence[str] = ()
    matrix: Sequence[str] = ()
    hit: str | None = None
    unlisted: Sequence[str] = ()
    # The declared units, to which those in cells are converted.
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> "TableOptions":
        known = [option.name for option in fields(cls)]
        for name in given:
            if name not in known:
                raise OlddogError(f"{name!r} is not an option of tables: {', '.join(known)}")
        used = {name: value for name, value in given.items() if value is not None}
        return cls(**{name: _checked(name, value) for name, value in used.items()})

    def given(self) -> dict[str, Any]:
        """Those that are set, as JSON values."""
        return {name: value for name, value in vars(self).items() if value}

    def of_field(self, name: str, *, output: bool) -> FieldOptions:
        key = loose_key(name)
        kind, unit = (
            next((value for field, value in values.items() if loose_key(field) == key), None)
            for values in (self.types, self.units)
        )
        lists = () if output else FIELD_OPTIONS
        listed = {option: key in map(loose_key, getattr(self, option)) for option in lists}
        return FieldOptions(name, kind, unit, heading="", **listed)

    def check_fields(self, table: str, inputs: Sequence[str], outputs: Sequence[str]) -> None:
        """Refuse an option that names no field to which it could apply."""
        for option in ("types", *FIELD_OPTIONS):
            flag = "--type" if option == "types" else f"--{option.replace('_', '-')}"
            what, known = ("field", [*inputs, *outputs]) if option == "types" else ("input", inputs)
            for name in getattr(self, option):
                if loose_key(name) not in map(loose_key, known):
                    hint = suggestion(name, known) or f"; there are {', '.join(map(shown, known))}"
                    raise OlddogError(f"{table}: {flag} names no {what}: {shown(name)}{hint}")


def _checked(name: str, value: Any) -> Any:
    match name, value:
        case "outputs" | "inputs" | "ignore" | "header", _:
            return _columns(name, value)
        case _ if name in FIELD_OPTIONS:
            return _columns(name, value)
        case "matrix", _:
            if len(names := _columns(name, value)) not in (0, 3):
                raise OlddogError("matrix takes three names: ROW,COLUMN,OUTPUT")
            return names
        case "hit", _:
            return _one_of(name, value, HIT_POLICIES)
        case "blank_end", _:
            return _one_of(name, value, BLANK_ENDS)
        case "ranges", Mapping() if all(isinstance(key, str) for key in value):
            pairs = {key: _columns(name, pair) for key, pair in value.items()}
            if any(len(pair) != 2 for pair in pairs.values()):
                raise OlddogError("a range takes two columns, its start and its end")
            return pairs
        case "types", Mapping() if all(isinstance(key, str) for key in value):
            return {key: _one_of("a column's type", kind, TYPES) for key, kind in value.items()}
        case "units", Mapping() if all(isinstance(t, str) for pair in value.items() for t in pair):
            return dict(value)
        case "decimal", _:
            return _one_of(name, value, DECIMAL_MARKS)
        case "dates", _:
            return _one_of(name, value, DATE_ORDERS)
        case "separator", "tab" | "\\t":
            return "\t"
        case "separator", str() if len(value) == 1 and value not in '"\n':
            return value
        case "header_line", int() if 1 <= value <= _LAST_HEADER_LINE:
            return value
        case ("encoding" | "sheet", str()) | ("merge_names" | "longest_prefix", bool()):
            return value
    raise OlddogError(f"{name} cannot be {value!r}")


def _columns(option: str, value: Any) -> list[str]:
    """A list of names, or one string of them with commas between."""
    if isinstance(value, str):
        value = [name.replace("\\,", ",") for name in split_unescaped(value, ",")]
    if not isinstance(value, Sequence) or not all(isinstance(name, str) for name in value):
        raise OlddogError(f"{option} must list column names, and cannot be {value!r}")
    if not all(name.strip() for name in value):
        raise OlddogError(f"{option} lists a column with no name")
    return [name.strip() for name in value]


def _one_of(what: str, value: Any, choices: Sequence[str]) -> str:
    if value not in choices:
        raise OlddogError(f"{what} must be one of {' '.join(map(repr, choices))}, not {value!r}")
    return str(value)
