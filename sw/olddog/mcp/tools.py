"""An implant as a typed tool: JSON schemas for its fields, and JSON for its answers."""

import datetime
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.declarations import Declarations
from olddog_implants.schema.fields import Field, largest_steps
from olddog_implants.schema.notation import WORD_BITS
from olddog_implants.schema.results import Result, Value
from olddog_implants.schema.terms import spell_value

from ..evidence.headers import fits_addresses

Json = dict[str, Any]

_RESULTS = "results"
_LISTED_NAMES = 300
_NAME_LENGTH = 56
# Most readers and writers of JSON hold a number in a double, which is exact below this.
_EXACT_IN_JSON = 1 << 53
_DIGITS_OF_A_DOUBLE = 15


def identifiers(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Distinct, and in the characters that every model's API allows in a tool."""
    used, result = set(taken), []
    for name in names:
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_")[:_NAME_LENGTH] or "x"
        identifier, number = stem, 1
        while identifier in used:
            number += 1
            identifier = f"{stem}_{number}"
        used.add(identifier)
        result.append(identifier)
    return result


def object_schema(properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class ImplantTool:
    def __init__(self, implant: Implant) -> None:
        self._implant = implant
        inputs, outputs = implant.schema.inputs, implant.schema.outputs
        self._inputs = dict(zip(identifiers(field.name for field in inputs), inputs, strict=True))
        self.description = (
            f"Look up the exact {', '.join(field.name for field in outputs)} in the table "
            f"{implant.name!r}. {implant.description}".strip()
            + " Copy names and numbers exactly. An error means that the table does not say."
        )
        declared = implant.declarations
        self.input_schema = object_schema(
            {key: _with_declared(_input(f), f, declared) for key, f in self._inputs.items()}
        )
        self.input_schema["required"] = [
            key for key, field in self._inputs.items() if field.name not in declared.defaults
        ]
        result = object_schema({field.name: _output(field) for field in outputs})
        several = object_schema({_RESULTS: {"type": "array", "items": result}})
        self.output_schema = several if implant.schema.has_several_results else result

    def call(self, arguments: Mapping[str, object]) -> Json:
        fields = self._inputs
        inputs = {fields[key].name: from_json(fields[key], v) for key, v in arguments.items()}
        return answer_as_json(self._implant, self._implant.ask(**inputs))


def answer_as_json(implant: Implant, answer: Result | list[Result]) -> Json:
    if isinstance(answer, list):
        return {_RESULTS: [answer_as_json(implant, result) for result in answer]}
    return {field.name: _as_json(field, answer[field.name]) for field in implant.schema.outputs}


def _is_long(field: Field) -> bool:
    """Whether its numbers can have more digits than a double."""
    return largest_steps(field) >= _EXACT_IN_JSON


def _input(field: Field) -> Json:
    """With no `enum` or bounds: a model held to them would bend France into Finland."""
    if field.vocabulary:
        names = list(field.vocabulary.codes)
        listed = "; ".join(names if len(names) <= _LISTED_NAMES else names[:5])
        more = f", and {len(names) - 5:,} more" if len(names) > _LISTED_NAMES else ""
        more += ". Any other name will do too" * (field.unlisted is not None)
        text: Json = {"type": "string"}
        kind = {"type": "array", "items": text} if field.is_flags else text
        return {**kind, "title": field.name, "description": f"Known names: {listed}{more}"}
    scale = field.scale
    if scale and scale.prefix:
        description = "A string of digits, with its leading zeros"
        return {"type": "string", "title": field.name, "description": description}
    low = "any lower" if scale and scale.open_below else spell_value(field, 0)
    high = "any higher" if scale and scale.open_above else spell_value(field, field.last_code)
    if scale and scale.date:
        kind = {"type": "string", "format": "date"}
    elif scale and scale.time:
        kind = {"type": "string"}
    elif scale and scale.places:
        kind = {"type": ["number", "string"]}
    else:
        # A whole word may be an address such as 10.0.0.1.
        takes_text = field.bits >= WORD_BITS or _is_long(field)
        kind = {"type": ["integer", "string"] if takes_text else "integer"}
    description = f"From {low} to {high}"
    if fits_addresses(field):
        description += f", or an IPv{4 if field.bits == WORD_BITS else 6} address"
    if _is_long(field):
        description += ". Give it as a string, so that no digit is lost"
    return {**kind, "title": field.name, "description": description}


def _with_declared(schema: Json, field: Field, declared: Declarations) -> Json:
    description = schema["description"]
    if field.name in declared.units:
        description += f". Unit: {declared.units[field.name]}"
    if field.name in declared.defaults:
        description += f". If left out: {declared.defaults[field.name]}"
    return schema | {"description": description}


def _output(field: Field) -> Json:
    if field.each or field.kind == "times":
        return {"type": "string"}
    if field.vocabulary:
        text: Json = {"type": "string"}
        named = {"type": "array", "items": text} if field.is_flags else text
        code = "string" if _is_long(field) else "integer"
        return {"anyOf": [named, {"type": code, "description": "A code that has no name"}]}
    if field.scale and field.scale.date:
        return {"type": "string", "format": "date"}
    if (field.scale and field.scale.places) or _is_long(field):
        return {"type": "string", "description": "An exact decimal number"}
    return {"type": "integer"}


def from_json(field: Field, value: object) -> object:
    if isinstance(value, int | float) and _is_long(field) and _may_be_rounded(field, value):
        raise OlddogError(f"{field.name}: {value} may have lost digits; give it as a string")
    # To JSON Schema, 3.0 is an integer.
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _may_be_rounded(field: Field, number: float) -> bool:
    """A client that holds a long integer in a double writes it with zeros at its end."""
    if isinstance(number, float):
        places = field.scale.places if field.scale else 0
        return abs(number) >= 10.0 ** (_DIGITS_OF_A_DOUBLE - places)
    return _EXACT_IN_JSON <= abs(number) < 10**40 and Decimal(repr(float(number))) == number


def _as_json(field: Field, value: Value) -> object:
    if isinstance(value, int) and (_is_long(field) or field.each or field.kind == "times"):
        return str(value)
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if field.scale and field.scale.time == 1 else "minutes")
    if isinstance(value, int | str | list):
        return value
    return format(value, "f") if isinstance(value, Decimal) else value.isoformat()
