"""`olddog eval`"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from olddog.evaluation.chart import plot
from olddog.evaluation.exams import Exam, QueryExam, Sitting, default_methods
from olddog.evaluation.methods.answering import METHODS
from olddog.evaluation.queries import report
from olddog.evaluation.queries.game_templates import SPLITS
from olddog.evaluation.queries.questions import make_questions, read_questions, suits_templates
from olddog.evaluation.queries.run import Result
from olddog.evaluation.question_sets import report as set_report
from olddog.evaluation.question_sets.folder import read_folder, spread
from olddog.evaluation.question_sets.generator import make_set
from olddog.evaluation.question_sets.run import DEFAULT_METHODS, SetResult
from olddog.evaluation.results_file import AnyResult, append_result, read_results
from olddog.plots import check_outputs
from olddog.terminal.chat import inert
from olddog_implants import bundled
from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.loading import compile
from olddog_implants.schema.declaring import declare

from ..options.declarations import add_declaration_options, declaration_options
from ..options.model import add_llm_options, open_llm, positive
from ..options.source import add_source_options, source_options

_DEFAULT_COUNT = 100


class _Split(argparse.Action):
    """A folder is halved only if the option is given."""

    def __call__(self, parser: Any, options: argparse.Namespace, value: Any, _: Any = None) -> None:
        options.split = options.folder_split = value


class _TableOptions(argparse.ArgumentParser):
    """Those options of `olddog compile` that say how to read a table. None of them writes."""

    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        add_declaration_options(self)
        add_source_options(self)

    def error(self, message: str) -> NoReturn:
        raise OlddogError(f'"options" takes those of olddog compile that read a table: {message}')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "implants",
        nargs="*",
        metavar="IMPLANT|FOLDER",
        help="a folder holds tables.json and questions.jsonl (default: tutorial zebes)",
    )
    parser.add_argument(
        "--method",
        action="append",
        choices=METHODS,
        help=f"what to measure; repeatable (default: {', '.join(DEFAULT_METHODS)}; "
        "for rooms and items, or with --questions, all)",
    )
    parser.add_argument(
        "-n",
        "--count",
        type=positive,
        metavar="N",
        help=f"questions for each implant or folder (default: {_DEFAULT_COUNT}, or all of a file)",
    )
    parser.add_argument(
        "--split",
        action=_Split,
        choices=SPLITS,
        default="report",
        help="which half of the built-in phrasings (default: report), or of a folder's questions "
        "(default: both)",
    )
    parser.set_defaults(folder_split=None)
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
    of_queries = [each for each in results if isinstance(each, Result)]
    of_sets = [each for each in results if isinstance(each, SetResult)]
    print(inert("\n\n".join(filter(None, [report.tables(of_queries), set_report.tables(of_sets)]))))
    if options.plot:
        plot([*report.panels(of_queries), *set_report.panels(of_sets)], options.plot)
    return 0


def _check(options: argparse.Namespace) -> None:
    if options.no_run and not options.results:
        raise OlddogError("--no-run needs --results")
    if options.questions and (len(options.implants) != 1 or _is_folder(options.implants[0])):
        raise OlddogError("--questions needs exactly one implant")
    check_outputs(options.results, plot=options.plot)


def _measure(options: argparse.Namespace, known: list[AnyResult]) -> Iterator[AnyResult]:
    def keep(result: AnyResult) -> None:
        if options.results:
            append_result(options.results, result)

    names = dict.fromkeys(options.implants or ("tutorial", "zebes"))
    exams = [_exam(options, name) for name in names]
    needs_a_model = set(options.method or ()) != {"recognisers"}
    sitting = Sitting(open_llm(options) if needs_a_model else None, known, keep)
    for exam in exams:
        for method in dict.fromkeys(options.method or default_methods(exam)):
            yield from sitting.results(exam, method)


def _is_folder(name: str) -> bool:
    """A bundled implant's name wins over a folder, unless that holds a set."""
    return (
        os.path.isfile(Path(name, "tables.json")) if name in bundled.NAMES else os.path.isdir(name)
    )


def _exam(options: argparse.Namespace, name: str) -> Exam:
    if _is_folder(name):
        whole = read_folder(Path(name), compile_table, options.folder_split)
        return replace(whole, questions=spread(whole.questions, options.count))
    implant, count = Implant.load(name), options.count or _DEFAULT_COUNT
    if options.questions:
        return QueryExam(implant, read_questions(options.questions, implant)[: options.count])
    if suits_templates(implant):
        return QueryExam(implant, make_questions(implant, options.split, count))
    return make_set(implant, options.split, count)


def compile_table(file: Path, outputs: list[str], arguments: list[str]) -> Implant:
    options = _TableOptions().parse_args(arguments)
    given = source_options(options)
    if outputs:
        given["outputs"] = outputs
    implant = compile(file, **given) if given else Implant.load(file)
    declared = declaration_options(options, implant.schema)
    return replace(implant, declarations=declare(implant.schema, declared, implant.declarations))
