"""Judges a reply. Every method is judged by the same rules, on its words alone."""

from contextlib import suppress

from olddog_implants.errors import QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import escape, name_key, unescape
from olddog_implants.schema.terms import parse_value, written_values

from ..methods.answering import Attempt
from ..prose import ValueReader, refuses
from .questions import Question, address_of, answer_to


class Judge:
    def __init__(self, implant: Implant) -> None:
        self._implant = implant
        self._field, self._reader = implant.schema.outputs[0], ValueReader(implant)

    def marks(self, question: Question, attempt: Attempt) -> tuple[bool, bool]:
        """Whether a reply is right, and whether it is wrong. One that gives no value is neither.

        The names in the host's question or refusal are choices, and no answers.
        """
        right = self._right(question)
        if attempt.outcome in ("asked", "listed", "declined"):
            shown = {self._field.extract(lookup.word) for lookup in attempt.lookups}
            is_wrong = bool(shown - {right})
            return attempt.outcome == "declined" and right is None and not is_wrong, is_wrong
        if self.is_right_answer(question, attempt.prose):
            return True, False
        offered = self._offered(question, attempt.prose) or self._reader.claimed(attempt.prose)
        stated = sum(set(offered)) if self._field.is_flags else next(iter(offered), None)
        return False, bool(offered) and stated != right

    def is_right_answer(self, question: Question, prose: str) -> bool:
        """The first output must be the first value in the prose that the question did not give.

        Where the implant does not know, the prose must say so, and offer no value.
        """
        right, offered = self._right(question), self._offered(question, prose)
        if right is None:
            return refuses(prose) and not offered
        if self._field.is_flags:
            return not refuses(prose) and bool(prose.strip()) and sum(set(offered)) == right
        return not refuses(prose) and offered[:1] == [right]

    def is_right_query(self, question: Question, query: str | None) -> bool:
        """It must spell the same address, or where there is none, hold the unlisted value."""
        if query is None:
            return False
        try:
            address = address_of(self._implant, question.query)
        except QueryError:
            return bool(self._unlisted(question.query) & self._unlisted(query))
        with suppress(QueryError):
            return address_of(self._implant, query) == address
        return False

    def _right(self, question: Question) -> int | None:
        word = answer_to(self._implant, question.query)
        return None if word is None else self._field.extract(word)

    def _offered(self, question: Question, prose: str) -> list[int]:
        right, values = self._right(question), self._reader.values
        given = {*values(question.text), *values(unescape(question.query))} - {right}
        if self._field.is_flags and right is not None:
            given = {flag for flag in given if not flag & right}
        return [value for value in values(prose) if value not in given]

    def _unlisted(self, query: str) -> set[str]:
        values = set()
        for field, value in written_values(self._implant.schema.inputs, query):
            try:
                parse_value(field, escape(value, flag=field.is_flags), self._implant.declarations)
            except QueryError:
                values.add(name_key(value).removeprefix("the"))
        return values
