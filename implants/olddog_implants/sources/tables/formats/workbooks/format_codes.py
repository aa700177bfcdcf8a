"""Excel's number format codes, such as `"$"#,##0.00;[Red]-0.00`, taken apart.

The libraries that apply these codes round as a spreadsheet does, and a rule must keep its digits.
"""

import operator
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?x) "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | [_*].
    | \[\$(?P<currency>[^\]-]*)[^\]]*\]
    | \[(?P<test><>|[<>]=?|=)\s*(?P<bound>-?[0-9]*\.?[0-9]+)\]
    | (?P<code>\[(?:h+|m+|s+)\] | general | am/pm | a/p | e[+-] | y+ | m+ | d+ | h+ | s+
        | [0\#?.,%@/])
    | \[[^\]]*\] | (?P<end>;) | (?P<bare>.)""",
    re.IGNORECASE | re.DOTALL,
)
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_LONGEST_CODE = 1000
DIGITS = ("0", "#", "?")


class Token(NamedTuple):
    """Either a code in lower case, or text that is shown as it is."""

    code: str
    text: str = ""
    is_currency: bool = False


@dataclass(frozen=True)
class Section:
    tokens: tuple[Token, ...]
    test: tuple[str, Decimal] | None

    @cached_property
    def codes(self) -> str:
        return "".join(token.code for token in self.tokens)

    @cached_property
    def letters(self) -> set[str]:
        """Which of y, m, d, h and s it has."""
        codes = (token.code.strip("[]") for token in self.tokens)
        return {code[0] for code in codes if len(set(code)) == 1} & set("ymdhs")

    @property
    def is_date(self) -> bool:
        return bool(self.letters & set("yd")) or (self.letters == {"m"} and "[" not in self.codes)

    @property
    def is_time(self) -> bool:
        return bool(self.letters) and not self.is_date

    @cached_property
    def places(self) -> int | None:
        """The most decimal places that it shows, if it sets a limit."""
        if re.search("general|e[+-]|/|@", self.codes):
            return None
        return sum(map(self.codes.partition(".")[2].count, DIGITS))

    @cached_property
    def parts(self) -> tuple[str, tuple[Token, ...], str]:
        """The text before the value, the tokens that spell it, and the text after it."""
        spelling = [
            index
            for index, token in enumerate(self.tokens)
            if token.code in (*DIGITS, ".", "general", "@", "e+", "e-")
        ]
        first, last = (spelling[0], spelling[-1] + 1) if spelling else (len(self.tokens),) * 2
        before, after = (
            "".join(token.text or token.code.strip(",") for token in tokens)
            for tokens in (self.tokens[:first], self.tokens[last:])
        )
        return before.lstrip(), self.tokens[first:last], after.rstrip()


@lru_cache(1024)
def sections_of(code: str) -> tuple[Section, ...]:
    sections: list[Section] = []
    tokens: list[Token] = []
    test = None
    for match in _TOKEN.finditer(code[:_LONGEST_CODE] or "General"):
        if match["end"]:
            sections.append(Section(tuple(tokens), test))
            tokens, test = [], None
        elif match["test"]:
            test = match["test"], Decimal(match["bound"])
        elif match["code"]:
            tokens.append(Token(match["code"].lower()))
        elif text := match["quoted"] or match["escaped"] or match["currency"] or match["bare"]:
            tokens.append(Token("", text.replace("\xa0", " "), bool(match["currency"])))
    return (*sections, Section(tuple(tokens), test))


def section_for(number: Decimal, sections: tuple[Section, ...]) -> Section:
    """With no tests of their own, they are for numbers above 0, below 0, and 0 itself."""
    numeric = [section for section in sections[:3] if "@" not in section.codes] or [*sections[:1]]
    usual = [(">" if len(numeric) > 2 else ">=", Decimal(0)), ("<", Decimal(0))]
    for section, default in zip(numeric[:-1], usual, strict=False):
        test, bound = section.test or default
        if _TESTS[test](number, bound):
            return section
    last = numeric[-1]
    if last.test and not _TESTS[last.test[0]](number, last.test[1]):
        return sections_of("General")[0]
    return last
