"""Sets of flags, by those that must be held and those that must not."""

from collections.abc import Iterator

from ...bdd.codes import Code, union
from ...bdd.space import Bdd
from ...errors import Fault
from ...schema.declarations import Declarations
from ...schema.notation import name_key
from ...schema.results import python_value
from ...support.messages import suggestion
from .axis import Axis, Piece
from .terms import ANYTHING, Place, Term, name_in, plain, split, wrong


class FlagAxis(Axis):
    """`A, -B` says nothing of other flags, and `=A, B` is just that set."""

    def __init__(self, place: Place, code: Code, term: Term, declared: Declarations) -> None:
        self._field, self._is_output = place
        self.code, self._term, self._declared = code, term, declared
        assert self._field.vocabulary
        self._vocabulary = self._field.vocabulary
        self._named = sum(self._vocabulary.codes.values())

    def fitting(self, result: int = 0, *, perhaps: bool = False) -> Bdd:
        listed = union(self.code.space, (self._cube(*self._read(i)) for i in self._term.items))
        spellable = self._cube(0, 0 if self._is_output else self._field.top & ~self._named)
        return spellable & (~listed if self._term.negated else listed)

    def _read(self, item: str) -> tuple[int, int]:
        """The flags that are held, and those that are not."""
        if item == ANYTHING or (item == "-" and self._find(item) is None):
            return 0, 0
        if name_key(item) in ("=", "none", "=none"):
            return 0, self._field.top
        is_exact = item.startswith("=") and self._find(item) is None
        held = absent = 0
        for each in split(item[is_exact:], ","):
            if each.startswith("-") and (each.startswith("-\\") or self._find(each) is None):
                absent |= self._flag(each[1:].strip())
            else:
                held |= self._flag(each)
        if held & absent:
            raise wrong(self._field, item, "both needs and forbids a flag")
        return held, self._field.top & ~held if is_exact else absent

    def _find(self, item: str) -> int | None:
        name = self._declared.name_for(self._field.name, name_in(item))
        return self._vocabulary.spellings.find(name)

    def _flag(self, item: str) -> int:
        if (flag := self._find(item)) is None:
            hint = suggestion(item, self._vocabulary.codes)
            cause = f"is not among the {self._vocabulary.name}{hint}"
            raise wrong(self._field, item, cause, Fault.NAME)
        return flag

    def _cube(self, held: int, absent: int) -> Bdd:
        cube = self.code.space.true
        for place, bit in enumerate(self.code.bits):
            if (held | absent) >> place & 1:
                cube &= bit if held >> place & 1 else ~bit
        return cube

    def pieces(self, codes: Bdd) -> Iterator[Piece]:
        """One for each path of the BDD."""
        waiting = [(codes, 0, 0)]
        while waiting:
            rest, held, absent = waiting.pop()
            variable, branches = rest.node_var(), rest.cofactors()
            if variable is not None and branches:
                flag = 1 << variable - self._field.shift
                waiting += [(branches[0], held | flag, absent), (branches[1], held, absent | flag)]
            elif rest.valid():
                free = self._named & ~(held | absent)
                example = python_value(self._field, held)
                yield Piece(self._spell(held, absent, free), 1 << free.bit_count(), example)

    def _spell(self, held: int, absent: int, free: int) -> str:
        if not (held or free):
            return "none"
        names = self._vocabulary.codes.items()
        signs = (("", held), ("-", absent))
        flags = [sign + plain(name) for sign, mask in signs for name, code in names if code & mask]
        return ", ".join(flags) or ANYTHING
