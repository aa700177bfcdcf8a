"""The socket processor, less its memory."""

from amaranth import EnableInserter, Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..ports import MEMORY, SYMBOLS
from .pipeline import Pipeline
from .scanner import Scanner


class Core(wiring.Component):
    """Takes text and commands on `i`, and gives forced text and replies on `o`.

    The firmware must be in the memory when reset ends. While the memory stalls, everything
    stands still but the two streams. `idle` says that all input so far has been dealt with.
    """

    i: In(SYMBOLS)
    o: Out(SYMBOLS)
    memory: Out(MEMORY)
    idle: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        pipeline, running = Pipeline(), ~self.memory.stall
        m.submodules.pipeline = EnableInserter(running)(pipeline)
        m.submodules.scanner = scanner = Scanner()
        wiring.connect(m, wiring.flipped(self.i), scanner.i)
        wiring.connect(m, pipeline.rows, wiring.flipped(self.memory.rows))
        wiring.connect(m, pipeline.nodes, wiring.flipped(self.memory.nodes))

        m.d.comb += [
            pipeline.i.payload.eq(scanner.o.payload),
            pipeline.i.valid.eq(scanner.o.valid),
            pipeline.notable.eq(scanner.notable),
            scanner.o.ready.eq(pipeline.i.ready & running),
            pipeline.o.ready.eq(~self.o.valid),
            self.idle.eq(pipeline.i.ready & ~scanner.o.valid & ~self.o.valid),
        ]
        # A symbol on offer must stay on offer, so it waits here, where no stall reaches.
        with m.If(self.o.valid):
            m.d.sync += self.o.valid.eq(~self.o.ready)
        with m.Else():
            m.d.sync += [
                self.o.valid.eq(pipeline.o.valid & running),
                self.o.payload.eq(pipeline.o.payload),
            ]
        return m
