"""The usual way to give a model a table: it writes a call as JSON, and gets a message back."""

import json
import re

from olddog_implants.errors import Fault, QueryError
from olddog_implants.implant import covered_word
from olddog_implants.schema.fields import Field
from olddog_implants.schema.terms import parse_terms

from ..llm.interface import Message
from ..prompting.few_shot import values_in
from ..prompting.grammar import literal
from ..prompting.styles import Query, Style, kind_of, terms_of

_START, _END = "<tool_call>", "</tool_call>"
_CALL = re.compile(f"{_START}(.*?){_END}", re.DOTALL)
_STRING = r'"\"" (/[^"\\\r\n]/ | "\\" /[^\r\n]/){1,100} "\""'


class ToolCall(Style):
    """It is taught by the same system text and worked examples as the socket's styles."""

    def instruction(self) -> str:
        shape = {f.name: ["name"] if f.is_flags else kind_of(f) for f in self._inputs}
        return f"First look the answer up by writing {_call(shape)} and then say what it is."

    def lookup(self, query: Query) -> str:
        return _call(_as_json(query))

    def reply(self, before: str, query: Query, after: str) -> list[Message]:
        call = Message("assistant", before + self.lookup(query))
        return [call, self.result(terms_of(query)), Message("assistant", after)]

    def result(self, query: str | None) -> Message:
        result: object
        try:
            word = covered_word(self.implant, self._address(query))
            result = _as_json(Query({f: values_in(f, word) for f in self._outputs}, None))
        except QueryError as error:
            result = {"error": error.fault}
        return Message("user", f"<tool_response>{_dumps(result)}</tool_response>")

    def covered_address(self, query: str | None) -> int | None:
        try:
            covered_word(self.implant, address := self._address(query))
        except QueryError:
            return None
        return address

    def _address(self, query: str | None) -> int:
        if query is None:
            raise QueryError(Fault.SYNTAX)
        return parse_terms(self._inputs, query, self.implant.declarations)

    def grammar(self) -> str:
        """The call's schema, as a server's constrained decoding would hold a model to it."""
        arguments = ' ", " '.join(
            f"{literal(_dumps(field.name) + ': ')} {'LIST' if field.is_flags else 'STRING'}"
            for field in self._inputs
        )
        opening = literal(_START + '{"name": "lookup", "arguments": {')
        return "\n".join(
            [
                "start: REPLY",
                f"REPLY: /[^<]/* ({opening} {arguments} {literal('}}' + _END)})?",
                'LIST: "[" (STRING (", " STRING){0,32})? "]"',
                f"STRING: {_STRING}",
            ]
        )

    def has_call(self, text: str) -> bool:
        return _CALL.search(text) is not None

    def query_in(self, text: str) -> str | None:
        """The call's arguments as a named query, so that both are read with the same leniency."""
        call = _CALL.search(text)
        try:
            arguments = json.loads(call[1] if call else "")["arguments"]
            values = {f: _as_names(f, arguments.get(f.name)) for f in self._inputs}
        except (ValueError, KeyError, TypeError, AttributeError):
            return None
        return terms_of(Query(values, None))


def _as_names(field: Field, value: object) -> list[str]:
    if isinstance(value, str) and field.is_flags:
        value = value.split(",")
    names = value if isinstance(value, list) else [value]
    return [str(name) for name in names if name is not None]


def _as_json(query: Query) -> dict[str, object]:
    return {f.name: list(names) if f.is_flags else names[0] for f, names in query.values.items()}


def _call(arguments: object) -> str:
    return _START + _dumps({"name": "lookup", "arguments": arguments}) + _END


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
