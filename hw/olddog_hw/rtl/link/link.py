"""The board's end of the serial link: sessions, retries and flow control."""

from amaranth import Module, Mux, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from olddog_hw.protocol.link import Request, Response

from ..ports import SYMBOLS
from .frames import Deframer, Framer
from .ring import Ring


class Link(wiring.Component):
    """Stands between a UART's bytes and the core's symbols.

    Outside a session bytes pass as they are. In one, a frame's symbols reach the core only if its
    CRC is right and its number is new, and the core's output is kept until the next new frame.
    The response goes out when the core is idle, when the buffer is full, or within `patience`
    clocks.
    """

    from_uart: In(stream.Signature(8, always_ready=True))
    to_uart: Out(stream.Signature(8))
    to_core: Out(SYMBOLS)
    from_core: In(SYMBOLS)
    core_idle: In(1)
    reset_core: Out(1)
    in_session: Out(1)
    quiet: Out(1)  # nothing will happen until a byte comes

    def __init__(self, symbols: int, patience: int) -> None:
        super().__init__()
        self._symbols = symbols
        self._patience = patience

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.deframer = deframer = Deframer()
        m.submodules.framer = framer = Framer()
        inward, outward = Ring(self._symbols), Ring(self._symbols)
        m.submodules.inward = ResetInserter(self.reset_core)(inward)
        m.submodules.outward = ResetInserter(self.reset_core)(outward)

        wiring.connect(m, wiring.flipped(self.from_uart), deframer.i)
        wiring.connect(m, inward.o, wiring.flipped(self.to_core))
        wiring.connect(m, wiring.flipped(self.from_core), outward.i)
        wiring.connect(m, outward.o, framer.i)
        wiring.connect(m, framer.o, wiring.flipped(self.to_uart))

        timer = Signal(self._patience.bit_length() - 1)
        m.d.sync += [timer.eq(timer + 1), deframer.patience.eq(timer.all())]

        terminal = ~self.in_session
        m.d.comb += [
            inward.i.valid.eq(Mux(terminal, deframer.loose.valid, deframer.o.valid)),
            inward.i.payload.eq(Mux(terminal, deframer.loose.payload, deframer.o.payload)),
            inward.commit.eq(terminal),
            inward.discard.eq(deframer.started & self.in_session),
            inward.release.eq(1),
            outward.commit.eq(terminal),
            outward.release.eq(terminal),
            framer.bare.eq(terminal),
            framer.drained.eq(outward.drained),
        ]
        waiting = self._answer_frames(m, deframer, framer, inward, outward)
        at_work = deframer.inside | waiting | framer.busy | framer.o.valid | self.reset_core
        m.d.sync += self.quiet.eq(self.core_idle & inward.drained & outward.drained & ~at_work)
        return m

    def _answer_frames(
        self, m: Module, deframer: Deframer, framer: Framer, inward: Ring, outward: Ring
    ) -> Signal:
        """Gives whether a response is owed."""
        overflowed, waiting, ready = Signal(), Signal(), Signal()
        m.d.sync += [
            overflowed.eq(~deframer.started & (overflowed | (deframer.o.valid & ~inward.i.ready))),
            self.reset_core.eq(0),
            framer.send.eq(0),
        ]
        finished = inward.drained & self.core_idle
        m.d.sync += ready.eq(waiting & ~ready & (finished | ~outward.i.ready | deframer.patience))

        def respond(kind: object) -> None:
            m.d.sync += [framer.kind.eq(kind), framer.send.eq(1), waiting.eq(0), ready.eq(0)]

        # The host waits for each response, so a frame that crosses one is a retry, and is dropped.
        with m.If(deframer.whole & ~framer.busy & ~framer.send & ~ready):
            is_new = deframer.sequence != framer.sequence
            with m.If(deframer.kind.matches(Request.HELLO, Request.GOODBYE)):
                m.d.sync += [
                    self.in_session.eq(deframer.kind == Request.HELLO),
                    self.reset_core.eq(1),
                    framer.sequence.eq(deframer.sequence),
                ]
                respond(Response.WELCOME)
            with m.Elif(~self.in_session):
                m.d.sync += framer.sequence.eq(deframer.sequence)
                respond(Response.NO_SESSION)
            with m.Elif(is_new & ~waiting & ~overflowed):
                m.d.comb += [inward.commit.eq(1), outward.release.eq(1)]
                m.d.sync += [framer.sequence.eq(deframer.sequence), waiting.eq(1)]
            # A retry needs no room, which its first copy may still be taking up.
            with m.Elif(~is_new & ~waiting):
                m.d.comb += outward.rewind.eq(1)
                m.d.sync += framer.send.eq(1)
        with m.Elif(ready):
            m.d.comb += outward.commit.eq(1)
            respond(
                Mux(finished, Response.IDLE, Mux(inward.drained, Response.WORKING, Response.FULL))
            )
        return waiting
