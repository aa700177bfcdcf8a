"""The first stage of the input, which tells prose from what the firmware must see."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from olddog_hw.isa import CONTROL
from olddog_hw.language.syntax import GLYPH_LEAD

from ..ports import SYMBOLS


class Scanner(wiring.Component):
    """Passes a symbol a clock, a clock late. `notable` marks one on `o` that is a command or may
    start a glyph."""

    i: In(SYMBOLS)
    o: Out(SYMBOLS)
    notable: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.i.ready.eq(self.o.ready | ~self.o.valid)
        with m.If(self.i.ready):
            m.d.sync += [
                self.o.valid.eq(self.i.valid),
                self.o.payload.eq(self.i.payload),
                self.notable.eq((self.i.payload & CONTROL).any() | (self.i.payload == GLYPH_LEAD)),
            ]
        return m
