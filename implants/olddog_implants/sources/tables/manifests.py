"""A manifest declares an implant's fields, and names the table or logic file that fills them."""

import datetime
import hashlib
import json
import os
from decimal import Decimal
from pathlib import Path
from typing import Any

from olddog_implants.compiler.source import Source
from olddog_implants.schema.declarations import NO_DECLARATIONS, Declarations
from olddog_implants.schema.declaring import KEYWORDS, declare
from olddog_implants.schema.fields import Field, Schema, Vocabulary, check_names
from olddog_implants.schema.notation import MAX_FIELD_BITS, MAX_SIDE_BITS, name_key
from olddog_implants.schema.scale import MAX_PLACES, Scale
from olddog_implants.support.encodings import read_text
from olddog_implants.support.messages import shown, suggestion
from olddog_implants.support.toml import Keys, TomlFile

from .formats import read_grid
from .read.cell_text import CellError, composed
from .read.numerals import to_steps
from .read.options import READING_OPTIONS, TableOptions
from .read.table import Table, find_column
from .source import TableSource

_KEYS = ("name", "description", "table", "logic", "inputs", "outputs", "names", "flags", *KEYWORDS)
_SCALE_KEYS = ("places", "minimum", "open_below", "open_above")
_FIELD_KEYS = ("bits", "names", "flags", "column", "columns", *_SCALE_KEYS)


def open_manifest(path: Path) -> Source:
    from .. import logic

    # Text copied from a web page has no-break spaces where TOML wants plain ones.
    file = TomlFile(path, read_text(path).replace("\xa0", " "), most_bits=MAX_SIDE_BITS)
    file.check_keys((), _KEYS + READING_OPTIONS)
    name = composed(file.get(("name",), str, path.stem))
    with file.blaming(("name",)):
        check_names([name], "the implant's name")
    description = composed(file.get(("description",), str, ""))
    schema = _schema(file)
    declarations = _declarations(file, schema)
    data = _data_file(file)
    source: Source
    if "logic" in file.content or data.suffix.lower() in logic.SUFFIXES:
        file.check_keys((), _KEYS)
        source = logic.open_logic(data, schema)
    else:
        source = _open_table(file, data, schema)
    source.name, source.description = name, description or source.description
    source.declarations = declarations
    source.provenance = source.provenance | {
        "source": path.name,
        "table": data.name,
        "manifest_sha256": _digest(file.content),
    }
    return source


def _digest(content: dict[str, Any]) -> str:
    """Of what the manifest says, so that comments and spacing do not count."""
    text = json.dumps(content, default=str, ensure_ascii=False)
    return hashlib.sha256(composed(text).encode()).hexdigest()


def _declarations(file: TomlFile, schema: Schema) -> Declarations:
    """Read a field at a time, so that an error gets that field's line."""
    declarations = NO_DECLARATIONS
    for keyword in KEYWORDS:
        value = file.get((keyword,), object)
        parts: dict[Keys, Any] = {(keyword,): value}
        if isinstance(value, dict):
            parts = {(keyword, field): {field: entry} for field, entry in value.items()}
        for keys, part in parts.items():
            with file.blaming(keys):
                declarations = declare(schema, {keyword: part}, declarations)
    return declarations


def _data_file(file: TomlFile) -> Path:
    keys = [key for key in ("table", "logic") if key in file.content]
    if len(keys) != 1:
        raise file.error(("logic",), 'a manifest names one file, as in table = "rules.csv"')
    written: str = file.get((keys[0],), str)
    # A manifest from Windows may have backslashes in the path.
    for spelling in (written, written.replace("\\", "/")):
        if os.path.isfile(path := file.path.parent / spelling):
            return path
    raise file.error((keys[0],), f"there is no file {str(file.path.parent / written)!r}")


def _open_table(file: TomlFile, path: Path, schema: Schema) -> TableSource:
    given = {key: file.get((key,), object) for key in READING_OPTIONS if key in file.content}
    for key, value in given.items():
        with file.blaming((key,)):
            TableOptions.checked({key: value})
    options = TableOptions.checked(given)
    fields = [(side, name) for side in ("inputs", "outputs") for name in file.content[side]]
    headers = [_headers(file, keys) for keys in fields]
    grid = read_grid(path, [header for pair in headers for header in pair], options)
    indices = [[find_column(grid, header) for header in pair] for pair in headers]
    used = [index for pair in indices for index in pair]
    for keys, pair in zip(fields, indices, strict=True):
        if any(used.count(index) > 1 for index in pair):
            raise file.error(keys, 'two fields read the same column; give one a column = "…"')
    table = Table(grid, used, options)
    if unused := [name for index, name in enumerate(table.headers) if name and index not in used]:
        listed = ", ".join(map(shown, unused[:10]))
        table.warn(grid.header.line or 1, f"no field reads {listed}")
    columns = [table.column(pair) for pair in indices]
    split = len(schema.inputs)
    return TableSource("", "", schema, columns[:split], columns[split:], {"sha256": table.digest()})


