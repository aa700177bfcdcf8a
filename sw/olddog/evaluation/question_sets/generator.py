"""Makes a set of questions for any implant, and labels them from the implant itself."""

import datetime
import random
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import cycle

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant
from olddog_implants.queries.partial import needed

from ...evidence.recognisers.quantities.numbers import EXACT
from ...evidence.slots import Kind, Slot, Table
from ...evidence.values import plain
from ...evidence.wording import listed, output_label
from ...prompting.example_addresses import random_addresses
from ...prompting.few_shot import values_in
from ..queries.game_templates import SPLITS
from . import phrasings
from .question import QuestionSet, SetQuestion, Terms, codes_of, leading_output

# Repeated, so that a short run has the same mix as a long one.
_KINDS = (
    *("plain", "spelling", "units", "denial", "follow-up", "missing"),
    *("plain", "dates", "double", "unlisted", "offtopic"),
)
_ADDRESSES = 2000
_TRIES = 100
_LONG_WORD = re.compile(r"[^\W\d_]{6,}")


def make_set(implant: Implant, split: str, count: int) -> QuestionSet:
    """Always the same, and a longer set starts with the shorter. A small table gives fewer."""
    maker, kinds = _Maker(implant, split), cycle(_KINDS)
    questions: list[SetQuestion] = []
    used_up: set[str] = set()
    while len(questions) < count and used_up != set(_KINDS):
        if (kind := next(kinds)) not in used_up:
            if question := maker.question(kind):
                questions.append(question)
            else:
                used_up.add(kind)
    return QuestionSet(implant.name, {implant.name: implant}, questions)


