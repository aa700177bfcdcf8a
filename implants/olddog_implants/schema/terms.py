"""The text between ⟦ and ⟧: `field: value; field: value`, to a word and back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Network, IPv6Address, IPv6Network

from ..errors import Fault, QueryError
from .declarations import NO_DECLARATIONS, Declarations
from .fields import Field, Schema, Vocabulary
from .letter_case import Spellings
from .notation import (
    BLANKS,
    IPV6_BITS,
    WORD_MAX,
    escape,
    name_key,
    parse_decimal,
    parse_dotted,
    parse_ipv6,
    split_unescaped,
    unescape,
)
from .python_values import as_text

# What a query writes for a value that it does not know.
NOT_GIVEN = "?"


def split_implant(text: str) -> tuple[str | None, str | None]:
    """The implant's name, if the first term has no colon; and the other terms, if there are any."""
    first, *others = split_unescaped(text, ";")
    if len(split_unescaped(first, ":")) > 1:
        return None, text
    return unescape(first), ";".join(others) if others else None


def parse_terms(
    fields: Sequence[Field],
    text: str | None,
    declared: Declarations = NO_DECLARATIONS,
    *,
    on_device: bool = False,
) -> int:
    """The word that a query spells. Raises the first fault in reading order.

    The host matches names in any letter case and normal form, and a device in the usual ones.
    """
    terms = () if text is None else _split_terms(text)
    return pack_terms(fields, terms, declared, on_device=on_device)


def _split_terms(text: str) -> Iterator[tuple[str, str]]:
    for term in split_unescaped(text, ";"):
        name = split_unescaped(term, ":")[0]
        if name == term:
            raise QueryError(Fault.FIELD, f"{term.strip()!r} is not of the form 'field: value'")
        yield unescape(name), term[len(name) + 1 :]


def written_values(fields: Sequence[Field], text: str) -> Iterator[tuple[Field, str]]:
    """Each number and each name in a query, valid or not, that stands under a known field."""
    known = {name_key(field.name): field for field in fields}
    for term in split_unescaped(text, ";"):
        with suppress(QueryError):
            ((name, values),) = _split_terms(term)
            if field := known.get(name_key(name)):
                for value in split_unescaped(values, ",") if field.is_flags else [values]:
                    yield field, unescape(value).strip()


def pack_terms(
    fields: Sequence[Field],
    terms: Iterable[tuple[str, str]],
    declared: Declarations = NO_DECLARATIONS,
    *,
    on_device: bool = False,
) -> int:
    """Pack pairs of a field's name and its value as a query would write it."""
    codes = term_codes(fields, terms, declared, on_device=on_device)
    word = 0
    for field in fields:
        if field.name in codes:
            word |= codes[field.name] << field.shift
        elif field.name in declared.defaults:
            word |= parse_value(field, declared.defaults[field.name]) << field.shift
        elif not field.is_flags:
            raise QueryError(Fault.FIELD, f"{field.name!r} is missing")
    return word


def term_codes(
    fields: Sequence[Field],
    terms: Iterable[tuple[str, str]],
    declared: Declarations,
    *,
    on_device: bool = False,
) -> dict[str, int]:
    """The code of each field that the terms give."""
    by_key = {name_key(field.name): field for field in fields}
    codes = {}
    for name, value in terms:
        field = by_key.get(name_key(name)) or (None if on_device else find_field(fields, name))
        if field is None or field.name in codes:
            known = ", ".join(field.name for field in fields)
            raise QueryError(
                Fault.FIELD, f"{name.strip()!r} is unknown or given twice; the fields are {known}"
            )
        codes[field.name] = parse_value(field, value, declared, on_device=on_device)
    return codes


def find_field(fields: Sequence[Field], name: str) -> Field | None:
    """In any letter case and normal form."""
    index = _places(tuple(field.name for field in fields)).find(name)
    return None if index is None else fields[index]


@lru_cache(256)
def _places(names: tuple[str, ...]) -> Spellings[int]:
    return Spellings({name: index for index, name in enumerate(names)})


def required_inputs(fields: Iterable[Field], declared: Declarations) -> list[str]:
    return [f.name for f in fields if not (f.is_flags or f.name in declared.defaults)]


def left_out_text(field: Field, declared: Declarations) -> str:
    """What a null or an empty cell stands for, as a query writes it."""
    return declared.defaults.get(field.name, "" if field.is_flags else NOT_GIVEN)


