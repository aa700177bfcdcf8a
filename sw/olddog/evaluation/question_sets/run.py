"""Holds each conversation of a set, with one simulated reply to a question back."""

import datetime
import hashlib
import time
from dataclasses import dataclass

from ...evidence.wording import in_words
from ...llm.interface import ContextFull, LanguageModel
from ..methods.answering import FROM_THE_PROMPT, NO_MODEL, Attempt, open_method
from ..prose import INVENTED
from ..queries.run import digest
from .question import EXPECTATIONS, QuestionSet, SetQuestion
from .simulated_reply import simulated_reply
from .verdict import VERDICTS, SetJudge

DEFAULT_METHODS = ("evidence", "named", "tool", "retrieved", "recognisers")


@dataclass(frozen=True)
class SetResult:
    """`follow_up` is the simulated reply, if there was one. The seconds are the judged turn's."""

    model: str
    subject: str  # the set's name
    contents: str  # a digest of its tables, so that changed ones are asked again
    method: str
    table: str
    kind: str
    question: str  # its turns, one a line
    labels: str  # a digest of the question with its labels
    expect: str
    wanted: str
    reply: str
    outcome: str
    shown: str
    verdict: str
    follow_up: str | None
    second_reply: str | None
    second_verdict: str | None
    is_first: bool  # of its table, so it paid for reading the prompt
    processor_seconds: float

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS or self.expect not in EXPECTATIONS:
            raise ValueError(self.verdict, self.expect)


def contents_of(questions: QuestionSet) -> str:
    tables = sorted(questions.tables.items())
    return _short_digest([(n, digest(t), t.description, t.declarations) for n, t in tables])


def labels_of(question: SetQuestion) -> str:
    return _short_digest(question)


class SetExaminer:
    """One method on one table of a set. Raises `Unsuited` if the two do not go together."""

    def __init__(
        self,
        model: LanguageModel | None,
        questions: QuestionSet,
        table: str,
        method: str,
        max_tokens: int,
    ) -> None:
        implant = questions.tables[table]
        self._model_name = model.name if model and method != "recognisers" else NO_MODEL
        self._subject, self._contents, self._name = questions.name, contents_of(questions), method
        self._method = open_method(method, implant, model, max_tokens, may_ask_back=True)
        self._judge = SetJudge(implant, has_only_prose=method in FROM_THE_PROMPT)
        self._output, self._is_first = implant.schema.outputs[0], True

    def ask(self, question: SetQuestion) -> SetResult:
        judge, is_first, self._is_first = self._judge, self._is_first, False
        self._method.start(question.today or datetime.date.today())
        for text in question.turns[:-1]:
            self._say(text)
        started = time.process_time()
        attempt = self._say(question.turns[-1])
        seconds = time.process_time() - started
        reading = judge.read(question, attempt)
        verdict = judge.verdict(question, reading)
        follow_up = second = second_verdict = None
        if verdict == "held" and reading.outcome == "asked":
            follow_up = simulated_reply(judge.table, question, reading.asked) or None
        if follow_up:
            second = self._say(follow_up)
            second_verdict = judge.verdict(question, judge.read(question, second), reading.shown)
        return SetResult(
            model=self._model_name,
            subject=self._subject,
            contents=self._contents,
            method=self._name,
            table=question.table,
            kind=question.kind,
            question="\n".join(question.turns),
            labels=labels_of(question),
            expect=question.expect,
            wanted="; ".join(map(self._in_words, question.answers)),
            reply=attempt.text,
            outcome=reading.outcome,
            shown="; ".join(map(self._in_words, sorted(reading.shown))),
            verdict=verdict,
            follow_up=follow_up,
            second_reply=second.text if second else None,
            second_verdict=second_verdict,
            is_first=is_first,
            processor_seconds=round(seconds, 3),
        )

    def _say(self, text: str) -> Attempt:
        try:
            return self._method.say(text)
        except ContextFull:
            return Attempt([], "")

    def _in_words(self, code: int) -> str:
        return "(not in the table)" if code == INVENTED else in_words(self._output, code)


def _short_digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
