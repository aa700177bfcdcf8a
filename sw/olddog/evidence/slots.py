"""What an implant's schema, description and declarations say about how people give its inputs."""

import datetime
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any

from olddog_implants.implant import Implant
from olddog_implants.queries.partial import some_query
from olddog_implants.schema.fields import Field

from .headers import (
    Direction,
    abbreviated_direction,
    asks_yes_or_no,
    described_direction,
    direction_in,
    holds_addresses,
    label_of,
    phrases_about,
    unit_of_field,
)
from .recognisers.addresses import find_addresses
from .recognisers.countries import countries_of, find_countries
from .recognisers.names import NameIndex
from .recognisers.quantities.amounts import Amount, find_amounts
from .recognisers.quantities.numbers import EXACT
from .recognisers.quantities.units import parse_unit, period_of
from .recognisers.words import (
    header_words,
    stems,
)
from .values import Value, written

_YES_AND_NO = (("yes", "no"), ("true", "false"), ("y", "n"), ("1", "0"))
_MOST_NUMBERED = 2000  # names


class Kind(Enum):
    NAME = auto()
    YES_OR_NO = auto()
    FLAGS = auto()
    NUMBER = auto()
    DATE = auto()
    TIME = auto()
    DIGITS = auto()


class Slot:
    """An input. `header` holds the stems of its name, and `cues` those of its description."""

    def __init__(self, implant: Implant, field: Field) -> None:
        declared = implant.declarations
        self.field, self.name = field, field.name
        self._aliases = declared.aliases.get(field.name, {})
        self.names = list(field.vocabulary.codes) if field.vocabulary else []
        self.yes_and_no = _yes_and_no(field)
        self.names = self.names or list(self.yes_and_no or ())
        self.kind = _kind(field, self.yes_and_no is not None)
        self.unit = unit_of_field(implant, field) if self.kind == Kind.NUMBER else None
        self.holds_addresses = holds_addresses(field)
        self.is_at_an_end = False  # of a connection: its table says whether it is
        self.period = period_of(field.name)
        self.label = label_of(field, self.unit)
        default = declared.defaults.get(field.name)
        self.default: Value | None = None if default is None else written(field, default)
        self.header = frozenset(stems(self.label))
        phrases = phrases_about(implant, field, self.label)
        self.cues = frozenset(stems(phrases)) - self.header
        self.own_words = self.header | self.cues  # its table takes out those that a rival has too
        named = " ".join(header_words(self.label))
        self.direction: Direction | None
        self.direction, self.is_a_place = (
            direction_in(named) or described_direction(phrases) or (None, False)
        )

    @cached_property
    def index(self) -> NameIndex:
        aliases = {other: name for name, others in self._aliases.items() for other in others}
        return NameIndex(aliases | ({} if self.yes_and_no else {n: n for n in self.names}))

    @cached_property
    def countries(self) -> dict[str, str]:
        """The name that each alpha-2 code has here. Empty unless this is a column of countries."""
        if self.kind not in (Kind.NAME, Kind.FLAGS):
            return {}
        return {code: name for name, code in countries_of(self.names, self.name).items()}

    @cached_property
    def holds_demonyms(self) -> bool:
        """As a column of languages or of nationalities does."""
        if self.kind != Kind.NAME or len(self.names) > _MOST_NUMBERED or self.countries:
            return False
        found = find_countries(" ; ".join(self.names))
        return 3 * sum(each.form == "demonym" for each in found) > max(len(self.names), 6)

    @cached_property
    def lists_addresses(self) -> bool:
        """Whether IP addresses are among its names."""
        names = self.names[:_MOST_NUMBERED]
        return any(each.end - each.start == len(n) for n in names for each in find_addresses(n))

    @cached_property
    def numbered(self) -> dict[str, Amount]:
        """The names that are told apart by the one number in them, such as `12 months`."""
        if self.kind != Kind.NAME or len(self.names) > _MOST_NUMBERED:
            return {}
        amounts = {name: find_amounts(name.replace("_", " ")) for name in self.names}
        single = {n: a[0] for n, a in amounts.items() if len(a) == 1 and not a[0].is_bound}
        return {name: amount for name, amount in single.items() if amount.values}

    @cached_property
    def bounds(self) -> tuple[Decimal, Decimal]:
        """The values of the first and the last code."""
        scale = self.field.scale
        least, places = (scale.minimum, scale.places) if scale else (0, 0)
        return EXACT.scaleb(least, -places), EXACT.scaleb(least + self.field.top, -places)

    @cached_property
    def years(self) -> range:
        first, last = (datetime.date.fromordinal(int(bound)).year for bound in self.bounds)
        return range(first, last + 1)

    @property
    def is_a_bit(self) -> bool:
        return (
            self.kind == Kind.NUMBER
            and self.field.top == 1
            and self.bounds == (Decimal(0), Decimal(1))
        )

    @property
    def holds_currencies(self) -> bool:
        codes = [name for name in self.names[:_MOST_NUMBERED] if len(name) == 3 and name.isalpha()]
        is_coded = self.kind == Kind.NAME and len(codes) == len(self.names) > 1
        return is_coded and all((unit := parse_unit(code)) and unit.is_money for code in codes)

    def shares_values_with(self, other: "Slot") -> bool:
        if self.names:
            shared = len(set(self.names).intersection(other.names))
            return (
                self.kind == other.kind
                and shared > 1
                and 3 * shared >= min(len(self.names), len(other.names))
            )
        own, others = ((each.kind, each.unit, each.holds_addresses) for each in (self, other))
        return own == others


