"""Reasons to doubt a query that a model wrote freely, from what was said before it."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from olddog_implants.schema.notation import name_key, unescape
from olddog_implants.schema.terms import NOT_GIVEN, spell_input
from olddog_sim.reference.trigger import Trigger

from ..evidence.candidates.candidate import Candidate, Grade
from ..evidence.candidates.search import find_candidates
from ..evidence.cues.stance import is_ruled_out
from ..evidence.cues.utterance import Utterance
from ..evidence.reading.flags import says_none
from ..evidence.recognisers.names import nearest_names
from ..evidence.slots import Kind, Slot, Table
from ..evidence.values import written
from ..prompting.exact_names import exact_names
from .written import defaults_used, table_of, values_in

_NUMBER = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|-?[0-9]+(?:[.,:][0-9]+)*")
_NO_NAMES = ("", "none", NOT_GIVEN)
_EVERYDAY_WORD = -2.0  # the weight of "it", which is no mention of the name IT
_LONGEST_MESSAGE = 20_000  # characters: of a longer one, only the exact names and numbers count


@dataclass(frozen=True)
class _Term:
    """One name, flag or number of a query, as the note would quote it."""

    slot: Slot
    code: int
    text: str

    def is_among(self, candidate: Candidate) -> bool:
        return candidate.slot is self.slot and any(self.code in v.codes for v in candidate.values)

    def is_in(self, code: int) -> bool:
        return bool(code & self.code) if self.slot.kind == Kind.FLAGS else code == self.code


class _Text:
    """What the user or the socket wrote, read for one table."""

    def __init__(self, table: Table, text: str, today: datetime.date, *, is_forced: bool) -> None:
        self._table, self._text, self._today = table, text, today
        self._is_literal = is_forced or len(text) > _LONGEST_MESSAGE

    @cached_property
    def utterance(self) -> Utterance:
        return Utterance(self._text)

    @cached_property
    def candidates(self) -> list[Candidate]:
        if self._is_literal:
            return []
        found = find_candidates(self.utterance, self._table, self._today)
        # A name that is given for one input is mentioned, even if the query puts it in another.
        meant = {each.place for each in found if each.weight > _EVERYDAY_WORD}
        return [each for each in found if each.place in meant or not each.slot.names]

    def mentions(self, term: _Term) -> list[Candidate]:
        return [each for each in self.candidates if term.is_among(each)]

    def spells(self, term: _Term) -> bool:
        """Whether it has the very name or number, where no candidate tells what that means."""
        if term.slot.names:
            if term.slot.kind == Kind.YES_OR_NO:
                return f"{term.slot.name}: {term.text}".lower() in self._text.lower()
            return self._is_literal and term.text in self._exact_names
        return _has_number(self._text, term) and not self.converted(term)

    def converted(self, term: _Term) -> Candidate | None:
        """A quantity in another unit, whose figure the query has copied."""
        own = (e for e in self.candidates if e.slot is term.slot and e.is_firm and e.values)
        is_number = term.slot.kind == Kind.NUMBER
        return next((e for e in own if is_number and _has_number(self.quote(e), term)), None)

    def is_denial(self, candidate: Candidate) -> bool:
        """What someone cannot have may well belong on a list of flags."""
        is_shunned = candidate.slot.kind == Kind.FLAGS and is_ruled_out(
            self.utterance, candidate.place
        )
        return candidate.is_denied and not is_shunned

    def says_none(self, slot: Slot) -> bool:
        """Of a list of flags."""
        if self._is_literal:
            return False
        return says_none(self.utterance, slot)

    def quote(self, candidate: Candidate) -> str:
        return self.utterance.quote(candidate.place)

    @cached_property
    def _exact_names(self) -> set[str]:
        return set(exact_names(self._table, self._text))


class Doubts:
    """For the reply to `message`. `earlier` pairs each message before it with what was forced."""

    def __init__(
        self,
        tables: Sequence[Table],
        message: str,
        earlier: Sequence[tuple[str, str]],
        today: datetime.date | None,
    ) -> None:
        self._tables, self._message, self._earlier = tables, message, earlier
        self._today = today or datetime.date.today()
        self._texts: dict[tuple[Table, str, bool], _Text] = {}

    def notes(self, trigger: Trigger, forced: str, state: int | None) -> Iterator[str]:
        """`forced` came before this trigger in the reply. The `state` is the first table's."""
        table = table_of(self._tables, trigger)
        if table is None or trigger.inputs is None:
            return
        for slot, value in defaults_used(table, trigger):
            yield f"the query gives no {slot.name}, so the default {unescape(value)!r} was used"
        state = state if table is self._tables[0] else None
        message, own = self._read(table, self._message), self._read(table, forced, is_forced=True)
        latest_first = [message, own]
        for text, answers in reversed(self._earlier):
            latest_first += [self._read(table, answers, is_forced=True), self._read(table, text)]
        terms = list(_terms(table, trigger))
        doubted = {term: _doubt(term, latest_first, state) for term in terms}
        yield from dict.fromkeys(filter(None, doubted.values()))
        sound = [term for term in terms if not doubted[term]]
        yield from _twins(sound, latest_first, state)
        # An answer in this reply may rightly take the place of the message's value.
        kept = [term for term in sound if _is_live(term, state) or not own.spells(term)]
        names = list(_passed_over(message, kept, terms))
        for slot in (slot for slot in table.slots if slot.kind == Kind.FLAGS):
            names += _flags_left_out(slot, slot.field.extract(trigger.inputs), latest_first, state)
        yield from (f"the query leaves out {name!r}" for name in dict.fromkeys(names))

    def suggestions(self, trigger: Trigger) -> Iterator[str]:
        """For the names that a table lacks."""
        table = table_of(self._tables, trigger)
        for slot, name in values_in(table, trigger) if table else ():
            names = slot.field.vocabulary
            if not names or names.code(name) is not None or name_key(name) in _NO_NAMES:
                continue
            if nearest := nearest_names(names.codes, name):
                yield f"names like {name!r}: {', '.join(map(repr, nearest))}"

    def _read(self, table: Table, text: str, *, is_forced: bool = False) -> _Text:
        unread = _Text(table, text, self._today, is_forced=is_forced)
        return self._texts.setdefault((table, text, is_forced), unread)


