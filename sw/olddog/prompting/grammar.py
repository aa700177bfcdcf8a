"""The shape of a query, as a grammar in llguidance's Lark dialect.

A grammar that knew only the listed names would bend France into Finland, and one that knew only
valid numbers would cut 1,500 down to 1. So values stay open, and the socket gives the fault.

Every regular expression here is one class of characters, which GBNF spells alike.
"""

import json
import re
from collections.abc import Iterator, Mapping

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import escape, name_key
from olddog_implants.schema.scale import AT_LEAST, AT_MOST
from olddog_implants.schema.terms import NOT_GIVEN

from ..evidence.slots import Table
from .exact_names import exact_names
from .styles import DottedArrow, NamedArrow, Style, field_label

_NUMBER = r"/[+\x2d]/? /[0-9]/ /[0-9A-Za-z]/{0,20} (/[.,:\x2f\x2d]/ /[0-9A-Za-z]/{1,20}){0,4}"
# Room for 128 bits in decimal with commas, and for an IPv6 address.
_WIDE_NUMBER = r"/[+\x2d]/? /[0-9A-Fa-f:]/ /[0-9A-Za-z.,:%\x2f\x2d]/{0,80}"
_NAME_LENGTH = 100  # a model that rambles must still close its bracket
_RECENT_NAMES = 8


def only(text: str) -> str:
    return f"start: {literal(text)}"


def reply_grammar(
    style: Style,
    table: Table,
    said: str,
    *,
    state: bool,
    others: Mapping[Table, NamedArrow] | None = None,
) -> str | None:
    """Prose, and then perhaps one query. It starts afresh after each forced answer.

    Microcode has none, since nothing marks where its prose ends.
    """
    if isinstance(style, NamedArrow):
        rules = _named({table: style, **(others or {})}, said, state=state)
    elif isinstance(style, DottedArrow):
        rules = _dotted(style)
    else:
        return None
    asks_state = f" | {literal(style.spelled('⟦state⟧ →'))}" if state else ""
    # The arrow's token may run on. The driver drops the rest.
    return "\n".join(["start: REPLY", rf"REPLY: PROSE ((QUERY{asks_state}) /[^\x00]/*)?", *rules])


def _named(styles: Mapping[Table, NamedArrow], said: str, *, state: bool) -> Iterator[str]:
    style = next(iter(styles.values()))
    numbers = {slot: n for n, slot in enumerate(s for table in styles for s in table.slots)}
    queries = (
        literal(own.spelled("⟦") + own.escaped(own.lead))
        + ' "; "'.join(
            f" {literal(own.escaped(field_label(slot.field)))} VALUE_{numbers[slot]}"
            for slot in table.slots
        )
        + f" {literal(own.spelled('⟧ →'))}"
        for table, own in styles.items()
    )
    yield r'PROSE: ("["? /[^⟦\x5b]/)*' if style.ascii else "PROSE: /[^⟦]/*"
    yield f"QUERY: {' | '.join(queries)}"
    for table in styles:
        yield from _values(style, table, numbers[table.slots[0]], said, state=state)


def _values(style: Style, table: Table, first: int, said: str, *, state: bool) -> Iterator[str]:
    recent_first = list(dict.fromkeys(reversed(exact_names(table, said))))
    for index, field in enumerate(table.implant.schema.inputs, first):
        vocabulary, name = field.vocabulary, f"NAME_{index}"
        if vocabulary is None:
            yield f"VALUE_{index}: {_number(field, state=state)} | {literal(NOT_GIVEN)}"
            continue
        more = f' (", " {name}){{0,{len(vocabulary.codes) + 1}}}' if vocabulary.flags else ""
        yield f"VALUE_{index}: {name}{more}"
        length = max(_NAME_LENGTH, *map(len, vocabulary.codes), 0)
        truncations = " | ".join(
            literal(style.escaped(escape(prefix, flag=vocabulary.flags))) + "i"
            for prefix in sorted(set(_truncations(vocabulary, recent_first, said)))
        )
        rule = f"{name}: ({_any_name(style, length, flag=vocabulary.flags)})"
        yield f"{rule} & ~({truncations})" if truncations else rule


def _number(field: Field, *, state: bool) -> str:
    """The state gives an open end as a bound, and a model may copy that."""
    is_open = field.scale and (field.scale.open_above or field.scale.open_below)
    bound = f"({literal(AT_LEAST)} | {literal(AT_MOST)})? " if state and is_open else ""
    return bound + (_WIDE_NUMBER if field.is_wide else _NUMBER)


def _dotted(style: Style) -> Iterator[str]:
    names, word, code_of, arrow = map(literal, map(style.spelled, ("⟦", "⟨", "⟧ ∈", "⟩ →")))
    ascii_prose = r'PROSE: (/[^⟦⟨<\x5b]/ | "[" /[^⟦⟨<\x5b]/ | "<" /[^⟦⟨<\x5b0-9]/)*'
    yield ascii_prose if style.ascii else "PROSE: /[^⟦⟨]/*"
    yield f'QUERY: {names} NAME {code_of} | {word} OCTET ("." OCTET){{3}} {arrow}'
    yield f"NAME: {_any_name(style, _NAME_LENGTH, flag=False)}"
    yield "OCTET: /[0-9]/{1,3}"


def _any_name(style: Style, length: int, *, flag: bool) -> str:
    reserved = r"\\;⟦⟧⟨⟩\r\n" + ("," if flag else "") + (r"\x5b\x5d" if style.ascii else "")
    escaped = r'"\\" /[^\r\n]/'
    return f"(/[^{reserved}]/ | {escaped}){{0,{length}}} (/[^ {reserved}]/ | {escaped})"


def _truncations(vocabulary: Vocabulary, mentioned: list[str], said: str) -> Iterator[str]:
    """Names from the conversation, broken off: `Missile` where it only ever says `Missiles`."""
    text, whole = said.lower(), [name.lower() for name in mentioned]
    keys = {name_key(name) for name in whole}
    for name in [name for name in mentioned if vocabulary.code(name) is not None][:_RECENT_NAMES]:
        for length in range(1, min(len(name), _NAME_LENGTH)):
            prefix = name[:length].lower()
            longer = tuple(other for other in whole if len(other) > length)
            uses = re.finditer(rf"{re.escape(prefix)}(?!\w)", text)
            alone = any(
                not text[use.start() - 1 : use.start()].isalnum()
                and not text.startswith(longer, use.start())
                for use in uses
            )
            if not alone and name_key(prefix) not in keys:
                yield name[:length]


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