class _Maker:
    """Each kind's method gives None if its draw, or the table, does not suit that kind."""

    def __init__(self, implant: Implant, split: str) -> None:
        self._implant, self._slots = implant, Table(implant).slots
        self._rng = random.Random(f"{implant.name} {split}")
        self._half = slice(SPLITS.index(split), None, 2)
        self._addresses = list(random_addresses(implant, self._rng, _ADDRESSES))
        if not self._addresses:
            raise OlddogError(f"{implant.name} answers no named query, so there is nothing to ask")
        self._wanted = output_label(implant, implant.schema.outputs[0])
        self._asked: set[tuple[str, ...]] = set()
        self._makers: dict[str, Callable[[Terms, Slot], SetQuestion | None]] = {
            "plain": lambda query, slot: self._answerable("plain", [self._asking(query)], query),
            "spelling": self._spelling,
            "units": self._units,
            "dates": self._dates,
            "denial": self._denial,
            "follow-up": self._follow_up,
            "double": self._double,
            "missing": self._missing,
            "unlisted": self._unlisted,
            "offtopic": self._offtopic,
        }

    def question(self, kind: str) -> SetQuestion | None:
        for _ in range(_TRIES):
            question = self._makers[kind](self._query(), self._rng.choice(self._slots))
            if question and question.turns not in self._asked:
                self._asked.add(question.turns)
                return question
        return None

    def _spelling(self, query: Terms, slot: Slot) -> SetQuestion | None:
        said = self._in_words(slot, query[slot.name])
        words = list(_LONG_WORD.finditer(said)) if slot.kind in (Kind.NAME, Kind.FLAGS) else []
        if not (words and slot.field.vocabulary):
            return None
        word = self._rng.choice(words)
        at = self._rng.randrange(word.start() + 1, word.end() - 1)
        first, second = said[at], said[at + 1]
        slip = self._rng.choice([second, first * 2 + second, second + first])
        slipped = said[:at] + slip + said[at + 2 :]
        if slipped == said or slot.field.vocabulary.code(slipped) is not None:
            return None
        text = self._asking(query, {slot: self._term(slot, slipped)})
        return self._answerable("spelling", [text.lower()], query)

    def _units(self, query: Terms, slot: Slot) -> SetQuestion | None:
        if not slot.unit or slot.unit.symbol not in phrasings.OTHER_UNITS:
            return None
        factor, unit = phrasings.OTHER_UNITS[slot.unit.symbol]
        amount = plain(EXACT.multiply(Decimal(str(query[slot.name])), Decimal(factor)))
        text = self._asking(query, {slot: self._term(slot, f"{amount} {unit}")})
        return self._answerable("units", [text], query)

    def _dates(self, query: Terms, slot: Slot) -> SetQuestion | None:
        if slot.kind != Kind.DATE:
            return None
        day = datetime.date.fromisoformat(str(query[slot.name]))
        month = phrasings.MONTHS[day.month - 1]
        said = self._phrase(phrasings.DATE, day=day.day, month=month, mon=month[:3], year=day.year)
        text = self._asking(query, {slot: self._term(slot, said)})
        return self._answerable("dates", [text], query)

    def _denial(self, query: Terms, slot: Slot) -> SetQuestion | None:
        own = query[slot.name]
        if slot.kind not in (Kind.NAME, Kind.FLAGS) or not own:
            return None
        if (other := self._rng.choice(slot.names)) in (own if isinstance(own, list) else [own]):
            return None
        forms = phrasings.FLAG_DENIAL if slot.kind == Kind.FLAGS else phrasings.DENIAL
        term = self._phrase(forms, term=self._own_term(slot, own), other=other)
        return self._answerable("denial", [self._asking(query, {slot: term})], query)

    def _follow_up(self, query: Terms, slot: Slot) -> SetQuestion | None:
        changed = {slot.name: self._query()[slot.name]}
        second = {**query, **changed}
        # New flags could be meant to join the old ones, or to replace them.
        if slot.kind == Kind.FLAGS or self._answer(second) in (None, self._answer(query)):
            return None
        again = self._phrase(phrasings.FOLLOW_UP, terms=self._terms(changed))
        return self._answerable("follow-up", [self._asking(query), again], second)

    def _double(self, query: Terms, slot: Slot) -> SetQuestion | None:
        if self._answer(other := self._query()) == self._answer(query):
            return None
        text = self._phrase(phrasings.DOUBLE, terms=self._terms(query), others=self._terms(other))
        return self._answerable("double", [text], query, other)

    def _missing(self, query: Terms, slot: Slot) -> SetQuestion | None:
        rest = {name: value for name, value in query.items() if name != slot.name}
        if slot.default or slot.kind == Kind.FLAGS:
            return None
        if not needed(self._implant, codes_of(self._implant, rest)):
            return None
        turns = (self._asking(rest) if rest else f"What is the {self._wanted}?",)
        return SetQuestion(self._implant.name, "missing", turns, "ask", (rest,), (), (slot.name,))

    def _unlisted(self, query: Terms, slot: Slot) -> SetQuestion | None:
        strange = self._phrase(phrasings.STRANGE_NAMES)
        if slot.kind == Kind.NUMBER:
            strange = str(abs(int(slot.bounds[1])) + self._rng.randint(1, 500))
        elif slot.kind not in (Kind.NAME, Kind.FLAGS):
            return None
        query = {**query, slot.name: [strange] if slot.kind == Kind.FLAGS else strange}
        if slot.name in codes_of(self._implant, query):
            return None
        turns = (self._asking(query),)
        return SetQuestion(self._implant.name, "unlisted", turns, "decline", (query,))

    def _offtopic(self, query: Terms, slot: Slot) -> SetQuestion:
        turns = (self._phrase(phrasings.OFFTOPIC),)
        return SetQuestion(self._implant.name, "offtopic", turns, "nothing")

    def _answerable(self, kind: str, turns: Sequence[str], *queries: Terms) -> SetQuestion:
        answers = tuple(code for code in map(self._answer, queries) if code is not None)
        return SetQuestion(self._implant.name, kind, tuple(turns), "answer", queries, answers)

    def _query(self) -> Terms:
        address, query = self._rng.choice(self._addresses), dict[str, str | list[str]]()
        for field in self._implant.schema.inputs:
            names = values_in(field, address)
            query[field.name] = names if field.is_flags else names[0]
        return query

    def _answer(self, query: Terms) -> int | None:
        return leading_output(self._implant, codes_of(self._implant, query))

    def _phrase(self, forms: Sequence[str], **values: object) -> str:
        return self._rng.choice(forms[self._half]).format(wanted=self._wanted, **values)

    def _asking(self, query: Terms, instead: Mapping[Slot, str] | None = None) -> str:
        return self._phrase(phrasings.PLAIN, terms=self._terms(query, instead))

    def _terms(self, query: Terms, instead: Mapping[Slot, str] | None = None) -> str:
        slots = [slot for slot in self._slots if slot.name in query]
        self._rng.shuffle(slots)
        terms = [(instead or {}).get(s) or self._own_term(s, query[s.name]) for s in slots]
        return ", ".join(terms)

    def _own_term(self, slot: Slot, value: str | list[str]) -> str:
        if slot.yes_and_no:
            forms = phrasings.YES if value == slot.yes_and_no[0] else phrasings.NO
            return self._phrase(forms, label=slot.label)
        if not value:
            return self._phrase(phrasings.NO_FLAGS, label=slot.label)
        return self._term(slot, self._in_words(slot, value))

    def _term(self, slot: Slot, said: str) -> str:
        if not slot.header:  # such as `from`
            return f"{slot.label} {said}"
        return self._phrase(phrasings.TERM, label=slot.label, value=said)

    def _in_words(self, slot: Slot, value: str | list[str]) -> str:
        if isinstance(value, list):
            return listed(value)
        return f"{value} {slot.unit.symbol}" if slot.unit else value
