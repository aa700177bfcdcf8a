"""Which of a field's names fit a term."""

import re
from contextlib import suppress

from ...errors import Fault, QueryError
from ...implant import Implant
from ...schema.letter_case import Spellings
from ...schema.notation import escape
from ...schema.terms import parse_value
from ...support.messages import suggestion
from .amounts import Amounts, Verdicts
from .spans import count_spans, holds_only_single_values
from .terms import ANYTHING, Place, Term, is_quoted, name_in, split, wrong

# Stand-ins, which no name can equal. An output's code 0 has no name where its cell was empty.
EMPTY, NAMELESS, NO_RESULTS = "\0empty", "\0nameless", "\0no results"

_COMMA_IN_A_NUMBER = re.compile(r"[0-9],[0-9]")
_COMPARES = re.compile(r"[<>≤≥]|.*[0-9] ?\.\.")


class NameTerm:
    def __init__(self, place: Place, names: list[str], term: Term, implant: Implant) -> None:
        self._field, self._is_output = place
        self._declared = implant.declarations
        real = [name for name in names if name and name not in (EMPTY, NAMELESS, NO_RESULTS)]
        self._spellings = Spellings({name: name for name in real})
        unit = self._declared.units.get(self._field.name)
        self.amounts = Amounts(self._field, real, unit, implant.provenance)
        # The term's names that the field lacks, if it takes such names. They have no verdict.
        self.unlisted: list[str] = []
        self.verdicts: Verdicts = dict.fromkeys(names, False)
        # A name may itself hold `|` or read as a negation.
        is_one_name = self._are_names([term.whole]) and not self._are_names(term.items)
        for item in [term.whole] if is_one_name else term.items:
            self._add(item)
        self.negated = term.negated and not is_one_name
        if self.negated:
            self.verdicts = {
                name: None if fits is None else not fits and name != NO_RESULTS
                for name, fits in self.verdicts.items()
            }

    def _find(self, item: str) -> str | None:
        spelling = self._declared.name_for(self._field.name, name_in(item))
        return None if item == ANYTHING else self._spellings.find(spelling)

    def _are_names(self, items: list[str]) -> bool:
        return all(self._find(item) is not None for item in items)

    def _add(self, item: str) -> None:
        is_plain = holds_only_single_values(self._field, item)
        stand_in = {"0": EMPTY, "none": NO_RESULTS}.get(item)
        if name := self._find(item) or (stand_in in self.verdicts and stand_in):
            self.verdicts[name] = True
            # An answer of 5.00 is also one of 5, but a query must give the name itself.
            if self._is_output and is_plain and not is_quoted(item):
                with suppress(QueryError):
                    self._compare(item)
        elif item in (ANYTHING, "-"):
            self.verdicts = dict.fromkeys(self.verdicts, True)
        elif self._is_a_list(item):
            for each in split(item, ","):
                self._add(each)
        elif is_quoted(item) or (is_plain and not (self._is_output or _COMPARES.match(item))):
            self._add_unlisted(item)
        elif not self._compare(item):
            if _COMPARES.match(item) or not is_plain:
                cause = "cannot be judged, since none of the names is a value of that kind"
                raise wrong(self._field, item, cause, Fault.NAME)
            self._add_unlisted(item)

    def _is_a_list(self, item: str) -> bool:
        """A comma may also belong to a number, or join the two ends of a range."""
        listed = split(item, ",")
        if len(listed) == 1 or self._are_names(listed):
            return len(listed) > 1
        return not (_COMMA_IN_A_NUMBER.search(item) or count_spans(self._field, item) == 1)

    def _compare(self, item: str) -> bool:
        """False if there is nothing to compare."""
        found = self.amounts.verdicts(item)
        if found is None:
            return False
        for_others = False if holds_only_single_values(self._field, item) else None
        for name, before in self.verdicts.items():
            now = found.get(name, for_others if name != NO_RESULTS else False)
            self.verdicts[name] = (
                True if before or now else None if None in (before, now) else False
            )
        return True

    def _add_unlisted(self, item: str) -> None:
        name = name_in(item)
        if self._field.unlisted is None:
            hint = suggestion(name, filter(str.isprintable, self.verdicts))
            raise wrong(self._field, name, f"is not among its names{hint}", Fault.NAME)
        parse_value(self._field, escape(name))  # which refuses what no query could give
        self.unlisted.append(name)