def as_written(value: object) -> str:
    """A Python value as a query writes it."""
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, Iterable) and not isinstance(value, IPv4Network | IPv6Network):
        return ",".join(escape(as_text(flag), flag=True) for flag in value)
    return as_text(value)


def parse_value(
    field: Field, text: str, declared: Declarations = NO_DECLARATIONS, *, on_device: bool = False
) -> int:
    if field.vocabulary:
        if field.name in declared.aliases:
            text = _without_aliases(field, text, declared, on_device)
        return parse_names(field.vocabulary, text, field, on_device=on_device)
    _check_given(field, unescape(text))
    text = text.strip(BLANKS)
    if field.scale:
        return field.scale.code(text, field.bits)
    # An IPv4 address must not pass for the IPv6 address of the same number.
    parse, form = parse_dotted, "or dotted number"
    if field.bits == IPV6_BITS:
        parse, form = parse_ipv6, "number or an IPv6 address"
    number = parse_decimal(text) if text.isdigit() else parse(text)
    if number is None:
        raise QueryError(Fault.SYNTAX, f"{text!r} is not a decimal {form}")
    if number > field.top:
        raise QueryError(Fault.RANGE, f"{field.name} is at most {field.top}, not {text}")
    return number


def _check_given(field: Field, value: str) -> None:
    if name_key(value) == NOT_GIVEN:
        raise QueryError(Fault.MISSING, f"the query does not say what {field.name} is")


def _without_aliases(field: Field, text: str, declared: Declarations, on_device: bool) -> str:
    def name_for(spelling: str) -> str:
        if field.vocabulary and field.vocabulary.code(spelling) is not None:
            return spelling
        return declared.name_for(field.name, spelling, on_device=on_device)

    spellings = split_unescaped(text, ",") if field.is_flags else [text]
    return ",".join(escape(name_for(unescape(each)), flag=field.is_flags) for each in spellings)


def parse_names(
    vocabulary: Vocabulary, text: str, field: Field | None = None, *, on_device: bool = False
) -> int:
    """The code of one name, or the mask of a list of flags. `field` is a query's."""
    if vocabulary.flags and name_key(unescape(text)) in ("", "none"):
        return 0
    word = 0
    for name in map(unescape, split_unescaped(text, ",") if vocabulary.flags else [text]):
        code = vocabulary.spellings.find(name, on_device=on_device)
        if code is None:
            if field:
                _check_given(field, name)
                is_new = name_key(name) and (on_device or not vocabulary.spellings.resembles(name))
                if is_new and field.unlisted is not None:
                    return field.unlisted
            cause = f"{name.strip(BLANKS)!r} is not among the {vocabulary.name}"
            raise QueryError(Fault.NAME, cause)
        word |= code
    return word


def spell_names(vocabulary: Vocabulary, code: int) -> str | None:
    names = vocabulary.names(code)
    if names is None:
        return None
    return ", ".join(escape(name, flag=vocabulary.flags) for name in names) or "none"


def spell_value(field: Field, code: int) -> str:
    if field.scale and not (field.scale.prefix and code > field.last_code):
        return field.scale.spell(code + field.scale.minimum)
    return (field.vocabulary and spell_names(field.vocabulary, code)) or str(code)


def spell_terms(fields: Sequence[Field], word: int) -> str:
    return "; ".join(
        f"{escape(field.name)}: {spell_value(field, field.extract(word))}" for field in fields
    )


def spell_input(field: Field, code: int) -> str:
    """The code at an open end stands for many values, so it is spelled as a bound."""
    return (field.scale.bound(code, field.bits) if field.scale else "") + spell_value(field, code)


def spell_state(inputs: Sequence[Field], word: int) -> str:
    return "; ".join(
        f"{escape(field.name)}: {spell_input(field, field.extract(word))}" for field in inputs
    )


def input_label(field: Field, code: int) -> str:
    """As a query may give it. IPv6 is easier on the eye than up to 39 digits."""
    is_plain = not (field.vocabulary or field.scale)
    if is_plain and field.bits == IPV6_BITS and code > WORD_MAX:
        return str(IPv6Address(code))
    return spell_input(field, code)


def query_label(schema: Schema, address: int) -> str:
    return "; ".join(
        f"{escape(field.name)}: {input_label(field, field.extract(address))}"
        for field in schema.inputs
    )
