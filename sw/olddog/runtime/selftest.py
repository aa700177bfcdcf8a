"""Checking a device against the Python model, on whatever implants it has."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from olddog_hw.language.microcode import KEYWORDS, STORED, Operand
from olddog_implants.implant import Implant
from olddog_implants.schema.notation import WORD_MAX, dotted, escape
from olddog_implants.schema.terms import spell_state

from .playback import play
from .socket import Socket


@dataclass(frozen=True)
class Difference:
    expected: str
    found: str


def _word(rng: random.Random) -> int:
    return rng.getrandbits(rng.choice([1, 5, 16, 32]))


def _address(rng: random.Random, implant: Implant) -> int:
    """One that is likely to be covered: each field has a name if it can."""
    address = 0
    for field in implant.schema.inputs:
        codes = list(field.vocabulary.codes.values()) if field.vocabulary else []
        if field.is_flags:
            code = sum(flag for flag in codes if rng.random() < 0.5)
        else:
            code = rng.choice(codes) if codes else rng.randint(0, field.last_code)
        address |= code << field.shift
    return address


def _dotted_arrow(rng: random.Random, socket: Socket) -> str:
    address = rng.choice([_word(rng), _address(rng, socket.implants[0]) & WORD_MAX])
    return f"Some prose, ⟨{dotted(address)}⟩ → ∋"


def _named_arrow(rng: random.Random, socket: Socket) -> str:
    implant = rng.choice(socket.implants)
    name = "" if implant is socket.implants[0] else escape(implant.name).replace(":", "\\:") + "; "
    return f"⟦{name}{spell_state(implant.schema.inputs, _address(rng, implant))}⟧ →"


def _program(rng: random.Random, socket: Socket) -> str:
    def operand(kind: Operand) -> str:
        register = rng.choice(["r0", "r1", "r255", "MAR", "MDR", "flag"])
        if kind == Operand.VALUE:
            return rng.choice([register, str(_word(rng)), f"#{dotted(_word(rng))}"])
        return KEYWORDS.get(kind, "end" if kind == Operand.LABEL else register)

    forms = rng.choices(STORED, k=6)
    lines = [" ".join([form.mnemonic, *map(operand, form.operands)]) for form in forms]
    return "\n".join([*lines, "end:", "get r0", "get r1", "get_decimal r255", "get MDR"])


def _search(rng: random.Random, socket: Socket) -> str:
    other, first = (escape(each.name) for each in (rng.choice(socket.implants), socket.implants[0]))
    search = f"enumerate {_address(rng, socket.implants[0]) & WORD_MAX} {_word(rng) & _word(rng)}"
    return f'select "{other}"\n{search}\ndecode {rng.getrandbits(6)}\nselect "{first}"'


RELATION_CHECKS = {"dotted arrows": _dotted_arrow, "named arrows": _named_arrow}
CHECKS = RELATION_CHECKS | {"programs": _program, "searches and names": _search}


def differences(
    device: Socket, model: Socket, check: str, count: int, seed: int
) -> Iterator[Difference]:
    """Play the same random texts to both."""
    rng = random.Random(f"{seed} {check}")
    for _ in range(count):
        text = CHECKS[check](rng, model) + "\n"
        expected, found = (
            b"".join(piece.text for piece in play(socket, text)).decode(errors="replace")
            for socket in (model, device)
        )
        if found != expected:
            yield Difference(expected, found)
