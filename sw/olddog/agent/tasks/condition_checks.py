"""Whether a condition holds now, on the device, and whether it ever can, by the diagrams."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from olddog.prompting.styles import NamedArrow
from olddog.runtime.explainer import Explainer
from olddog.runtime.socket import Socket
from olddog_implants.errors import Fault, OlddogError, QueryError
from olddog_implants.schema.notation import WORD_BITS, WORD_MAX
from olddog_implants.schema.terms import parse_terms, spell_state
from olddog_sim.reference.trigger import Kind, fault_in, without_mark

from .conditions import Clause, Condition

_PROOF_NODES = 4_000_000


def holds(condition: Condition, socket: Socket) -> bool:
    """A clause is false if its live word is not set, or if no rule answers it."""
    addresses = {clause.address for clauses in condition for clause in clauses}
    with socket.conversation(microcode=True) as device:
        # Each is read once, so that no two clauses see different values of it.
        live = {address: device.read(address) for address in addresses & socket.live.keys()}
        # One that was removed meanwhile has been read from the implant beneath it.
        live = {address: live[address] for address in live.keys() & socket.live.keys()}
        for clauses in condition:
            words = [_word(clause, live.get(clause.address), device) for clause in clauses]
            if None not in words and int(_force(device, "\n".join(_program(clauses, words)))):
                return True
    return False


def _program(clauses: Sequence[Clause], words: Sequence[int | None]) -> Iterator[str]:
    yield "set 0 r1"
    for clause, word in zip(clauses, words, strict=True):
        yield f"logical_and {word} {clause.mask} r0"
        yield f"subtract r0 {clause.low} r0"
        yield f"compare r0 {clause.span} r0"
        yield "if_greater r0 jump end"
    yield from ("set 1 r1", "end:", "get_decimal r1 ")


def _word(clause: Clause, live: int | None, device: Socket) -> int | None:
    """Asked by name, since a live word shadows the implant's word at its own address."""
    implant = clause.answerer
    if live is None or implant is None:
        return live
    inputs = implant.schema.inputs
    terms = spell_state(inputs, live)
    with suppress(QueryError):
        # A code with no name is spelled as a number, which could be another code's name.
        if parse_terms(inputs, terms) == live % (1 << implant.schema.input_bits):
            explainer = Explainer(device)
            style = NamedArrow(implant, ascii=device.ascii, says_implant=True)
            # In a comment, no name can pass for microcode.
            explainer.follow(text := f"; {style.query(terms)} →")
            trigger = explainer.explain(device.feed(text.encode()).forced.decode())
            if trigger.kind == Kind.UNEXPLAINED or trigger.fault not in (None, Fault.UNKNOWN):
                raise OlddogError(f"the device answered {trigger.forced.strip() or 'nothing'}")
            device.end_reply()
            return trigger.outputs
    return None


def _force(device: Socket, text: str) -> str:
    forced = without_mark(device.feed(text.encode()).forced.decode())
    device.end_reply()
    if not forced or fault_in(forced):
        raise OlddogError(f"the device answered {forced or 'nothing'}")
    return forced


def is_impossible(condition: Condition) -> bool:
    """True only with a proof, over every value of every live word. One too large is no proof."""
    from oxidd.util import DDMemoryError

    try:
        return not any(
            # Live words are independent of each other, so each is searched alone.
            all(
                _can_hold([clause for clause in clauses if clause.address == address])
                for address in {clause.address for clause in clauses}
            )
            for clauses in condition
        )
    except DDMemoryError:
        return False


def _can_hold(clauses: list[Clause]) -> bool:
    from olddog_implants.bdd.codes import Code
    from olddog_implants.bdd.from_diagram import diagram_to_bdds
    from olddog_implants.bdd.space import Space

    answerers = list(dict.fromkeys(clause.answerer for clause in clauses if clause.answerer))
    order = answerers[0].diagram.order if answerers else ()
    space = Space([*(bit for bit in range(WORD_BITS) if bit not in order), *order], _PROOF_NODES)
    answers = {each: diagram_to_bdds(each.diagram, space, space.bits) for each in answerers}
    region = space.true
    for clause in clauses:
        *bits, covered = answers[clause.answerer] if clause.answerer else [*space.bits, space.true]
        masked = [bit if clause.mask >> k & 1 else space.false for k, bit in enumerate(bits)]
        code, stop = Code(space, masked), clause.low + clause.span + 1
        inside = ~code.below(clause.low) & code.below(stop)
        if stop > WORD_MAX:
            inside |= code.below(stop & WORD_MAX)
        region &= covered & inside
    return region.satisfiable()
