"""Explains a forced answer, which is exact only for the query that the model chose to write."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import escape, name_key, split_unescaped, unescape
from olddog_implants.schema.terms import parse_terms, spell_value

from ..runtime.spans import named_query

if TYPE_CHECKING:
    from ..prompting.mentions import Mentions


@dataclass(frozen=True)
class Answer:
    """What the socket forced, and for a named query, that query in the implant's own spelling.

    `notes` give the cause of a fault, or a reason to doubt the query. `clocks` were spent since
    the previous answer or the start of the reply; they are None on a device that is not RTL.
    """

    text: str
    query: str | None = None
    notes: tuple[str, ...] = ()
    clocks: int | None = None

    @property
    def is_fault(self) -> bool:
        return self.text.strip("⟦⟧⟨⟩✨[]<>=") in set(Fault)


def explain(
    before: str, forced: str, mentions: "Mentions", question: str, said: str, *, ascii: bool = False
) -> Answer:
    """`before` is the reply up to the trigger; `said`, all that the user and the socket wrote."""
    text, terms = forced.strip(), named_query(before, ascii=ascii)
    if terms is None:
        return Answer(text)
    if name_key(unescape(terms)) == "state":
        return Answer(text, "state")
    fields = mentions.schema.inputs
    try:
        address = parse_terms(fields, terms)
    except QueryError as error:
        notes = [error.cause, *_suggestions(mentions, terms)] if error.fault in text else []
        return Answer(text, None, tuple(notes))
    if text.strip("⟦⟧[]") == Fault.SYNTAX:
        return Answer(text)
    return explain_address(address, text, mentions, question, said)


def explain_address(
    address: int, text: str, mentions: "Mentions", question: str, said: str
) -> Answer:
    """The answer `text`, for an address that the model may have put together wrongly."""
    fields = mentions.schema.inputs
    if address >> mentions.schema.input_bits:
        return Answer(text)
    query = "; ".join(f"{escape(f.name)}: {_as_read(f, f.extract(address))}" for f in fields)
    notes = [f"nobody mentioned {value!r}" for value in mentions.unmentioned(address, said)]
    notes += [f"the query leaves out {name!r}" for name in mentions.left_out(address, question)]
    return Answer(text, query, tuple(notes))


def _as_read(field: Field, code: int) -> str:
    """The code at an open end stands for every value beyond it."""
    value, scale = spell_value(field, code), field.scale
    if scale and scale.open_below and code == 0:
        return f"<= {value}"
    if scale and scale.open_above and code == field.top:
        return f">= {value}"
    return value


def _suggestions(mentions: "Mentions", terms: str) -> Iterator[str]:
    fields = {name_key(field.name): field for field in mentions.schema.inputs}
    for term in split_unescaped(terms, ";"):
        label = split_unescaped(term, ":")[0]
        field, value = fields.get(name_key(unescape(label))), term[len(label) + 1 :]
        if field is None or field.vocabulary is None:
            continue
        for name in map(unescape, split_unescaped(value, ",") if field.is_flags else [value]):
            if related := mentions.related(field.vocabulary, name.strip()):
                yield f"names like {name.strip()!r}: {', '.join(map(repr, related))}"
