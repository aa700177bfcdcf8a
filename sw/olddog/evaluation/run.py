"""Asks the questions, and appends each result to a file, from which a later run goes on."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import get_type_hints

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant

from ..llm.interface import ContextFull, LanguageModel, Message
from ..llm.recorder import Recorder
from .methods import ASKING, METHODS, Attempt, open_method
from .questions import Question
from .scoring import Judge

_START = b'{"model": '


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


def read_results(path: Path) -> list[Result]:
    """A last line that was cut off is left out, and its question is asked again."""
    try:
        *lines, last = path.read_bytes().split(b"\n") if path.exists() else [b""]
    except OSError as error:
        raise OlddogError(f"cannot read {path}: {error.strerror}") from None
    if not (last.startswith(_START) or _START.startswith(last)):
        lines.append(last)  # someone else's text, which must not be cut away
    results, kinds = [], get_type_hints(Result).items()
    for number, line in enumerate(lines, 1):
        try:
            result = Result(**json.loads(line))
            typed = (isinstance(getattr(result, name), kind) for name, kind in kinds)
            if not all(typed) or result.method not in METHODS:
                raise TypeError
        except (ValueError, TypeError):
            raise OlddogError(f"{path}, line {number}: not a result of olddog eval") from None
        results.append(result)
    return results


def append_result(path: Path, result: Result) -> None:
    try:
        with path.open("a+b") as file:
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)
            file.write(json.dumps(asdict(result)).encode() + b"\n")
    except OSError as error:
        raise OlddogError(f"cannot write {path}: {error.strerror}") from None


class Examiner:
    """One method on one implant. Raises `Unsuited` if the two do not go together."""

    def __init__(
        self, model: LanguageModel, implant: Implant, method: str, max_tokens: int
    ) -> None:
        self._model, self._implant, self._name = Recorder(model), implant, method
        self._method = open_method(method, implant, self._model, max_tokens)
        self.contents = _digest(implant)
        self._judge = Judge(implant)

    def ask(self, question: Question) -> Result:
        model, attempt = self._model, Attempt([], "")
        model.calls.clear()
        started, processor = time.perf_counter(), time.process_time()
        with suppress(ContextFull):
            attempt = self._method(question.text)
        seconds, processor = time.perf_counter() - started, time.process_time() - processor
        right_query = self._judge.is_right_query(question, attempt.query)
        prompt_tokens, tokens = _token_counts(model, attempt.reply)
        return Result(
            model=model.name,
            implant=self._implant.name,
            contents=self.contents,
            method=self._name,
            kind=question.kind,
            question=question.text,
            wanted=question.query,
            reply="\n".join(message.content for message in attempt.reply),
            query=attempt.query,
            right_query=right_query if self._name in ASKING else None,
            right_answer=self._judge.is_right_answer(question, attempt.prose),
            prompt_tokens=prompt_tokens,
            tokens=tokens,
            written=model.tokens,
            seconds=round(seconds, 3),
            processor_seconds=round(processor, 3),
        )


def _digest(implant: Implant) -> str:
    diagram, schema = implant.diagram, implant.schema
    names = [vocabulary.codes for vocabulary in schema.vocabularies]
    digest = hashlib.sha256(ascii((schema, names, diagram.root, diagram.root_toggle)).encode())
    for column in (diagram.bit, diagram.low, diagram.high, diagram.toggle):
        digest.update(column.astype("<u8").tobytes())
    return digest.hexdigest()[:12]


def _token_counts(model: Recorder, reply: list[Message]) -> tuple[int, int]:
    """Tokens in the prompt and in the reply, each beyond those of empty messages."""
    if not model.calls:
        return 0, 0
    prompt, empty = model.calls[0].messages, [Message("system", ""), Message("user", "")]
    unanswered = model.room([*prompt, Message("assistant", ""), empty[1]])
    answered = model.room([*prompt, *reply, empty[1]]) if reply else unanswered
    return model.room(empty) - model.room(prompt), unanswered - answered
