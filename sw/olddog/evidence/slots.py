"""What an implant's schema, description and declarations say about how people give its inputs."""

import datetime
import re
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property

from olddog_implants.implant import Implant
from olddog_implants.partial_queries import some_query
from olddog_implants.schema.fields import Field

from .recognisers.countries import countries_of, find_countries
from .recognisers.names import NameIndex
from .recognisers.quantities.amounts import Amount, find_amounts
from .recognisers.quantities.units import Unit, parse_unit, period_of, unit_of
from .recognisers.words import (
    FUNCTION_WORDS,
    header_words,
    is_english,
    is_everyday,
    split_words,
    stem,
)
from .values import Value, written

_YES_AND_NO = (("yes", "no"), ("true", "false"), ("y", "n"), ("1", "0"))
_ORIGIN = re.compile(
    r"\b(?:(?P<place>from|origin|departure|depart|start|pickup)|source|src|sender|current|old|home|sell)\b"
)
_DESTINATION = re.compile(
    r"\b(?:(?P<place>to|destination|dest|dst|arrival|end|dropoff)|target|recipient|new|away|buy)\b"
)
_PHRASE_ENDS = re.compile(r"[,.;:()]| (?:and|by|given|whether) ")
_MOST_NUMBERED = 2000  # names


class Kind(Enum):
    NAME = auto()
    YES_OR_NO = auto()
    FLAGS = auto()
    NUMBER = auto()
    DATE = auto()


class Direction(Enum):
    FROM = auto()
    TO = auto()


