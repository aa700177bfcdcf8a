"""`olddog eval`"""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from olddog.chat.setup import DEFAULT_MAX_TOKENS
from olddog.evaluation.game_templates import SPLITS
from olddog.evaluation.methods import METHODS, Unsuited
from olddog.evaluation.questions import Question, make_questions, read_questions
from olddog.evaluation.report import plot, tables
from olddog.evaluation.run import Examiner, Result, append_result, read_results
from olddog.plots import check_outputs
from olddog.terminal.chat import inert
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant

from ..options.model import add_llm_options, open_llm, positive

_log = logging.getLogger("olddog.eval")

_DEFAULT_COUNT = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("implants", nargs="*", metavar="IMPLANT", help="default: tutorial zebes")
    parser.add_argument(
        "--method",
        action="append",
        choices=METHODS,
        help="what to measure; repeatable (default: all)",
    )
    parser.add_argument(
        "-n",
        "--count",
        type=positive,
        metavar="N",
        help=f"questions for each implant (default: {_DEFAULT_COUNT}, or all of --questions)",
    )
    parser.add_argument(
        "--split",
        choices=SPLITS,
        default="report",
        help="which half of the built-in phrasings (default: report)",
    )
    parser.add_argument(
        "--questions",
        type=Path,
        metavar="FILE.jsonl",
        help='your own, one a line: {"question": "…", "query": "field: value"}',
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE.jsonl",
        help="append each result here, and ask only the questions that it lacks",
    )
    parser.add_argument(
        "--no-run", action="store_true", help="ask nothing: report what --results holds"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="or .png or .pdf")
    add_llm_options(parser)


def run(options: argparse.Namespace) -> int:
    _check(options)
    known = read_results(options.results) if options.results else []
    results = known if options.no_run else list(_measure(options, known))
    if not results:
        raise OlddogError("there are no results to report")
    print(inert(tables(results)))
    if options.plot:
        plot(results, options.plot)
    return 0


def _check(options: argparse.Namespace) -> None:
    if options.no_run and not options.results:
        raise OlddogError("--no-run needs --results")
    if options.questions and len(options.implants) != 1:
        raise OlddogError("--questions needs exactly one implant")
    check_outputs(options.results, plot=options.plot)


def _measure(options: argparse.Namespace, known: list[Result]) -> Iterator[Result]:
    implants = [Implant.load(name) for name in options.implants or ("tutorial", "zebes")]
    exams = [(implant, _questions(options, implant)) for implant in implants]
    model = open_llm(options)
    done = {(r.model, r.contents, r.method, r.question, r.wanted): r for r in known}
    for method in dict.fromkeys(options.method or METHODS):
        for implant, questions in exams:
            try:
                examiner = Examiner(model, implant, method, DEFAULT_MAX_TOKENS)
            except Unsuited as error:
                _log.warning("warning: %s is left out: %s", METHODS[method], error)
                continue
            for question in tqdm(questions, f"{implant.name}, {method}", disable=None):
                result = done.get(
                    (model.name, examiner.contents, method, question.text, question.query)
                )
                if result is None:
                    result = examiner.ask(question)
                    if options.results:
                        append_result(options.results, result)
                yield result


def _questions(options: argparse.Namespace, implant: Implant) -> list[Question]:
    if options.questions:
        return read_questions(options.questions, implant)[: options.count]
    return make_questions(implant, options.split, options.count or _DEFAULT_COUNT)
