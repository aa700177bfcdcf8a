"""The errors that users are meant to see. Anything else that escapes is a bug."""

import re
from enum import StrEnum

# No field holds a number of this many digits, so a message need not repeat it whole.
_LONG_NUMBER = re.compile(r"([0-9]{40})[0-9]{41,}")


class OlddogError(Exception):
    """Wrong input or usage, or a missing tool. The message names the cause."""


class Fault(StrEnum):
    """What the socket forces in place of an answer."""

    SYNTAX = "!syntax"
    SIZE = "!size"
    LABEL = "!label"
    LIMIT = "!limit"
    NAME = "!name"
    DIVIDE = "!divide"
    ADDRESS = "!address"
    FIELD = "!field"
    RANGE = "!range"
    UNKNOWN = "!unknown"
    MISSING = "!missing"
    WIDTH = "!width"


class QueryError(OlddogError):
    """A query that has no answer. `fault` is what the socket would force for it."""

    def __init__(self, fault: Fault, cause: str = "") -> None:
        cause = _LONG_NUMBER.sub(r"\1…", cause)
        super().__init__(f"{fault}: {cause}" if cause else str(fault))
        self.fault = fault
        self.cause = cause

    def __reduce__(self) -> tuple[type["QueryError"], tuple[Fault, str]]:
        return QueryError, (self.fault, self.cause)
