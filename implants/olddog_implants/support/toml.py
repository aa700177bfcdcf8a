"""A TOML file that can say on which line a key stands, which `tomllib` does not."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from ..errors import OlddogError
from .messages import shown, suggestion

Keys = tuple[str, ...]

_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column \d+|end of document)\)", re.DOTALL)
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}


class TomlFile:
    def __init__(self, path: Path, text: str, *, most_bits: int = 64) -> None:
        self.path, self._text, self._most_bits = path, text, most_bits
        try:
            self.content = tomllib.loads(self._text, parse_float=Decimal)
        except (ValueError, ArithmeticError, RecursionError) as error:
            match = _POSITION.fullmatch(str(error))
            cause = match[1] if match else "a number is too long, or brackets nest too deep"
            line = (match and match[2]) or self._text.rstrip().count("\n") + 1
            raise OlddogError(f"{path}:{line}: this is not valid TOML: {cause}") from None

    def get(self, keys: Keys, kind: type | tuple[type, ...], default: Any = None) -> Any:
        value: Any = self.content
        for key in keys:
            if key not in value:
                return default
            value = value[key]
        if isinstance(value, int) and value.bit_length() > self._most_bits:
            raise self.error(keys, f"{shown(keys[-1])} is too large a number")
        kinds = kind if isinstance(kind, tuple) else (kind,)
        if kind is not object and type(value) not in kinds:
            wanted = " or ".join(_KINDS[each] for each in kinds)
            raise self.error(keys, f"{shown(keys[-1])} must be {wanted}")
        return value

    def need(self, keys: Keys, kind: type | tuple[type, ...]) -> Any:
        if (value := self.get(keys, kind)) is None:
            raise self.error(keys, f"{shown(keys[-1])} is missing")
        return value

    def values(self, keys: Keys, kind: type | tuple[type, ...]) -> dict[str, Any]:
        """A table whose keys are free."""
        return {key: self.get((*keys, key), kind) for key in self.get(keys, dict, {})}

    def check_keys(self, keys: Keys, known: Collection[str]) -> None:
        for key in self.get(keys, dict, {}):
            if key not in known:
                hint = suggestion(key, known) or f"; the keys here are {', '.join(known)}"
                raise self.error((*keys, key), f"unknown key {shown(key)}{hint}")

    def error(self, keys: Keys, cause: object) -> OlddogError:
        return OlddogError(f"{self.path}:{self._line(keys)}: {cause}")

    @contextmanager
    def blaming(self, keys: Keys) -> Iterator[None]:
        """Give the errors raised within it this key's file and line."""
        try:
            yield
        except OlddogError as error:
            raise self.error(keys, error) from None

    def _line(self, keys: Keys) -> int:
        """Where the key stands, or else the closest thing that holds it."""
        best, best_depth = 1, 0
        section: Keys = ()
        for number, line in enumerate(self._text.split("\n"), 1):
            if line.lstrip().startswith("["):
                section = found = _keys_on(line) or section
            else:
                found = section + _keys_on(
                    line.rpartition("=")[0] + "= 0", line.partition("=")[0] + "= 0"
                )
            depth = min(len(found), len(keys))
            if depth > best_depth and found[:depth] == keys[:depth]:
                best, best_depth = number, depth
        return best


def _keys_on(*spellings: str) -> Keys:
    """The dotted key that the first valid one of these lines starts with."""
    for line in spellings:
        try:
            value: Any = tomllib.loads(line)
        except (ValueError, RecursionError):
            continue
        keys = []
        while isinstance(value, dict) and value:
            key, value = next(iter(value.items()))
            keys.append(key)
        return tuple(keys)
    return ()
