"""Grammars for llama.cpp and vLLM, from those in llguidance's Lark dialect."""

import re

_PART = re.compile(r'"(?:\\.|[^\\"])*"|/\[.*?\]/| & ~.*|\bstart\b|[A-Z][A-Z0-9_]*|:')


def to_gbnf(grammar: str) -> str:
    """Each regular expression must be one class of characters. GBNF has no `& ~`: it is dropped."""

    def translated(part: re.Match[str]) -> str:
        text = part[0]
        if text[0] in '"/':
            return text.strip("/")
        if text[0] == " ":
            return ""
        return {"start": "root", ":": " ::="}.get(text, text.lower().replace("_", "-"))

    return _PART.sub(translated, grammar) + "\n"
