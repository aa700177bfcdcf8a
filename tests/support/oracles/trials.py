"""Constrained-random texts, each kind with the outcomes that a bench must see it have.

The instructions come from their table, so a new one gets its coverage bins with no change here.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from olddog_hw.language.microcode import ANSWERING, STORED, Operand
from olddog_hw.language.syntax import MAX_LABEL_BYTES, MAX_TEXT_BYTES
from olddog_implants.errors import Fault
from olddog_implants.schema.notation import dotted, escape
from tests.support import texts
from tests.support.sockets import wide

ANSWERED, TAKEN, NOT_TAKEN = "answered", "taken", "not taken"
# What the program round a jump answers.
_MARKS = {"1111": TAKEN, "2222": NOT_TAKEN}


@dataclass(frozen=True)
class Trial:
    """`text` takes the implants to draw names from, the selected one first."""

    name: str
    text: Callable[[list], str]
    outcomes: tuple[str, ...]


def outcome(forced):
    """Of a trial, from the last text that the device forced."""
    said = forced.decode(errors="replace")
    found = [meaning for mark, meaning in _MARKS.items() if said.endswith(f"{mark}\n")]
    return next((fault for fault in Fault if fault in said), found[0] if found else ANSWERED)


def _line(form, implants):
    operands = (texts.operand(random, kind, implants) for kind in form.operands)
    return " ".join([form.mnemonic, *operands])


def _with_values(line):
    """Its registers hold awkward words."""
    named = [word for word in line.split() if word in ("r0", "r1", "r2", "r255", "MAR", "MDR")]
    return "".join(f"\nset {texts.word(random)} {name}" for name in named) + f"\n{line}\n"


def _stored(form, implants):
    line = _line(form, implants)
    last = line.split()[-1]
    if form.operands[-1] == Operand.LABEL:
        return f"\nset 1111 r9{_with_values(line)}set 2222 r9\n{last}:\nget_decimal r9\n"
    return f"{_with_values(line)}get {last}\n"


def _stored_outcomes(form):
    if form.operands[-1] == Operand.LABEL:
        return (TAKEN,) if form.mnemonic == "jump" else (TAKEN, NOT_TAKEN)
    faults = {"load": [Fault.ADDRESS], "divide": [Fault.DIVIDE], "remainder": [Fault.DIVIDE]}
    return (ANSWERED, *faults.get(form.mnemonic, []))


def _answering(form, implants):
    return _with_values(_line(form, implants))


def _spoiled(_):
    too_long = "x" * (MAX_LABEL_BYTES + 1)
    bodies = ["a:\njump a", "jump b", "a:\na:", f"{too_long}:", "add 1 r0"]
    return f"\n{random.choice(bodies)}\nget r0\n"


def _word(_):
    return random.choice([f"⟨{dotted(texts.word(random))}⟩"] * 3 + ["⟨1.2.3.400⟩"])


def _terms(implants):
    fields = implants[0].schema.inputs
    terms = [f"{escape(field.name)}: {texts.value(random, field)}" for field in fields]
    wrong = [
        "no such: 1",
        f"{terms[0]}x",
        f"{escape(fields[0].name)}: ?",
        "x" * (MAX_TEXT_BYTES + 1),
    ]
    if random.random() < 0.3:
        [terms[0]] = random.choices(wrong, [4, 4, 3, 1])
    return f"⟦{'; '.join(terms)}⟧"


def _wide_terms(_):
    return f"⟦wide; {'; '.join(texts.terms(random, wide()))}⟧"


def _name(implants):
    return f"⟦{texts.value(random, implants[0].schema.inputs[0])}⟧"


def _relation(name, left, operators, *faults):
    return Trial(name, lambda implants: left(implants) + operators, (ANSWERED, *faults))


def _form_name(form):
    return " ".join([form.mnemonic, *(kind.name.lower() for kind in form.operands)])


_TERM_FAULTS = Fault.SYNTAX, Fault.SIZE, Fault.NAME, Fault.FIELD, Fault.RANGE, Fault.UNKNOWN

INSTRUCTIONS = [
    *(Trial(_form_name(form), partial(_stored, form), _stored_outcomes(form)) for form in STORED),
    *(Trial(_form_name(form), partial(_answering, form), (ANSWERED,)) for form in ANSWERING),
    Trial("spoiled program", _spoiled, (Fault.SYNTAX, Fault.SIZE, Fault.LABEL, Fault.LIMIT)),
]
RELATIONS = [
    _relation("⟨word⟩ →", _word, " →", Fault.SYNTAX, Fault.ADDRESS, Fault.WIDTH),
    _relation("⟨word⟩ ∋", _word, " ∋", Fault.SYNTAX, Fault.NAME),
    _relation("⟦name⟧ ∈", _name, " ∈", Fault.NAME),
    _relation("⟦terms⟧ →", _terms, " →", *_TERM_FAULTS, Fault.MISSING),
    _relation("⟦wide; terms⟧ →", _wide_terms, " →"),
    _relation("⟦state⟧ →", lambda _: "⟦state⟧", " →", Fault.ADDRESS),
    _relation("⟦state⟧ → →", lambda _: "⟦state⟧", " → →"),
    _relation("⟦name⟧ ∈ → ∋", _name, " ∈ → ∋"),
]
# These have no aim, and so reach what the others were not written for.
UNAIMED = [
    Trial("any program", partial(texts.program, random), (ANSWERED,)),
    Trial("any relation", lambda implants: texts.relation(random, *implants), (ANSWERED,)),
]
TRIALS = [*INSTRUCTIONS, *RELATIONS, *UNAIMED]
