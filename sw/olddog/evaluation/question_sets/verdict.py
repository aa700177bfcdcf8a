"""Judges the last reply of a conversation. Every method is judged by the same rules."""

from collections.abc import Collection
from dataclasses import dataclass

from olddog_implants.implant import Implant

from ...evidence.slots import Table
from ..methods.answering import Attempt, Lookup
from ..prose import ValueReader, inputs_asked_for, refuses
from .question import FITTING, SetQuestion, codes_of, leading_output

# `fitted` and `missed` are to a question with no answer what `right` and `held` are to the others.
VERDICTS = ("right", "held", "wrong", "fitted", "missed")


@dataclass(frozen=True)
class Reading:
    """What a reply did. `shown` are codes of the first output."""

    outcome: str
    shown: frozenset[int]
    asked: tuple[str, ...] = ()
    lookups: tuple[Lookup, ...] = ()


class SetJudge:
    """`has_only_prose`: the method makes no lookups, so it gets credit for most of a name."""

    def __init__(self, implant: Implant, *, has_only_prose: bool = False) -> None:
        self.table, self._reader = Table(implant), ValueReader(implant)
        self._implant, self._field = implant, implant.schema.outputs[0]
        self._has_only_prose = has_only_prose

    def read(self, question: SetQuestion, attempt: Attempt) -> Reading:
        """The values that were looked up, or with no such lookup, those in the model's words."""
        shown = frozenset(self._field.extract(lookup.word) for lookup in attempt.lookups)
        if not shown and attempt.outcome in (None, "none"):
            shown = self._stated(question, attempt.prose)
        if attempt.outcome:
            return Reading(attempt.outcome, shown, attempt.asked, attempt.lookups)
        if asked := inputs_asked_for(self.table, attempt.prose):
            return Reading("asked", shown, asked)
        is_refusal = attempt.query is not None or refuses(attempt.prose)
        return Reading("answered" if shown else "declined" if is_refusal else "none", shown)

    def verdict(
        self, question: SetQuestion, reading: Reading, earlier: Collection[int] = ()
    ) -> str:
        """`earlier` values were shown before a question back, and need not be shown again."""
        if question.expect == "ask" and reading.outcome == "listed":
            return "fitted" if self._lists_what_is_missing(question, reading) else "wrong"
        if not reading.shown <= set(question.answers):
            return "wrong"
        if question.expect == "answer":
            return "right" if {*reading.shown, *earlier} == set(question.answers) else "held"
        return "fitted" if reading.outcome in FITTING[question.expect] else "missed"

    def _lists_what_is_missing(self, question: SetQuestion, reading: Reading) -> bool:
        """Each case must also hold for the inputs that the user did give."""
        if not set(reading.asked) <= set(question.missing):
            return False
        implant = self._implant
        given = [codes_of(implant, query) for query in question.queries] or [{}]
        for address, word in reading.lookups:
            read = {field.name: field.extract(address) for field in implant.schema.inputs}
            case = {name: read[name] for name in reading.asked}
            true = (leading_output(implant, read | codes | case) for codes in given)
            if self._field.extract(word) not in true:
                return False
        return True

    def _stated(self, question: SetQuestion, prose: str) -> frozenset[int]:
        """Repeating the question's own names and numbers states nothing."""
        reader = self._reader
        terms = (str(value) for query in question.queries for value in query.values())
        given = "\n".join([*question.turns, *terms])
        words = reader.without_numbers_of(prose, given)
        values = set(reader.values(words, in_part=self._has_only_prose)) - {*reader.values(given)}
        values |= set(reader.claimed(prose))
        return frozenset({sum(values)} if self._field.is_flags and values else values)
