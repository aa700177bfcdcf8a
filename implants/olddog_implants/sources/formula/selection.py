"""Choosing between values in a formula, where Python's `if` and indexing cannot."""

from collections.abc import Mapping, Sequence
from typing import Any

from olddog_implants.bdd import bit_vectors as vectors
from olddog_implants.bdd.space import Bdd
from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import name_key

from .expressions import Condition, Name, Number, as_condition, as_name, as_number


def where(condition: Condition | bool, then: object, otherwise: object = None) -> Any:
    """`then` where the condition holds, and `otherwise` elsewhere. None is no answer."""
    if isinstance(condition, bool):
        return then if condition else otherwise
    if not isinstance(condition, Condition):
        raise OlddogError("where() takes a condition first, such as `age < 18`")
    space, branches = condition.space, (then, otherwise)
    if then is None and otherwise is None:
        return None
    if any(isinstance(branch, str | Name) for branch in branches):
        return _select_name(condition, as_name(then, space), as_name(otherwise, space))
    if all(isinstance(branch, Condition | bool | None) for branch in branches):
        one, other = as_condition(then, space), as_condition(otherwise, space)
        return Condition(
            space,
            condition.true & one.true | condition.false & other.true,
            condition.true & one.false | condition.false & other.false,
        )
    return _select_number(condition, as_number(then, space), as_number(otherwise, space))


def _select_name(condition: Condition, one: Name, other: Name) -> Name:
    spellings: dict[str, str] = {}
    cases: dict[str, Bdd] = {}
    for chosen, branch in (condition.true, one), (condition.false, other):
        for name, at in branch.cases.items():
            spelling = spellings.setdefault(name_key(name), name)
            cases[spelling] = cases.get(spelling, condition.space.false) | chosen & at
    return Name(condition.space, cases)


def _select_number(condition: Condition, one: Number, other: Number) -> Number:
    places = max(one.places, other.places)
    bits = vectors.bitwise(condition.true.ite, one.steps(places), other.steps(places))
    known = condition.true & one.known | condition.false & other.known
    return Number(condition.space, bits, known, places)


def choose(
    key: Number | Name, values: Sequence[object] | Mapping[Any, object], default: object = None
) -> Any:
    """`values[key]`, from a list or a dict, and `default` for a key that it lacks."""
    entries = values.items() if isinstance(values, Mapping) else enumerate(values)
    result = default
    for candidate, value in entries:
        result = where(key == candidate, value, result)
    return result
