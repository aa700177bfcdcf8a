"""Telling a mistyped instruction from prose, by the outline of its line."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile

from olddog_hw.language.slips import MAX_BRANCH_LETTERS, MAX_PARTS, TELLING_WORDS, Role

_PART = re.compile(
    r"""(?P<comment> (?<![^ \t`,"]) (?: / | \#(?![0-9]) ) )
    | " (?: \\. | [^"] )* "?
    | [0-9A-_a-\xff] (?: [0-9A-_a-\xff] | \.(?=[0-9]) )*""",
    re.VERBOSE,
)
_CAPITALISED = re.compile(r"[A-Z](?![A-Z0-9])")


@dataclass(frozen=True)
class Outline:
    """`roles` has the initial of each part's role, after any line number."""

    roles: str = ""
    last: str = ""
    is_sentence: bool = False

    @staticmethod
    @lru_cache(maxsize=1)  # each line is asked about several times
    def of(code: bytes) -> "Outline":
        # The space keeps a quote that is never closed from being one slip away from a word.
        written, text = code.decode("latin-1"), code.lower().decode("latin-1") + " "
        found = takewhile(lambda part: not part["comment"], _PART.finditer(text))
        parts = list(islice(found, MAX_PARTS + 1))
        if len(parts) > MAX_PARTS:
            return Outline()
        roles, previous, is_sentence = "", 0, False
        for part in parts:
            if roles and (role := _listed(text[previous : part.end()])) != Role.WORD:
                roles = roles[:-1]  # a split word, such as `go to`
            else:
                if roles in ("", "C"):
                    roles, is_sentence = "", bool(_CAPITALISED.match(written, part.start()))
                role = _role(part[0], roles)
            roles, previous = roles + role.name[0], part.start()
        return Outline(roles, parts[-1][0], is_sentence) if roles else Outline()

    @property
    def is_slip(self) -> bool:
        roles, words = self.roles, self.roles.rstrip("RC")
        operands = len(roles) - len(words)
        if operands and not re.search("[RC]", words):
            if "R" in roles and operands >= max(len(words), 1 + self.is_sentence):
                return True
            if "A" in words and len(words) + self.is_sentence <= 2:
                return True
        is_joined_jump = len(roles) == 1 and self.last.startswith("jump")
        return not self.is_sentence and (is_joined_jump or bool(re.search("^H$|^J.$|RJ", roles)))

    @property
    def target(self) -> str | None:
        """The word that makes the line a mistyped jump, if the program has it as a label."""
        is_alone = len(self.roles) == 1 and not self.is_sentence
        follows_operand = "R" in self.roles and re.search("[RC].$", self.roles)
        follows_jump = re.search("J.$|^[BJ]..?$", self.roles)
        return self.last if is_alone or follows_operand or follows_jump else None


def _role(part: str, earlier: str) -> Role:
    if re.fullmatch("r[0-9]+", part):
        return Role.REGISTER
    if (role := _listed(part)) != Role.WORD:
        return role
    if part[0] in '"0123456789' or ("R" not in earlier and re.search("[0-9_]", part)):
        return Role.CONSTANT
    return Role.BRANCH if part[0] in "bj" and len(part) <= MAX_BRANCH_LETTERS else Role.WORD


def _listed(part: str) -> Role:
    for word, role in TELLING_WORDS.items():
        if part == word or (role >= Role.JUMP and _is_near(part, word)):
            return role
    return Role.WORD


def _is_near(part: str, word: str) -> bool:
    if abs(len(part) - len(word)) > 1:
        return False
    while part and part[0] == word[:1]:
        part, word = part[1:], word[1:]
    return word in (part[1:], part[1::-1] + part[2:]) or word[1:] in (part, part[1:])
