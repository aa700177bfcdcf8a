"""An answer as Python's values: one result, or under a hit policy that collects them, several."""

import csv
import datetime
from collections.abc import Iterable
from decimal import Decimal

from .fields import Field, Schema
from .notation import name_key

Value = int | str | Decimal | datetime.date | datetime.time | list[str]
Result = dict[str, Value]

_NO_ITEMS = "none"


def answer(schema: Schema, word: int) -> Result | list[Result]:
    if not schema.has_several_results:
        return {field.name: python_value(field, field.extract(word)) for field in schema.outputs}
    return several_results(schema, word)


def several_results(schema: Schema, word: int) -> list[Result]:
    columns = [items_of(field, field.extract(word)) for field in schema.outputs]
    names = [field.name for field in schema.outputs]
    return [dict(zip(names, row, strict=False)) for row in zip(*columns, strict=False)]


def python_value(field: Field, code: int) -> Value:
    if scale := field.scale:
        steps = code + scale.minimum
        if code > field.last_code:
            return code
        if scale.date:
            return datetime.date.fromordinal(steps)
        if scale.time:
            return datetime.time.fromisoformat(scale.spell(steps))
        return Decimal(scale.spell(steps)) if scale.places else steps
    names = field.vocabulary.names(code) if field.vocabulary else None
    if names is None:
        return code
    return names if field.is_flags else names[0]


def items_of(field: Field, code: int) -> list[Value]:
    """Of an output that holds a value for each result."""
    items = parse_list(str(python_value(field, code)))
    return [_item(field, item) for item in items]


def _item(field: Field, text: str) -> Value:
    if not text or field.each == "name":
        return text
    if field.each == "date":
        return datetime.date.fromisoformat(text)
    return Decimal(text) if "." in text else int(text)


def spell_list(items: Iterable[str]) -> str:
    """As a line of CSV, with quotes wherever an item could be taken for something else."""
    return ", ".join(map(_quoted, items)) or _NO_ITEMS


def _quoted(item: str) -> str:
    if name_key(item) in ("", _NO_ITEMS) or item != item.strip() or "," in item or '"' in item:
        return '"' + item.replace('"', '""') + '"'
    return item


def parse_list(name: str) -> list[str]:
    return [] if name == _NO_ITEMS else next(csv.reader([name], skipinitialspace=True))
