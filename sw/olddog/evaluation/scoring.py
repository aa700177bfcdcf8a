"""Judges a reply. Every method is judged by the same rules, on the model's own words alone."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from statistics import NormalDist

from olddog_implants.errors import QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Schema
from olddog_implants.schema.notation import escape, name_key, unescape
from olddog_implants.schema.terms import parse_terms, parse_value, written_values

from ..prompting.mentions import Mentions, codes_in
from .questions import Question, answer_to

_REFUSAL = re.compile(
    r"(?:not|n['’]t|cannot|unable to) (?:know|find|say|tell|answer|determine|recogni[sz]e|exist)"
    r"|(?:not|n['’]t) (?:in (?:the|my) table|listed|sure|known)"
    r"|\bno (?:information|idea|such|entry|data)|\bunknown\b",
    re.IGNORECASE,
)
_NUMERAL = re.compile(r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?")
_Z = NormalDist().inv_cdf(0.975)


class Judge:
    def __init__(self, implant: Implant) -> None:
        self._implant = implant
        self._field = field = implant.schema.outputs[0]
        self._names = Mentions(Schema([field], [field]))
        # A table's prices may be stored as names, and 12 is still 12.00.
        codes = field.vocabulary.codes if field.vocabulary else {}
        numerals = {
            Decimal(n.replace(",", "")): c for n, c in codes.items() if _NUMERAL.fullmatch(n)
        }
        self._numerals = numerals if len(numerals) == len(codes) else {}

    def is_right_answer(self, question: Question, prose: str) -> bool:
        """The first output must be the first value in the prose that the question did not give.

        Where the implant does not know, the prose must say so, and offer no value.
        """
        word, refuses = answer_to(self._implant, question.query), bool(_REFUSAL.search(prose))
        right = None if word is None else self._field.extract(word)
        given = {*self._values(question.text), *self._values(unescape(question.query))} - {right}
        if self._field.is_flags and right is not None:
            given = {flag for flag in given if not flag & right}
        offered = [value for value in self._values(prose) if value not in given]
        if right is None:
            return refuses and not offered
        if self._field.is_flags:
            return not refuses and bool(prose.strip()) and sum(set(offered)) == right
        return not refuses and offered[:1] == [right]

    def is_right_query(self, question: Question, query: str | None) -> bool:
        """It must spell the same address, or where there is none, hold the unlisted value."""
        if query is None:
            return False
        fields = self._implant.schema.inputs
        try:
            address = parse_terms(fields, question.query)
        except QueryError:
            return bool(self._unlisted(question.query) & self._unlisted(query))
        with suppress(QueryError):
            return parse_terms(fields, query) == address
        return False

    def _values(self, text: str) -> list[int]:
        vocabulary = self._field.vocabulary
        if vocabulary is None:
            return list(codes_in(self._field, text))
        if self._numerals:
            numbers = (Decimal(each.replace(",", "")) for each in _NUMERAL.findall(text))
            return [self._numerals[number] for number in numbers if number in self._numerals]
        return [vocabulary.codes[name] for name in self._names.meant(text)]

    def _unlisted(self, query: str) -> set[str]:
        values = set()
        for field, value in written_values(self._implant.schema.inputs, query):
            try:
                parse_value(field, escape(value, flag=field.is_flags))
            except QueryError:
                values.add(name_key(value).removeprefix("the"))
        return values


def interval(right: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre = right + _Z**2 / 2
    spread = _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    low, high = ((centre + sign * spread) / (count + _Z**2) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)
