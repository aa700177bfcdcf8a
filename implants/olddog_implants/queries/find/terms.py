"""A term's field, and its condition as alternatives that may be negated as a whole."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network
from typing import NamedTuple

from ...errors import Fault, QueryError
from ...implant import Implant
from ...schema.declarations import Declarations
from ...schema.fields import Field
from ...schema.given_values import given_text
from ...schema.notation import escape, split_unescaped, unescape
from ...schema.python_values import as_text
from ...schema.terms import find_field
from ...sources.tables.read.unary_tests import negated_part
from ...support.messages import shown

ANYTHING = "*"

_QUOTED = r'"(?:\\.|[^"\\])*+"'
# What would otherwise start or join the parts of a condition.
_SPECIAL = re.compile(r"[|,]|^(?:[-*=]|!=|<>|≠|not ?\()", re.IGNORECASE)


class Term(NamedTuple):
    """`items` keep their quotes and escapes. `whole` is all of it, which may be a single name."""

    items: list[str]
    negated: bool = False
    whole: str = ""


class Place(NamedTuple):
    """An input and an output may have the same name."""

    field: Field
    is_output: bool


def split_terms(text: str) -> Iterator[tuple[str, str]]:
    """`field: condition; field: condition`."""
    for term in filter(str.strip, split_unescaped(text, ";")):
        name = split_unescaped(term, ":")[0]
        if name == term:
            cause = f"{shown(term.strip())} is not of the form 'field: condition'"
            raise QueryError(Fault.FIELD, cause)
        yield unescape(name).strip(), term[len(name) + 1 :]


def read_terms(implant: Implant, given: Iterable[tuple[str, object]]) -> dict[Place, Term]:
    terms = {}
    for name, value in given:
        place = _place(implant, name)
        if place in terms:
            cause = f"{shown(name)} is given twice; write a range as 5..10 or as >5 and <10"
            raise QueryError(Fault.FIELD, cause)
        if value is not None:
            terms[place] = _term(place.field, value, implant.declarations)
    return terms


def _place(implant: Implant, name: str) -> Place:
    sides = {"input": implant.schema.inputs, "output": implant.schema.outputs}
    wanted = dict.fromkeys(sides, name)
    side, _, rest = name.partition(".")
    if side in sides and not any(find_field(fields, name) for fields in sides.values()):
        wanted = {side: rest}
    found = (
        Place(field, s == "output") for s in wanted if (field := find_field(sides[s], wanted[s]))
    )
    match list(found):
        case [place]:
            return place
        case []:
            known = ", ".join(field.name for fields in sides.values() for field in fields)
            raise QueryError(Fault.FIELD, f"{shown(name)} is unknown; the fields are {known}")
    cause = f"{shown(name)} is an input and an output; write input.{name} or output.{name}"
    raise QueryError(Fault.FIELD, cause)


def _term(field: Field, value: object, declared: Declarations) -> Term:
    if isinstance(value, str):
        whole = value.strip()
        inner = negated_part(whole)
        items = split(whole if inner is None else inner, "|")
        if "" in items and field.vocabulary is None:
            raise wrong(field, whole, "lacks a value; write * for anything")
        return Term(items, inner is not None, whole)
    if isinstance(value, range) and value.step == 1:
        return Term([f"{value[0]}..{value[-1]}"] if value else [])
    is_several = isinstance(value, Iterable) and not isinstance(value, IPv4Network | IPv6Network)
    values = list(value) if is_several and isinstance(value, Iterable) else [value]
    if field.is_flags:
        return Term(["=" + ",".join(plain(as_text(flag)) for flag in values)])
    texts = (plain(v) if isinstance(v, str) else given_text(field, v, declared) for v in values)
    return Term([text if field.vocabulary else unescape(text) for text in texts])


def split(text: str, separator: str) -> list[str]:
    """At each separator that is outside quotes and has no backslash before it."""
    mark = re.escape(separator)
    pieces = re.findall(
        rf"((?:\\.|(?<![^ |,=-]){_QUOTED}|[^{mark}])*+){mark}", text + " " + separator
    )
    return [piece.strip() for piece in pieces]


def is_quoted(item: str) -> bool:
    return bool(re.fullmatch(_QUOTED, item))


def name_in(item: str) -> str:
    return unescape(item[1:-1] if is_quoted(item) else item)


def plain(name: str) -> str:
    """As an item that can only be this name."""
    return _SPECIAL.sub(r"\\\g<0>", escape(name))


def wrong(field: Field, text: str, cause: str, fault: Fault = Fault.SYNTAX) -> QueryError:
    return QueryError(fault, f"{field.name}: {shown(text)} {cause}")