def _terms(table: Table, trigger: Trigger) -> Iterator[_Term]:
    """A number keeps the model's spelling, since a code at an open end stands for many."""
    assert trigger.inputs is not None
    spelled = dict(values_in(table, trigger))
    for slot in table.slots:
        field, code = slot.field, slot.field.extract(trigger.inputs)
        if field.vocabulary:
            for name in field.vocabulary.names(code) or ():
                yield _Term(slot, field.vocabulary.codes[name], name)
        else:
            yield _Term(slot, code, spelled.get(slot) or spell_input(field, code))


def _doubt(term: _Term, latest_first: Sequence[_Text], state: int | None) -> str:
    """The last word on a value stands, and the live state is as recent as the reply."""
    weak = ""
    for text in latest_first:
        mentions = text.mentions(term)
        if quoted := [each for each in mentions if each.grade == Grade.QUOTED]:
            is_denied = text.is_denial(quoted[-1])
            return f"the query holds {term.text!r}, which was denied" if is_denied else ""
        if text.spells(term) or _is_live(term, state):
            return ""
        if mentions and not weak:
            said = text.quote(mentions[-1])
            is_whole = name_key(said) == name_key(term.text)
            weak = f"{said!r} may " + (
                "be part of another name" if is_whole else f"not mean {term.text!r}"
            )
        elif not weak and (quantity := text.converted(term)):
            unit = f" {term.slot.unit.symbol}" if term.slot.unit else ""
            weak = f"{text.quote(quantity)!r} is {quantity.values[0].text}{unit}, not {term.text}"
    return "" if _is_default(term) else weak or f"nobody mentioned {term.text!r}"


def _twins(
    terms: Sequence[_Term], latest_first: Sequence[_Text], state: int | None
) -> Iterator[str]:
    names = [t for t in terms if t.slot.kind == Kind.NAME and not _is_default(t)]
    for first, second in combinations([t for t in names if not _is_live(t, state)], 2):
        if first.text == second.text and all(len(t.mentions(first)) < 2 for t in latest_first):
            yield f"the query has {first.text!r} as both {first.slot.name} and {second.slot.name}"


def _flags_left_out(
    slot: Slot, held: int, latest_first: Sequence[_Text], state: int | None
) -> Iterator[str]:
    """Those of the message. If it is silent on them, those of the state or of an earlier one."""
    assert slot.field.vocabulary
    for text in latest_first:
        own = [each for each in text.candidates if each.slot is slot and _is_sure(each)]
        for flag, each in {each.values[0]: each for each in own}.items():
            # With nothing else on the list, "no X" may as well have asked for X to be put on it.
            if not held & flag.codes[0] and not (held and text.is_denial(each)):
                yield unescape(flag.text)
        if own or text.says_none(slot):
            return
        if state is not None:
            yield from slot.field.vocabulary.names(slot.field.extract(state) & ~held) or ()
            return


def _passed_over(message: _Text, kept: Sequence[_Term], terms: Sequence[_Term]) -> Iterator[str]:
    """The message's own value, where the query keeps an earlier one, the state's or a default."""
    used = {index for term in terms for each in message.mentions(term) for index in each.place}
    slots = {t.slot for t in kept if t.slot.kind != Kind.FLAGS and not message.mentions(t)}
    for each in message.candidates:
        is_given = each.is_firm and not each.is_denied
        if each.slot in slots and is_given and used.isdisjoint(each.place):
            yield message.quote(each)


def _is_sure(candidate: Candidate) -> bool:
    return candidate.is_firm and len(candidate.values) == 1 and bool(candidate.values[0].codes)


def _is_live(term: _Term, state: int | None) -> bool:
    return state is not None and term.is_in(term.slot.field.extract(state))


def _is_default(term: _Term) -> bool:
    return term.slot.default is not None and any(map(term.is_in, term.slot.default.codes))


def _has_number(text: str, term: _Term) -> bool:
    return any(
        term.code in written(term.slot.field, reading).codes
        for number in _NUMBER.findall(text)
        for reading in (number.replace(",", ""), *re.split("[,:]", number.lstrip("-")))
    )