def _headers(file: TomlFile, keys: Keys) -> list[str]:
    field = file.get(keys, dict)
    if "columns" not in field:
        return [file.get((*keys, "column"), str, keys[-1])]
    match field["columns"]:
        case [str(start), str(end)] if keys[0] == "inputs" and "column" not in field:
            return [start, end]
    raise file.error((*keys, "columns"), 'only an input has columns, and two: ["start", "end"]')


def _schema(file: TomlFile) -> Schema:
    vocabularies = {
        (kind, name): _vocabulary(file, kind, name)
        for kind in ("names", "flags")
        for name in file.get((kind,), dict, {})
    }
    sides = []
    for side in ("inputs", "outputs"):
        names = file.get((side,), dict, {})
        sides.append([_field(file, (side, name), vocabularies) for name in names])
        # The other side is a stand-in, so that an error gets this side's line.
        both = {"inputs": [Field("x", 1)], "outputs": [Field("x", 1)], side: sides[-1]}
        with file.blaming((side,)):
            Schema(**both)
    with file.blaming(("names",)):
        return Schema(*sides)


def _vocabulary(file: TomlFile, kind: str, name: str) -> Vocabulary:
    flags = kind == "flags"
    codes: dict[str, int] = {}
    by_key: dict[str, str] = {}
    by_code: dict[int, str] = {}
    for written in file.get((kind, name), dict):
        keys, entry = (kind, name, written), composed(written)
        number = file.get(keys, int)
        if not 0 <= number < (MAX_FIELD_BITS if flags else 1 << MAX_FIELD_BITS):
            what = (
                f"a flag's bit number is 0 to {MAX_FIELD_BITS - 1}"
                if flags
                else f"a code fits in {MAX_FIELD_BITS} bits, unsigned"
            )
            raise file.error(keys, f"{shown(entry)} is out of range: {what}")
        code = 1 << number if flags else number
        # Checked beside its possible rivals alone, so that an error gets this entry's line.
        rivals = [rival for rival in (by_key.get(name_key(entry)), by_code.get(code)) if rival]
        with file.blaming(keys):
            check_names([*rivals[:1], entry], f"vocabulary {name!r}")
            Vocabulary(name, {rival: codes[rival] for rival in rivals} | {entry: code}, flags=flags)
        codes[entry], by_key[name_key(entry)], by_code[code] = code, entry, entry
    if not codes:
        raise file.error((kind, name), f"[{kind}.{name}] is empty")
    return Vocabulary(name, codes, flags=flags)


def _field(file: TomlFile, keys: Keys, vocabularies: dict[tuple[str, str], Vocabulary]) -> Field:
    declared = file.get(keys, object)
    if not isinstance(declared, dict) or "bits" not in declared:
        if isinstance(declared, dict):
            file.check_keys(keys, _FIELD_KEYS)
        raise file.error(keys, f"field {shown(keys[-1])} needs its width, as in {{ bits = 8 }}")
    file.check_keys(keys, _FIELD_KEYS)
    if "names" in declared and "flags" in declared:
        raise file.error(keys, f"field {shown(keys[-1])} cannot have both names and flags")
    vocabulary = None
    for kind in {"names", "flags"} & declared.keys():
        name = file.get((*keys, kind), str)
        vocabulary = vocabularies.get((kind, name))
        if vocabulary is None:
            hint = suggestion(name, file.content.get(kind, {}))
            raise file.error((*keys, kind), f"there is no [{kind}] table {shown(name)}{hint}")
    field = Field(
        composed(keys[-1]), file.get((*keys, "bits"), int), vocabulary, _scale(file, keys)
    )
    with file.blaming(keys):
        field.check()
    return field


def _scale(file: TomlFile, keys: Keys) -> Scale | None:
    places = file.get((*keys, "places"), int, 0)
    if not 0 <= places <= MAX_PLACES:
        raise file.error((*keys, "places"), f"places must be 0 to {MAX_PLACES}")
    minimum = file.get((*keys, "minimum"), object, 0)
    ordinary = type(minimum) is Decimal and minimum.is_finite() and abs(minimum.adjusted()) < 40
    if type(minimum) not in (int, datetime.date) and not ordinary:
        raise file.error((*keys, "minimum"), "minimum must be a number or a date, with no quotes")
    try:
        steps = to_steps(minimum, places)
    except CellError as cause:
        raise file.error((*keys, "minimum"), f"minimum {cause}") from None
    below, above = (file.get((*keys, end), bool, False) for end in ("open_below", "open_above"))
    if keys[0] == "outputs" and (below or above):
        raise file.error(keys, "only an input can have an open end")
    scale = Scale(places, steps, isinstance(minimum, datetime.date), below, above)
    return None if scale == Scale() else scale
