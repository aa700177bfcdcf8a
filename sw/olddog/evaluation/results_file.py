"""Results as JSON, one a line. A run appends to the file, and a later run goes on from it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import get_type_hints

from olddog_implants.errors import OlddogError

from .methods.answering import METHODS
from .queries.run import Result
from .question_sets.run import SetResult

_START = b'{"model": '
_TYPES = {kind: get_type_hints(kind) for kind in (Result, SetResult)}

AnyResult = Result | SetResult


def read_results(path: Path) -> list[AnyResult]:
    """A last line that was cut off is left out, and its question is asked again."""
    try:
        *lines, last = path.read_bytes().split(b"\n") if path.exists() else [b""]
    except OSError as error:
        raise OlddogError(f"cannot read {path}: {error.strerror}") from None
    if not (last.startswith(_START) or _START.startswith(last)):
        lines.append(last)  # someone else's text, which must not be cut away
    results = []
    for number, line in enumerate(lines, 1):
        try:
            results.append(_result(line))
        except (ValueError, TypeError):
            raise OlddogError(f"{path}, line {number}: not a result of olddog eval") from None
    return results


def append_result(path: Path, result: AnyResult) -> None:
    try:
        with path.open("a+b") as file:
            file.seek(0)
            file.truncate(file.read().rfind(b"\n") + 1)
            file.write(json.dumps(asdict(result)).encode() + b"\n")
    except OSError as error:
        raise OlddogError(f"cannot write {path}: {error.strerror}") from None


def _result(line: bytes) -> AnyResult:
    entry = json.loads(line)
    result = SetResult(**entry) if "verdict" in entry else Result(**entry)
    typed = (isinstance(getattr(result, name), kind) for name, kind in _TYPES[type(result)].items())
    if not all(typed) or result.method not in METHODS:
        raise TypeError
    return result