class Slot:
    """An input. `header` holds the stems of its name, and `cues` those of its description."""

    def __init__(self, implant: Implant, field: Field) -> None:
        declared = implant.declarations
        self.field, self.name = field, field.name
        self._aliases = declared.aliases.get(field.name, {})
        self.names = list(field.vocabulary.codes) if field.vocabulary else []
        self.yes_and_no = _yes_and_no(field)
        self.kind = _kind(field, self.yes_and_no is not None)
        self.unit = unit_of_field(implant, field) if self.kind == Kind.NUMBER else None
        self.period = period_of(field.name)
        self.label = label_of(field, self.unit)
        default = declared.defaults.get(field.name)
        self.default: Value | None = None if default is None else written(field, default)
        self.header = frozenset(stems(self.label))
        phrases = _phrases_about(self, implant)
        self.cues = frozenset(stems(phrases)) - self.header
        self.own_words = self.header | self.cues  # its table takes out those that a rival has too
        named = " ".join(header_words(self.label))
        # In a sentence, "to" is seldom a direction.
        described = " ".join(word.key for word in split_words(phrases) if word.is_content)
        self.direction: Direction | None
        self.direction, self.is_a_place = (
            _direction(named) or _direction(described) or (None, False)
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
        return Decimal(least).scaleb(-places), Decimal(least + self.field.top).scaleb(-places)

    @cached_property
    def years(self) -> range:
        first, last = (datetime.date.fromordinal(int(bound)).year for bound in self.bounds)
        return range(first, last + 1)

    @property
    def is_a_bit(self) -> bool:
        return self.kind == Kind.NUMBER and self.field.top == 1 and self.bounds == (0, 1)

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
        return self.kind == other.kind and self.unit == other.unit


class Table:
    """An implant, as far as a message can speak of it. `topic` holds the stems of its own words."""

    def __init__(self, implant: Implant) -> None:
        self.implant, self.locale = implant, implant.declarations.locale
        self.slots = [Slot(implant, field) for field in implant.schema.inputs]
        self.rivals = {
            slot: [
                other
                for other in self.slots
                if other is not slot and slot.shares_values_with(other)
            ]
            for slot in self.slots
        }
        for slot, rivals in self.rivals.items():
            if slot.direction is None and len(rivals) == 1 and slot.kind in (Kind.NAME, Kind.DATE):
                # Of two like columns, "from A to B" gives A to the first, unless one says otherwise.
                is_first = self.slots.index(slot) < self.slots.index(rivals[0])
                is_origin = rivals[0].direction == Direction.TO if rivals[0].direction else is_first
                slot.direction = Direction.FROM if is_origin else Direction.TO
        for slot, rivals in self.rivals.items():
            slot.own_words = (slot.header | slot.cues).difference(
                *(each.header | each.cues for each in rivals)
            ) | slot.header.difference(*(each.header for each in rivals))
        self.currency_slots = [slot for slot in self.slots if slot.holds_currencies]
        self.asked_for = frozenset(stems(" ".join(f.name for f in implant.schema.outputs)))
        self.topic = self.asked_for.union(
            stems(f"{implant.name} {implant.description}"), *(slot.header for slot in self.slots)
        )

    def covers(self, slot: Slot, value: Value) -> bool:
        """Whether some rule has the value, or an end of the period."""
        ends = {*value.codes[:1], *value.codes[-1:]}
        return any(some_query(self.implant, {slot.name: code}) is not None for code in ends)


def unit_of_field(implant: Implant, field: Field) -> Unit | None:
    declared = implant.declarations.units.get(field.name)
    return parse_unit(declared) if declared else unit_of(field.name, implant.description)


def label_of(field: Field, unit: Unit | None) -> str:
    """The field's name in words, without its unit: `weight` for `weight_kg`."""
    words = " ".join(map(_parted, field.name.replace("_", " ").split())).split()
    is_marked = len(words) > 1 and (
        len(words[-1]) < 4 or not words[-1].isalpha() or words[-2] == "in"
    )
    if (
        unit
        and (is_marked or words[1:] == ["percent"])
        and parse_unit(words[-1].strip("()[]")) == unit
    ):
        words = words[: -2 if words[-2] == "in" and len(words) > 2 else -1]
    return " ".join(words) or field.name


def stems(text: str) -> Iterator[str]:
    keys = (key.removesuffix("'s") for key in header_words(text))
    return (stem(key) for key in keys if key not in FUNCTION_WORDS and key.isalpha())


def _kind(field: Field, is_yes_or_no: bool) -> Kind:
    if field.vocabulary:
        return Kind.FLAGS if field.is_flags else Kind.YES_OR_NO if is_yes_or_no else Kind.NAME
    return Kind.DATE if field.scale and field.scale.date else Kind.NUMBER


def _yes_and_no(field: Field) -> tuple[str, str] | None:
    if field.vocabulary and not field.is_flags and len(field.vocabulary.codes) <= 3:
        # A `*` row adds a name for all others.
        names = {name.lower(): name for name in field.vocabulary.codes if name != "other"}
        for yes, no in _YES_AND_NO:
            if names and names.keys() <= {yes, no}:
                return names.get(yes, yes), names.get(no, no)
    return None


def _phrases_about(slot: Slot, implant: Implant) -> str:
    """The parts of the description that name this input, and no other field."""
    fields = (*implant.schema.inputs, *implant.schema.outputs)
    others = {each for f in fields if f is not slot.field for each in stems(f.name)} - slot.header
    about = []
    for phrase in _PHRASE_ENDS.split(implant.description):
        own = set(stems(phrase))
        is_its_way = (
            way := _direction(" ".join(w.key for w in split_words(phrase) if w.is_content))
        ) and way == _direction(slot.label)
        is_named = own & slot.header if slot.header else is_its_way
        if is_named and not own & others:
            about.append(phrase)
    return " ".join(about)


def _direction(words: str) -> tuple[Direction, bool] | None:
    """With whether the word for it is one for a place."""
    for direction, pattern in (Direction.FROM, _ORIGIN), (Direction.TO, _DESTINATION):
        if match := pattern.search(words):
            return direction, bool(match["place"])
    return None


def _parted(word: str) -> str:
    """A table keeps `sellCurrency` as `sellcurrency`."""
    if len(word) < 8 or not word.isalpha() or is_english(word):
        return word
    parts = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    return next(
        (
            " ".join(two)
            for two in parts
            if all(map(is_english, two)) and any(map(is_everyday, two))
        ),
        word,
    )
