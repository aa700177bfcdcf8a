"""A queue of symbols in which both ends can take back what they did."""

from amaranth import Module, Signal
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from ..ports import SYMBOLS


class Ring(wiring.Component):
    """What `i` wrote before a `commit` reaches `o`; `discard` takes back what is not committed.
    What `o` has given stays until a `release`; `rewind` gives what is not released again.

    `o` gives a symbol every other clock. `drained` says that it has given all that is committed.
    """

    i: In(SYMBOLS)
    commit: In(1)
    discard: In(1)

    o: Out(SYMBOLS)
    release: In(1)
    rewind: In(1)
    drained: Out(1)

    def __init__(self, depth: int) -> None:
        super().__init__()
        assert depth.bit_count() == 1
        self._depth = depth

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = memory.Memory(
            shape=9, depth=self._depth, init=[], attrs={"no_rw_check": 1}
        )
        write, read = ram.write_port(), ram.read_port(domain="comb")
        # One bit more than an address, which tells full from empty.
        written, committed, given, released = (
            Signal(range(2 * self._depth), name=name)
            for name in ("written", "committed", "given", "released")
        )
        payload = Signal(9, reset_less=True)
        m.d.sync += payload.eq(read.data)
        m.d.comb += [
            self.i.ready.eq(written ^ released != self._depth),
            write.en.eq(self.i.valid & self.i.ready),
            write.addr.eq(written),
            write.data.eq(self.i.payload),
            read.addr.eq(given),
            self.o.payload.eq(payload),
            self.drained.eq(given == committed),
        ]

        with m.If(self.discard):
            m.d.sync += written.eq(committed)
        with m.Else():
            with m.If(write.en):
                m.d.sync += written.eq(written + 1)
            with m.If(self.commit):
                m.d.sync += committed.eq(written)

        m.d.sync += self.o.valid.eq(0)
        with m.If(self.rewind):
            m.d.sync += given.eq(released)
        with m.Else():
            with m.If(self.o.valid & self.o.ready):
                m.d.sync += given.eq(given + 1)
            with m.Else():
                m.d.sync += self.o.valid.eq(~self.drained)
            with m.If(self.release):
                m.d.sync += released.eq(given)
        return m
