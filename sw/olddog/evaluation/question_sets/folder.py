"""Reads a folder of `tables.json` and `questions.jsonl` (docs/reference/accuracy.md)."""

import datetime
import json
import logging
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from olddog_implants.errors import OlddogError, QueryError
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import name_key
from olddog_implants.schema.terms import as_written, parse_value
from olddog_implants.support.encodings import read_text

from ...evidence.wording import in_words, listed
from ..queries.game_templates import SPLITS
from .question import EXPECTATIONS, QuestionSet, SetQuestion, Terms, codes_of, leading_output

_log = logging.getLogger("olddog.eval")

_TABLE_KEYS = ("file", "outputs", "description", "options")
_QUESTION_KEYS = ("table", "kind", "turns", "queries", "answers", "expect", "missing", "today")

# From a file, its output columns, and options of `olddog compile`.
Compiler = Callable[[Path, list[str], list[str]], Implant]


def read_folder(folder: Path, compiler: Compiler, split: str | None = None) -> QuestionSet:
    """A `split` takes every other question, and leaves the rest unread."""
    tables, path = _read_tables(folder / "tables.json", compiler), folder / "questions.jsonl"
    lines = [each for each in enumerate(read_text(path).split("\n"), 1) if each[1].strip()]
    questions = []
    for number, line in lines[SPLITS.index(split) :: 2] if split else lines:
        with _blaming(place := f"{path}, line {number}"):
            question = _question(_entry(_parsed(line), _QUESTION_KEYS, place), tables)
        _warn_of_wrong_labels(question, tables[question.table], place)
        questions.append(question)
    if not questions:
        raise OlddogError(f"{path} holds no questions{f' in its {split} half' if lines else ''}")
    return QuestionSet(folder.resolve().name, tables, questions)


def spread(questions: Sequence[SetQuestion], count: int | None) -> list[SetQuestion]:
    """So many, at even distances."""
    count = min(count or len(questions), len(questions))
    return [questions[(2 * at + 1) * len(questions) // (2 * count)] for at in range(count)]


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except OlddogError as error:
        raise OlddogError(f"{place}: {error}") from None


def _parsed(text: str) -> Any:
    """Numbers stay as they were written: 4.90 may be a name."""
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise OlddogError(f"not JSON at {line}column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise OlddogError("its JSON is nested too deeply") from None


def _read_tables(path: Path, compiler: Compiler) -> dict[str, Implant]:
    text, tables = read_text(path), {}
    with _blaming(str(path)):
        entries = _parsed(text)
        if not (isinstance(entries, dict) and entries):
            raise OlddogError('it is not like {"name": {"file": "…", "outputs": ["…"]}}')
    for name, value in entries.items():
        key = re.search(rf'"{re.escape(name)}"\s*:\s*(?![\s"])', text)
        line = text.count("\n", 0, key.start() if key else 0) + 1
        with _blaming(place := f"{path}, line {line}, table {name!r}"):
            entry = _entry(value, _TABLE_KEYS, place)
            file = path.parent / _text(entry, "file")
            implant = compiler(file, _texts(entry, "outputs"), _texts(entry, "options"))
            description = _text(entry, "description", implant.description)
            tables[name] = replace(implant, name=name, description=description)
    return tables


def _entry(value: object, keys: Collection[str], place: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise OlddogError(f"it is not an object with the keys {listed(list(keys))}")
    for key in value:
        if key not in keys:
            _log.warning("warning: %s: the key %r is unknown, and is ignored", place, key)
    return {key: each for key, each in value.items() if each is not None}


def _text(entry: Mapping[str, Any], key: str, default: str | None = None) -> str:
    value = entry.get(key, default)
    if not isinstance(value, str):
        raise OlddogError(f'"{key}" {"must be a text" if key in entry else "is missing"}')
    return value


def _list(entry: Mapping[str, Any], key: str) -> list[Any]:
    if not isinstance(value := entry.get(key, []), list):
        raise OlddogError(f'"{key}" must be a list')
    return value


def _texts(entry: Mapping[str, Any], key: str) -> list[str]:
    if not all(isinstance(each, str) and each for each in _list(entry, key)):
        raise OlddogError(f'"{key}" must be a list of texts, none of them empty')
    return _list(entry, key)


def _question(entry: Mapping[str, Any], tables: Mapping[str, Implant]) -> SetQuestion:
    table, expect = _text(entry, "table"), _text(entry, "expect")
    if table not in tables:
        raise OlddogError(f"tables.json has no table {table!r}; it has {listed(list(tables))}")
    if expect not in EXPECTATIONS:
        raise OlddogError(f'"expect" is {listed(EXPECTATIONS, "or")}, not {expect!r}')
    implant = tables[table]
    question = SetQuestion(
        table,
        _text(entry, "kind", "own"),
        tuple(_texts(entry, "turns")),
        expect,
        tuple(_query(implant, each) for each in _list(entry, "queries")),
        tuple(_answer(implant, each) for each in _list(entry, "answers")),
        tuple(_input(implant, each) for each in _texts(entry, "missing")),
        _day(_text(entry, "today")) if "today" in entry else None,
    )
    if not question.turns:
        raise OlddogError('"turns" must hold at least one message')
    if bool(question.answers) != (expect == "answer"):
        raise OlddogError('"answers" are given if "expect" is "answer", and only then')
    if expect == "ask" and not question.missing:
        raise OlddogError('"missing" must name an input, since "expect" is "ask"')
    return question


def _day(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise OlddogError(f'"today" is a date such as 2027-03-09, not {text!r}') from None


def _input(implant: Implant, name: str) -> str:
    names = {name_key(field.name): field.name for field in implant.schema.inputs}
    if name_key(name) not in names:
        raise OlddogError(f"{implant.name} has no input {name!r}, only {listed([*names.values()])}")
    return names[name_key(name)]


def _value(value: object) -> str | list[str]:
    if isinstance(value, str) or (isinstance(value, list) and all(type(v) is str for v in value)):
        return value
    raise OlddogError(f"a value is a text, a number or a list of flags, not {json.dumps(value)}")


def _query(implant: Implant, query: object) -> Terms:
    if not isinstance(query, dict):
        raise OlddogError('each of the "queries" is like {"field": "value"}')
    return {_input(implant, name): _value(value) for name, value in query.items()}


def _answer(implant: Implant, answer: object) -> int:
    field = implant.schema.outputs[0]
    try:
        return parse_value(field, as_written(_value(answer)))
    except QueryError:
        raise OlddogError(f"the answer {answer!r} is no value of {field.name}") from None


def _warn_of_wrong_labels(question: SetQuestion, implant: Implant, place: str) -> None:
    for query in question.queries if question.expect in ("answer", "decline") else ():
        if len(codes := codes_of(implant, query)) == len(implant.schema.inputs):
            found = leading_output(implant, codes)
            if found not in (question.answers or [None]):
                given = "nothing" if found is None else in_words(implant.schema.outputs[0], found)
                _log.warning("warning: %s: for its query the table gives %s", place, given)
