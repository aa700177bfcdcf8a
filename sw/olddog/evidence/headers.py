"""What a column's name, and the table's description, say about the column."""

import re
from enum import Enum, auto
from ipaddress import IPv6Address

from olddog_implants.implant import Implant
from olddog_implants.schema.fields import Field
from olddog_implants.schema.notation import IPV6_BITS, WORD_BITS, dotted
from olddog_implants.support.unit_names import Unit

from .recognisers.quantities.units import parse_unit, unit_of
from .recognisers.words import header_words, is_english, is_everyday, split_words, stems

_ORIGIN = re.compile(
    r"\b(?:(?P<place>from|origin|departure|depart|start|pickup)"
    r"|source|src|sender|current|old|home|sell|previous|prior|last|former)\b"
)
_DESTINATION = re.compile(
    r"\b(?:(?P<place>to|destination|dest|dst|arrival|end|dropoff)"
    r"|target|recipient|new|away|buy|next)\b"
)
_ADDRESS = re.compile(
    r"ip(?:v[46])?|[sd]?addr|(?:src|dst|dest)(?:ip|addr)?|address|source|destination|from|to"
    r"|host|net|network|subnet|cidr|client|server|peer|gateway"
)
_PHRASE_ENDS = re.compile(r"[,.;:()]| (?:and|by|given|whether) ")
_SHORTEST_COMPOUND = 8  # letters
_OPENINGS = ("is", "has", "num", "n")
_SHORTENED = {
    "qty": "quantity",
    "wt": "weight",
    "ht": "height",
    "dist": "distance",
    "temp": "temperature",
    "amt": "amount",
}


class Direction(Enum):
    FROM = auto()
    TO = auto()


def unit_of_field(implant: Implant, field: Field) -> Unit | None:
    declared = implant.declarations.units.get(field.name)
    return parse_unit(declared) if declared else unit_of(field.name, implant.description)


def asks_yes_or_no(field: Field) -> bool:
    """A column of 0 and 1 may be a count, unless its name puts a question."""
    return field.name.endswith("?") or bool(re.match(r"(?:is|has)[ _]", field.name, re.I))


def fits_addresses(field: Field) -> bool:
    """Whether it is a plain number, exactly as wide as an IP address."""
    return field.bits in (WORD_BITS, IPV6_BITS) and not (field.scale or field.vocabulary)


def holds_addresses(field: Field) -> bool:
    """`client_ip` does, and `client_id` does not."""
    words = header_words(field.name)
    is_named = "ip" in words or any(map(_ADDRESS.fullmatch, words[-1:]))
    is_named |= field.bits == IPV6_BITS and "prefix" in words
    return is_named and fits_addresses(field)


def spell_address(field: Field, code: int) -> str:
    return dotted(code) if field.bits == WORD_BITS else str(IPv6Address(code))


def label_of(field: Field, unit: Unit | None) -> str:
    """The field's name in words, without its unit: `weight` for `weight_kg`."""
    words = " ".join(map(_parted, field.name.replace("_", " ").rstrip("?").split())).split()
    words = words[1:] if words[1:] and words[0].lower() in _OPENINGS else words
    words = [_SHORTENED.get(word, word) for word in words]
    if unit and _may_end_in_a_unit(words) and parse_unit(words[-1].strip("()[]")) == unit:
        words = words[: -2 if words[-2] == "in" and len(words) > 2 else -1]
    return " ".join(words) or field.name


def phrases_about(implant: Implant, field: Field, label: str) -> str:
    """The parts of the description that name this input, and no other field."""
    header, way = set(stems(label)), direction_in(label)
    fields = (*implant.schema.inputs, *implant.schema.outputs)
    others = {each for f in fields if f is not field for each in stems(f.name)} - header
    about = []
    for phrase in _PHRASE_ENDS.split(implant.description):
        own = set(stems(phrase))
        is_named = own & header if header else way and way == described_direction(phrase)
        if is_named and not own & others:
            about.append(phrase)
    return " ".join(about)


def direction_in(words: str) -> tuple[Direction, bool] | None:
    """With whether the word for it is one for a place."""
    for direction, pattern in (Direction.FROM, _ORIGIN), (Direction.TO, _DESTINATION):
        if match := pattern.search(words):
            return direction, bool(match["place"])
    return None


def abbreviated_direction(name: str) -> Direction | None:
    """Of `saddr`, `dport` and `srcip`, in a table of connections."""
    match = re.fullmatch(r"(?:(s|src)|d|dst|dest)(?:port|addr|ip)|(client|server).*", name.lower())
    if match is None:
        return None
    return Direction.FROM if match[1] or match[2] == "client" else Direction.TO


def described_direction(phrase: str) -> tuple[Direction, bool] | None:
    """In a sentence, "to" is seldom a direction."""
    return direction_in(" ".join(word.key for word in split_words(phrase) if word.is_content))


def _may_end_in_a_unit(words: list[str]) -> bool:
    if len(words) < 2:
        return False
    is_a_symbol = len(words[-1]) < 4 or not is_english(words[-1].lower())
    return is_a_symbol or words[-2] == "in" or words[1:] == ["percent"]


def _parted(word: str) -> str:
    """A table keeps `sellCurrency` as `sellcurrency`."""
    if len(word) < _SHORTEST_COMPOUND or not word.isalpha() or is_english(word):
        return word
    for at in range(3, len(word) - 2):
        parts = word[:at], word[at:]
        if all(map(is_english, parts)) and any(map(is_everyday, parts)):
            return " ".join(parts)
    return word
