"""The socket as a recurrent cell: a token and a state go in, and the next forced token comes out.

The cell parses nothing. It turns a token into the processor's symbols, and what the processor
sends back into tokens.
"""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto

from olddog_hw.firmware.kernel.conversation import IDLE
from olddog_hw.firmware.kernel.state import Host, Input, Relation
from olddog_hw.images.core import Image, firmware
from olddog_hw.isa import CONTROL
from olddog_hw.language.mounts import Mounts
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import ASCII_SPELLING, MAX_LIVE_WORDS, Glyph
from olddog_hw.memory.memory_map import BUFFERS, LIVE
from olddog_hw.protocol.commands import Command
from olddog_implants.errors import OlddogError
from olddog_implants.schema.notation import escape
from olddog_sim.onnx_core.builder import (
    Operand,
    Value,
    as_model,
    branch,
    concat,
    constant,
    declare_input,
    declare_output,
    op,
    split,
    tracing,
    where,
)
from olddog_sim.onnx_core.device import OnnxDevice
from olddog_sim.onnx_core.interpreter import MACHINE_SIZES, NOTABLE, Machine, run

from .token_trie import NO_TOKEN, Trie

# In place of a token: someone else is speaking, so whatever was under way is forgotten.
INTERRUPTION = -1

_PLAIN = bytes(range(0x20, 0x7F)) + b"\n"
# More than a list of addresses, and than a number or a date with the marks around it.
_LONGEST_FIXED_ANSWER = 256
_LONGEST_NUMBER = 64


class Step(NamedTuple):
    state: Value
    accepted: Value  # what stands in the text in place of the token given
    trigger: Value
    forced: Value  # what the next token must be, or NO_TOKEN


class Cell:
    def __init__(
        self, mounts: Mounts, settings: Settings, tokens: Sequence[bytes], tokenizer: str
    ) -> None:
        """`tokens` holds each one's bytes, and `tokenizer` names them in a refusal."""
        _check_writable(mounts, settings, tokens, tokenizer)
        self.tokens = len(tokens)
        self._image = Image.of(mounts)
        self._trie = Trie(tokens)

        # Each token's symbols, after the interruption's. Ids past the last are control tokens.
        end_of_reply = [ord("\n"), Command.FLUSH, Command.FORGET]
        spelled = ([*data, Command.FLUSH] if data else end_of_reply for data in (*tokens, b""))
        symbols = [[Command.FLUSH, Command.FORGET], *spelled]
        self._symbols = np.array([symbol for each in symbols for symbol in each], np.int16)
        self._starts = np.cumsum([0, *map(len, symbols)], dtype=np.int32)
        # Prose holds nothing notable but its FLUSH.
        notable = _notable(settings)[self._symbols].astype(int)
        self._is_prose = np.add.reduceat(notable, self._starts[:-1]) == 1

        device = OnnxDevice()
        device.load(mounts)
        device.configure(settings)
        self._room = _longest_answer(mounts) + max(map(len, tokens))
        parts = self._image.rows, self._image.nodes["toggle"], self._symbols, device.machine
        digest = hashlib.sha256(b"".join(map(bytes, parts))).digest()
        self._mark = int.from_bytes(digest[:7]) | 1
        self._fresh = np.concatenate([[self._mark, NO_TOKEN, 0], [0] * self._room, device.machine])
        self.state_size = len(self._fresh)

    def step(self, state: Value, token: Value, live: Value) -> Step:
        """A state that this cell did not make, such as zeros, starts a new conversation."""
        state = where(state[0].equals(self._mark), state, self._fresh)
        _, due, length, queue, *parts = split(state, [1, 1, 1, self._room, *MACHINE_SIZES])
        machine = Machine(*parts)
        entry = op("Clip", token + 1, np.array(0), np.array(len(self._is_prose) - 1))
        forcing = (due > NO_TOKEN) & (token > INTERRUPTION)
        prose = constant(self._is_prose)[entry] & _is_idle(machine)
        accepted, trigger, waiting, *parts = branch(
            forcing | prose,
            lambda: (where(forcing, due, token), False, queue[:length], *machine),
            lambda: self._listen(_with_live_words(machine, live), token, entry),
        )
        forced, waiting = self._trie.longest_match(waiting)
        zeros = op("Expand", 0, constant(self._room) - waiting.size())
        state = concat(self._mark, forced, waiting.size(), waiting, zeros, *parts)
        return Step(state, accepted, trigger, forced)

    def _listen(self, machine: Machine, token: Value, entry: Value) -> Sequence[Operand]:
        """The accepted token, the trigger flag, the bytes still to force, and the machine."""
        starts = constant(self._starts)
        symbols = constant(self._symbols)[starts[entry].cast() : starts[entry + 1].cast()].cast()
        machine, sent = run(self._image, machine, symbols)
        answer, text = (op("Compress", each, each < CONTROL) for each in (sent, symbols))
        reply = sent[answer.size() : answer.size() + 4] - CONTROL
        dropped = reply @ np.array([[1 << 8 * place] for place in range(4)])
        trigger = answer.size() > 0
        # A token that runs past the trigger is healed, as is a stop whose line end triggered.
        ends_reply = symbols[-1].equals(Command.FORGET)
        accepted, waiting = branch(
            trigger & ((dropped > 0) | ends_reply),
            lambda: self._trie.longest_match(concat(text[: text.size() - dropped], answer)),
            lambda: (token, answer),
        )
        return accepted, trigger, waiting, *machine