class Table:
    """An implant, as far as a message can speak of it. `topic` holds the stems of its own words."""

    def __init__(self, implant: Implant) -> None:
        self.implant, self.locale = implant, implant.declarations.locale
        self.latest_search: tuple[object, list[Any]] | None = None
        self._covered: dict[str, int] = {}  # the last query that a rule was found for
        self.slots = [Slot(implant, field) for field in implant.schema.inputs]
        self.rivals = {slot: self._rivals_of(slot) for slot in self.slots}
        for slot, rivals in self.rivals.items():
            has_ends = slot.kind in (Kind.NAME, Kind.DATE, Kind.TIME, Kind.DIGITS)
            if slot.direction is None and len(rivals) == 1 and has_ends:
                slot.direction = self._implied_direction(slot, rivals[0])
            their_header = frozenset[str]().union(*(each.header for each in rivals))
            their_words = their_header.union(*(each.cues for each in rivals))
            slot.own_words = (slot.header - their_header) | (slot.cues - their_words)
        if any(slot.holds_addresses for slot in self.slots):
            for slot in (slot for slot in self.slots if slot.kind == Kind.NUMBER):
                slot.direction = slot.direction or abbreviated_direction(slot.name)
                slot.is_at_an_end = slot.direction is not None
        self.currency_slots = [slot for slot in self.slots if slot.holds_currencies]
        self.asked_for = frozenset(stems(" ".join(f.name for f in implant.schema.outputs)))
        self.topic = self.asked_for.union(
            stems(f"{implant.name} {implant.description}"), *(slot.header for slot in self.slots)
        )

    def covers(self, slot: Slot, value: Value) -> bool:
        """Whether some rule has the value, or an end of the period."""
        ends = {*value.codes[:1], *value.codes[-1:]}
        return any(self._has_a_rule(slot.field, code) for code in ends)

    def _has_a_rule(self, field: Field, code: int) -> bool:
        """Most values are covered beside the same other inputs, and a whole query is one read."""
        if self._covered and some_query(self.implant, self._covered | {field.name: code}):
            return True
        found = some_query(self.implant, {field.name: code})
        self._covered = found or self._covered
        return found is not None

    def _rivals_of(self, slot: Slot) -> list[Slot]:
        return [each for each in self.slots if each is not slot and slot.shares_values_with(each)]

    def _implied_direction(self, slot: Slot, rival: Slot) -> Direction:
        """Of two like columns, "from A to B" gives A to the first, unless one says otherwise."""
        is_first = self.slots.index(slot) < self.slots.index(rival)
        is_origin = rival.direction == Direction.TO if rival.direction else is_first
        return Direction.FROM if is_origin else Direction.TO


def _kind(field: Field, is_yes_or_no: bool) -> Kind:
    if is_yes_or_no:
        return Kind.YES_OR_NO
    if field.vocabulary:
        return Kind.FLAGS if field.is_flags else Kind.NAME
    kinds = {"dates": Kind.DATE, "times": Kind.TIME, "prefixes": Kind.DIGITS}
    return kinds.get(field.kind, Kind.NUMBER)


def _yes_and_no(field: Field) -> tuple[str, str] | None:
    if (
        field.bits == 1
        and not field.vocabulary
        and asks_yes_or_no(field)
        and written(field, "0").codes
    ):
        return "1", "0"
    if field.vocabulary and not field.is_flags and len(field.vocabulary.codes) <= 3:
        # A `*` row adds a name for all others.
        names = {name.lower(): name for name in field.vocabulary.codes if name != "other"}
        for yes, no in _YES_AND_NO:
            if names and names.keys() <= {yes, no}:
                return names.get(yes, yes), names.get(no, no)
    return None
