"""Names, and the lists of them that an output holds under a policy with several results."""

from collections.abc import Iterator
from itertools import islice

from ...bdd.codes import Code
from ...bdd.points import count
from ...bdd.space import Bdd
from ...implant import Implant
from ...schema.results import parse_list
from ...support.messages import shown
from .axis import Axis, Piece, runs
from .name_terms import EMPTY, NAMELESS, NO_RESULTS, NameTerm
from .terms import ANYTHING, Place, Term, plain

_MOST_JOINED = 100
# Up to this many names are listed even where `*` or `not(…)` would be shorter.
_MOST_LISTED = 4
_MOST_SHOWN = 5


class NameAxis(Axis):
    def __init__(self, place: Place, code: Code, term: Term, implant: Implant) -> None:
        field, self._is_output = place
        assert field.vocabulary
        self._field, self.code = field, code
        # For each code, its name in each of the results.
        self._lists = {
            code: (parse_list(name) or [NO_RESULTS]) if field.each else [name]
            for name, code in field.vocabulary.codes.items()
        }
        if self._is_output:
            self._lists.setdefault(0, [EMPTY])
        names = dict.fromkeys(name for items in self._lists.values() for name in items)
        self._term = NameTerm(place, [*names, *[NAMELESS] * self._is_output], term, implant)
        self.results = max(map(len, self._lists.values()), default=1)

    def fitting(self, result: int = 0, *, perhaps: bool = False) -> Bdd:
        verdicts, passing = self._term.verdicts, (True, None) if perhaps else (True,)
        lists = self._lists.items()
        codes = {c for c, items in lists if items[result:] and verdicts[items[result]] in passing}
        if self._term.unlisted and self._field.unlisted is not None and not self._term.negated:
            codes.add(self._field.unlisted)
        if verdicts.get(NAMELESS, False) in passing:
            return ~self.code.among(self._lists.keys() - codes)
        return self.code.among(codes)

    def warnings(self, in_doubt: Bdd) -> Iterator[str]:
        verdicts, name = self._term.verdicts, self._field.name
        unjudged = {c: [n for n in each if verdicts[n] is None] for c, each in self._lists.items()}
        regions = self.code.regions([code for code in unjudged if unjudged[code]], in_doubt)
        names = {each for code, _ in regions for each in unjudged[code]}
        if verdicts.get(NAMELESS, False) is None and in_doubt.satisfiable():
            nameless = in_doubt & ~self.code.among(self._lists)
            names |= {NAMELESS} if nameless.satisfiable() else set()
        if names:
            yield f"{name}: {_some(sorted(names))} cannot be compared, and so is left out"
        if assumed := self._term.amounts.taken_as_decimals:
            yield (
                f"{name}: the point in {_some(assumed)} is taken as a decimal point; "
                "compile with --decimal to settle it"
            )

    def pieces(self, codes: Bdd) -> Iterator[Piece]:
        space = self.code.space
        size = count(space, codes) >> len(space.bits) - self._field.bits
        chosen = (code for first, last in runs(self.code, codes) for code in range(first, last + 1))
        other, unlisted = self._field.unlisted, self._term.unlisted
        has_other = other is not None and self.code.having(other, codes).satisfiable()
        left_out = unlisted if has_other and self._term.negated else []
        only_some = has_other and not self._term.verdicts[self._lists[other or 0][0]]
        lacking = len(self._lists) - size
        is_many = size > _MOST_LISTED or (has_other and not lacking)
        is_shorter = is_many and lacking < min(size, _MOST_JOINED)
        if left_out or (is_shorter and not only_some):
            held = list(chosen)
            names = [self._lists[code][0] for code in sorted(self._lists.keys() - held)] + left_out
            text = f"not({'|'.join(map(plain, names))})" if names else ANYTHING
            yield Piece(text, size, self._lists[held[0]][0])
            return
        while batch := list(islice(chosen, _MOST_JOINED)):
            lists = (unlisted if only_some and c == other else self._lists[c] for c in batch)
            names = [name for each in lists for name in each]
            yield Piece("|".join(map(plain, names)), len(batch), names[0])


def _some(names: list[str]) -> str:
    labels = {EMPTY: "an empty cell", "": "an empty cell", NAMELESS: "a code with no name"}
    more = f" and {len(names) - _MOST_SHOWN:,} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(labels.get(name) or shown(name) for name in names[:_MOST_SHOWN]) + more
