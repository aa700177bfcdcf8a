"""Asks questions that have one right query each, and marks the query and the words apart."""

import datetime
import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass

from olddog_implants.diagram.words import to_octets
from olddog_implants.implant import Implant

from ...llm.interface import ContextFull, LanguageModel, Message
from ...llm.recorder import Recorder
from ..methods.answering import FROM_THE_PROMPT, NO_MODEL, Attempt, open_method
from .questions import Question
from .scoring import Judge


@dataclass(frozen=True)
class Result:
    """`tokens` are all that follow the question, and `written` those that the model chose."""

    model: str
    implant: str
    contents: str  # a digest, so that a changed implant is asked again
    method: str
    kind: str
    question: str
    wanted: str
    reply: str
    query: str | None
    right_query: bool | None  # None for a method that makes no query
    right_answer: bool
    prompt_tokens: int
    tokens: int
    written: int
    seconds: float
    processor_seconds: float
    wrong_answer: bool | None = None  # older files lack it

    @property
    def subject(self) -> str:
        return self.implant


class Examiner:
    """One method on one implant. Raises `Unsuited` if the two do not go together."""

    def __init__(
        self, model: LanguageModel | None, implant: Implant, method: str, max_tokens: int
    ) -> None:
        self._model = None if model is None or method == "recognisers" else Recorder(model)
        self._implant, self._name = implant, method
        self.model_name = self._model.name if self._model else NO_MODEL
        self._method = open_method(method, implant, self._model, max_tokens)
        self.contents = digest(implant)
        self._judge = Judge(implant)

    def ask(self, question: Question) -> Result:
        model, attempt = self._model, Attempt([], "")
        if model:
            model.calls.clear()
        self._method.start(datetime.date.today())
        started, processor = time.perf_counter(), time.process_time()
        with suppress(ContextFull):
            attempt = self._method.say(question.text)
        seconds, processor = time.perf_counter() - started, time.process_time() - processor
        right_query = self._judge.is_right_query(question, attempt.query)
        prompt_tokens, tokens = _token_counts(model, attempt.reply) if model else (0, 0)
        is_right, is_wrong = self._judge.marks(question, attempt)
        return Result(
            model=self.model_name,
            implant=self._implant.name,
            contents=self.contents,
            method=self._name,
            kind=question.kind,
            question=question.text,
            wanted=question.query,
            reply=attempt.text,
            query=attempt.query,
            right_query=None if self._name in FROM_THE_PROMPT else right_query,
            right_answer=is_right,
            prompt_tokens=prompt_tokens,
            tokens=tokens,
            written=model.tokens if model else 0,
            seconds=round(seconds, 3),
            processor_seconds=round(processor, 3),
            wrong_answer=is_wrong,
        )


def digest(implant: Implant) -> str:
    diagram, schema = implant.diagram, implant.schema
    names = [vocabulary.codes for vocabulary in schema.vocabularies]
    text = ascii((schema, names, diagram.root, diagram.root_toggle))
    # Stored results must keep their digests, which were made before fields had these keys.
    text = text.replace(", time=0, prefix=0", "").replace(", unlisted=None, each=None", "")
    hashed = hashlib.sha256(text.encode())
    for column in (diagram.bit, diagram.low, diagram.high, diagram.toggle):
        hashed.update(to_octets(column, max(8, diagram.word_bits // 8 + 1)).tobytes())
    return hashed.hexdigest()[:12]


def _token_counts(model: Recorder, reply: list[Message]) -> tuple[int, int]:
    """Tokens in the prompt and in the reply, each beyond those of empty messages."""
    empty = [Message("system", ""), Message("user", "")]
    prompt = model.calls[0].messages if model.calls else empty
    unanswered = model.room([*prompt, Message("assistant", ""), empty[1]])
    answered = model.room([*prompt, *reply, empty[1]]) if reply else unanswered
    return model.room(empty) - model.room(prompt), unanswered - answered