def declare_live_words(name: str) -> Value:
    return declare_input(name, TensorProto.UINT32, "live_words", 2).cast().reshape(-1)


def cell_model(cell: Cell) -> onnx.ModelProto:
    """The cell on its own."""
    with tracing(onnx.GraphProto(name="socket")) as graph:
        token = declare_input("token", TensorProto.INT64, 1)
        state = declare_input("state", TensorProto.INT64, cell.state_size)
        step = cell.step(state, token, declare_live_words("live"))
        declare_output("next_state", step.state, TensorProto.INT64, cell.state_size)
        declare_output("trigger", step.trigger, TensorProto.BOOL, 1)
        declare_output("overwrite", step.forced > NO_TOKEN, TensorProto.BOOL, 1)
        declare_output("forced_token", step.forced, TensorProto.INT64, 1)
        declare_output("accepted_token", step.accepted, TensorProto.INT64, 1)
    return as_model(graph)


def _notable(settings: Settings) -> NDArray[np.bool_]:
    """For each symbol, whether an idle processor could do anything with it."""
    notable: NDArray[np.bool_] = NOTABLE | settings.microcode
    if settings.ascii:
        notable[[ord(ASCII_SPELLING[glyph.to_bytes(3).decode()][0]) for glyph in Glyph]] = True
    return notable


def _is_idle(machine: Machine) -> Value:
    pending = machine.registers[firmware().register(Input, "pending")]
    relation = machine.registers[firmware().register(Relation, "state")]
    return pending.equals(0) & relation.equals(IDLE)


def _with_live_words(machine: Machine, live: Value) -> Machine:
    # With too many words the sizes differ, and the runtime refuses.
    slots = constant((LIVE - BUFFERS) // 4 + np.arange(2 * MAX_LIVE_WORDS))[: live.size()]
    end = firmware().register(Host, "live_end")
    return machine._replace(
        registers=machine.registers.put(end, live.size() * 4 + LIVE),
        ram=machine.ram.put(slots, live),
    )


def _names(mounts: Mounts) -> Iterator[str]:
    for mount in mounts:
        schema = mount.implant.schema
        yield mount.implant.name
        yield from (field.name for field in schema.inputs + schema.outputs)
        yield from (name for each in schema.vocabularies for name in each.codes)


def _check_writable(
    mounts: Mounts, settings: Settings, tokens: Sequence[bytes], tokenizer: str
) -> None:
    """Longest match never gets stuck if each byte that may be forced is a token by itself."""
    singles = {data[0] for data in tokens if len(data) == 1}
    notation = _PLAIN if settings.ascii else _PLAIN + "".join(ASCII_SPELLING).encode()
    if not singles.issuperset(notation):
        advice = "try --ascii" if singles.issuperset(_PLAIN) else "it needs a token for each byte"
        raise OlddogError(
            f"{tokenizer} cannot write the socket's notation, as byte-level BPE can, and "
            f"SentencePiece with byte fallback; {advice}"
        )
    for name in _names(mounts):
        if not singles.issuperset(name.encode()):
            raise OlddogError(f"{tokenizer} cannot write the name {name!r}")


def _longest_answer(mounts: Mounts) -> int:
    """No answer has more bytes."""

    def size(name: str) -> int:
        # Room for a backslash before each byte, and for a separator.
        return 2 * len(escape(name).encode()) + 2

    longest = 0
    for mount in mounts:
        schema, total = mount.implant.schema, size(mount.implant.name)
        for field in schema.inputs + schema.outputs:
            names = list(map(size, field.vocabulary.codes)) if field.vocabulary else []
            value = sum(names) if field.is_flags else max(names, default=0)
            total += size(field.name) + _LONGEST_NUMBER + value
        longest = max(longest, total)
    return longest + _LONGEST_FIXED_ANSWER
