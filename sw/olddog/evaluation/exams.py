"""Runs a method over questions of either form, and asks only those that have no result yet."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from tqdm import tqdm

from olddog_implants.implant import Implant

from ..chat.setup import DEFAULT_MAX_TOKENS
from ..llm.interface import LanguageModel
from .methods.answering import METHODS, NO_MODEL, Unsuited
from .queries.questions import Question
from .queries.run import Examiner, Result
from .question_sets.question import QuestionSet
from .question_sets.run import DEFAULT_METHODS, SetExaminer, SetResult, contents_of, labels_of
from .results_file import AnyResult

_log = logging.getLogger("olddog.eval")


@dataclass(frozen=True)
class QueryExam:
    """Questions of one turn, each with one right query."""

    implant: Implant
    questions: Sequence[Question]


Exam = QueryExam | QuestionSet


def default_methods(exam: Exam) -> Sequence[str]:
    return DEFAULT_METHODS if isinstance(exam, QuestionSet) else list(METHODS)


class Sitting:
    """`keep` is given each new result as soon as it is known."""

    def __init__(
        self,
        model: LanguageModel | None,
        known: Sequence[AnyResult],
        keep: Callable[[AnyResult], None],
    ) -> None:
        self._model, self._known, self._keep = model, known, keep

    def results(self, exam: Exam, method: str) -> Iterator[AnyResult]:
        name = self._model.name if self._model and method != "recognisers" else NO_MODEL
        known = [each for each in self._known if (each.model, each.method) == (name, method)]
        if isinstance(exam, QueryExam):
            return self._of_queries(exam, method, [r for r in known if isinstance(r, Result)])
        return self._of_set(exam, method, [r for r in known if isinstance(r, SetResult)])

    def _of_queries(self, exam: QueryExam, method: str, known: list[Result]) -> Iterator[Result]:
        try:
            examiner = Examiner(self._model, exam.implant, method, DEFAULT_MAX_TOKENS)
        except Unsuited as error:
            _warn(method, error)
            return
        done = {(r.question, r.wanted): r for r in known if r.contents == examiner.contents}
        for question in tqdm(exam.questions, f"{exam.implant.name}, {method}", disable=None):
            if (result := done.get((question.text, question.query))) is None:
                self._keep(result := examiner.ask(question))
            yield result

    def _of_set(
        self, exam: QuestionSet, method: str, known: list[SetResult]
    ) -> Iterator[SetResult]:
        contents = contents_of(exam)
        done = {each.labels: each for each in known if each.contents == contents}
        # Table by table, so that the model's cache of the prompt holds.
        for table in dict.fromkeys(question.table for question in exam.questions):
            try:
                examiner = SetExaminer(self._model, exam, table, method, DEFAULT_MAX_TOKENS)
            except Unsuited as error:
                _warn(method, error)
                continue
            own = [question for question in exam.questions if question.table == table]
            for question in tqdm(own, f"{table}, {method}", disable=None):
                if (result := done.get(labels_of(question))) is None:
                    self._keep(result := examiner.ask(question))
                yield replace(result, subject=exam.name)


def _warn(method: str, error: Unsuited) -> None:
    _log.warning("warning: %s is left out: %s", METHODS[method], error)
