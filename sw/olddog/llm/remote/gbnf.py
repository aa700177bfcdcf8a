"""Grammars for llama.cpp and vLLM, from those in llguidance's Lark dialect."""

import re
from functools import lru_cache

_PART = re.compile(r'"(?:\\.|[^\\"])*"|/\[.*?\]/| & ~.*|\bstart\b|[A-Z][A-Z0-9_]*|:')


def to_gbnf(grammar: str) -> str:
    """Each regular expression must be one class of characters. GBNF has no `& ~`: it is dropped."""
    return "".join(map(_rule, grammar.split("\n")))


@lru_cache(256)  # few of a grammar's rules change from one request to the next
def _rule(line: str) -> str:
    return _PART.sub(_translated, line) + "\n"


def _translated(part: re.Match[str]) -> str:
    text = part[0]
    if text[0] in '"/':
        return text.strip("/")
    if text[0] == " ":
        return ""
    return {"start": "root", ":": " ::="}.get(text, text.lower().replace("_", "-"))
