"""Reads, validates and amends a JSON document."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from olddog_implants.errors import OlddogError

from .check import Path

Schema = Mapping[str, Any]

_FENCED = re.compile(r"\s*```\w*\n(.*)```\s*", re.DOTALL)
_DEEPEST = 64


def parsed(text: str) -> Any:
    """Raises ValueError. A model whose server enforces no format may put a fence round it."""
    try:
        bare = fenced[1] if (fenced := _FENCED.fullmatch(text)) else text
        document = json.loads(bare, object_pairs_hook=_unambiguous)
        spelled(document)  # refuses NaN and infinities
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if _is_too_deep(document):
        raise ValueError("it is nested too deeply")
    return document


def spelled(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, allow_nan=False)


def check_schema(schema: Schema) -> None:
    if _is_too_deep(schema):
        raise OlddogError(f"the schema is nested more than {_DEEPEST} deep")
    if not isinstance(schema.get("$schema", ""), str):
        raise OlddogError("the schema is no JSON Schema: its $schema is not a string")
    try:
        validator_for(schema, Draft202012Validator).check_schema(dict(schema))
    except SchemaError as error:
        raise OlddogError(f"the schema is no JSON Schema: {error.message}") from None


def misfit(document: Any, schema: Schema | None) -> str | None:
    """Where it breaks the schema. With none, any object will do."""
    schema = schema or {"type": "object"}
    # With a registry of its own, the validator fetches nothing.
    validator = _exact(validator_for(schema, Draft202012Validator))(schema, registry=Registry())
    try:
        error = next(validator.iter_errors(document), None)
    except (Unresolvable, RecursionError) as failure:
        raise OlddogError(f"the schema has a $ref that cannot be followed: {failure}") from None
    if error is None:
        return None
    return f"{place(tuple(error.path))} breaks the schema's {error.validator!r}"


def with_nulls(document: Any, paths: Iterable[Path]) -> Any:
    root = [json.loads(spelled(document))]
    for path in paths:
        parent: Any = root
        *steps, last = (0, *path)
        for step in steps:
            parent = parent[step]
        parent[last] = None
    return root[0]


def place(path: Path) -> str:
    return repr(".".join(map(str, path))) if path else "the document"


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two values for one key, a client may read the one that was not checked."""
    members = dict(pairs)
    if any(members[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return members


@cache
def _exact(kind: type[Validator]) -> Any:
    """In floats, 19.9 is no multiple of 0.01."""

    def multiple_of(validator: Validator, step: Any, value: Any, _: Any) -> Iterator[Exception]:
        if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
            yield ValidationError("it is no multiple")

    return extend(kind, {"multipleOf": multiple_of})  # type: ignore[no-untyped-call]


def _is_too_deep(value: object, depth: int = 0) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > _DEEPEST or any(_is_too_deep(each, depth + 1) for each in items)
