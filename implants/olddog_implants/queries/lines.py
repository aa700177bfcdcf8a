"""Queries as lines of text, answered in batches with no socket."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..diagram.words import kind_for
from ..errors import Fault, QueryError
from ..implant import Implant
from ..schema.notation import BLANKS, dotted, name_key, parse_decimal, parse_dotted
from ..schema.terms import parse_terms, spell_terms, split_implant
from ..support.messages import shown

_BRACKETED = re.compile(r"[⟦⟨](.*)[⟧⟩]\s*(?:→|->)?", re.DOTALL)
_MEANT_AS_ADDRESS = re.compile(r"[#+-]?[0-9][^:]*")
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")
_ALL_DECIMAL = re.compile(r"(?:[0-9]{1,10}\n)++")
_ALL_DOTTED = re.compile(r"(?:(?:[0-9]{1,3}\.){3}[0-9]{1,3}\n)++")


class Query(NamedTuple):
    address: int
    named: bool


def parse_query(implant: Implant, text: str) -> Query:
    """An address, or `field: value; …`. The socket's brackets may stand around either."""
    schema, text = implant.schema, text.strip()
    if bracketed := _BRACKETED.fullmatch(text):
        text = bracketed[1].strip(BLANKS)
    if not _MEANT_AS_ADDRESS.fullmatch(text):
        return Query(_named_address(implant, text), named=True)
    word = text.removeprefix("#")
    address = parse_dotted(word) if "." in word else parse_decimal(word)
    if _HEX.fullmatch(word):
        address = int(word, 16)
    if address is None:
        raise QueryError(Fault.SYNTAX, "this is neither an address nor 'field: value'")
    if schema.is_wide:
        form = "; ".join(f"{field.name}: …" for field in schema.inputs)
        cause = f"{implant.name} is too wide for addresses: use a named query, such as '{form}'"
        raise QueryError(Fault.WIDTH, cause)
    if address >> schema.input_bits:
        last = dotted((1 << schema.input_bits) - 1)
        raise QueryError(Fault.ADDRESS, f"the last address is {last}")
    return Query(address, named=False)


def _named_address(implant: Implant, text: str) -> int:
    inputs, declared = implant.schema.inputs, implant.declarations
    # Most queries do not name the implant, and a large batch should not pay for looking.
    try:
        return parse_terms(inputs, text, declared)
    except QueryError:
        name, terms = split_implant(text)
        if name is None:
            raise
    if name_key(name) != name_key(implant.name):
        cause = f"is not of the form 'field: value', nor the implant's name, {shown(implant.name)}"
        raise QueryError(Fault.FIELD, f"{shown(name.strip())} {cause}")
    return parse_terms(inputs, terms, declared)


def answer_queries(implant: Implant, texts: Sequence[str]) -> list[str | QueryError]:
    """For each query, its answer as text or the fault that it meets."""
    schema, covered = implant.schema, implant.diagram.covered_mask
    addresses = None if schema.is_wide else _plain_addresses(texts, schema.input_bits)
    if addresses is not None:
        words, places = np.unique(implant.lookup(addresses), return_inverse=True)
        spelled = [dotted(word) for word in words.tolist()]
        return [spelled[place] for place in places.tolist()]
    queries = [_parsed_or_fault(implant, text) for text in texts]
    asked = [query.address if isinstance(query, Query) else 0 for query in queries]
    results = implant.batch_reader.read_many(np.array(asked, kind_for(schema.input_bits))).tolist()
    named: dict[int, str | QueryError] = {0: QueryError(Fault.UNKNOWN, "no rule covers it")}
    answers: list[str | QueryError] = []
    for query, result in zip(queries, results, strict=True):
        if isinstance(query, QueryError):
            answers.append(query)
        elif not query.named:
            answers.append(dotted(result % covered))
        else:
            if result not in named:
                named[result] = spell_terms(schema.outputs, result % covered)
            answers.append(named[result])
    return answers


def _parsed_or_fault(implant: Implant, text: str) -> Query | QueryError:
    try:
        return parse_query(implant, text)
    except QueryError as fault:
        return fault


def _plain_addresses(texts: Sequence[str], bits: int) -> NDArray[np.int64] | None:
    """The whole batch at once, if it is all decimal or all dotted and nothing in it faults."""
    lines = "\n".join(texts) + "\n"
    if lines.count("\n") != len(texts):
        return None
    if _ALL_DECIMAL.fullmatch(lines):
        addresses = np.fromstring(lines, np.int64, sep=" ")
    elif _ALL_DOTTED.fullmatch(lines):
        octets = np.fromstring(lines.replace(".", " "), np.int64, sep=" ").reshape(-1, 4)
        if octets.max() > 255:
            return None
        addresses = octets @ np.array([1 << 24, 1 << 16, 1 << 8, 1])
    else:
        return None
    return None if addresses.max() >> bits else addresses
