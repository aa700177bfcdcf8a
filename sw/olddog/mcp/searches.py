"""`find` and `needs` as tools. Each serves every implant, so that no list of names is repeated."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field
from olddog_implants.schema.terms import find_field
from olddog_implants.support.messages import shown

from .tools import Json, answer_as_json, from_json, identifiers, object_schema

_USUAL_REGIONS, _MOST_REGIONS, _MOST_SKIPPED = 20, 100, 10_000
_MOST_CHARACTERS = 20_000
_LONGEST_TERM = 2_000

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "string", "description": "An exact number of queries"}
_SINGLE = {"type": ["string", "number"], "maxLength": _LONGEST_TERM}
_VALUES = {
    "type": "object",
    "additionalProperties": {
        **_SINGLE,
        "type": ["string", "number", "array"],
        "items": _SINGLE,
        "maxItems": 256,
    },
}
_FIND = """\
Ask a table backwards: list the regions of inputs that fit conditions on inputs and outputs, each \
with its answer, and count the queries that fit. A condition is a value, <10, >=5, 2..5, a|b or \
not(a|b); for flags, "A, -B" means with A and without B. A field with no condition is free. \
In a region, * and not(…) cover only the names that the table takes. Pass on any warnings. If \
`more` is true, narrow the conditions or raise `offset`."""
_NEEDS = """\
Given some of a table's inputs, list the others that can still change its answer, the most telling \
first. Ask the user only for those. If there are none, any values will do for the other inputs."""


class _AnyImplantTool:
    def __init__(self, implants: Mapping[str, Implant], purpose: str, arguments: Json) -> None:
        """`implants` go by the names of their own tools."""
        self._implants = implants
        layouts = (
            f"{name}: {_names(each.schema.inputs)} → {_names(each.schema.outputs)}"
            for name, each in implants.items()
        )
        self.description = "\n".join([purpose, "The tables, with their fields:", *layouts])
        self.input_schema = object_schema({"table": _TEXT, **arguments})
        self.input_schema["required"] = ["table"] if len(implants) > 1 else []

    def _implant(self, arguments: Mapping[str, Any]) -> Implant:
        name = arguments.get("table", next(iter(self._implants), ""))
        known = {each.name: each for each in self._implants.values()} | dict(self._implants)
        if name not in known:
            raise OlddogError(
                f"there is no table {shown(name)}; there are {', '.join(self._implants)}"
            )
        return known[name]


class FindTool(_AnyImplantTool):
    def __init__(self, implants: Mapping[str, Implant]) -> None:
        arguments = {
            "terms": _VALUES | {"description": 'By field, such as {"price": "<10"}'},
            "limit": _whole_number(_MOST_REGIONS, _USUAL_REGIONS),
            "offset": _whole_number(_MOST_SKIPPED, 0),
        }
        super().__init__(implants, _FIND, arguments)
        inputs = {"type": "object", "additionalProperties": _TEXT}
        region = object_schema({"inputs": inputs, "answer": {"type": "object"}, "count": _COUNT})
        self.output_schema = object_schema(
            {
                "count": _COUNT,
                "regions": {"type": "array", "items": region},
                "more": {"type": "boolean"},
                "warnings": _TEXTS,
            }
        )

    def call(self, arguments: Mapping[str, Any]) -> Json:
        implant = self._implant(arguments)
        sides = implant.schema.outputs, implant.schema.inputs
        found = implant.find(**_by_field(sides, arguments.get("terms", {})))
        result = {"count": str(found.count), "more": False, "warnings": found.warnings}
        regions: list[Json] = []
        room = _MOST_CHARACTERS
        for region in islice(found, int(arguments.get("offset", 0)), None):
            answer = answer_as_json(implant, region.answer)
            entry = {"inputs": region.inputs, "answer": answer, "count": str(region.count)}
            room -= len(json.dumps(entry, ensure_ascii=False))
            if len(regions) == arguments.get("limit", _USUAL_REGIONS) or (regions and room < 0):
                result["more"] = True
                break
            regions.append(entry)
        return result | {"regions": regions}


class NeedsTool(_AnyImplantTool):
    def __init__(self, implants: Mapping[str, Implant]) -> None:
        known = _VALUES | {
            "description": "The values of some inputs, as the table's tool takes them"
        }
        super().__init__(implants, _NEEDS, {"known": known})
        self.output_schema = object_schema({"needs": _TEXTS})

    def call(self, arguments: Mapping[str, Any]) -> Json:
        implant = self._implant(arguments)
        known = _by_field([implant.schema.inputs], arguments.get("known", {}))
        return {"needs": implant.needs(**known)}


def _by_field(sides: Sequence[Sequence[Field]], values: Mapping[str, object]) -> dict[str, object]:
    """A field goes by its name, or by that of its argument in the table's own tool."""
    fields: dict[str, Field] = {}
    for side in sides:
        fields |= zip(identifiers(field.name for field in side), side, strict=True)
    every = [field for side in sides for field in side]
    fields |= {field.name: field for field in every}
    named = {}
    for key, value in values.items():
        name = fields[key].name if key in fields else key
        if name in named:
            raise OlddogError(f"{shown(name)} is given twice")
        field = find_field(every, name) or find_field(every, name.partition(".")[2])
        if field and isinstance(value, list):
            value = [from_json(field, each) for each in value]
        named[name] = from_json(field, value) if field else value
    return named


def _whole_number(most: int, default: int) -> Json:
    return {"type": "integer", "minimum": 0, "maximum": most, "default": default}


def _names(fields: Sequence[Field]) -> str:
    return ", ".join(field.name for field in fields)
