"""The processor's on-chip memory, 64 bits wide."""

from amaranth import C, Cat, ClockSignal, Instance, Module, Mux, Signal, Value
from amaranth.lib import memory, wiring
from amaranth.lib.wiring import In, Out

from olddog_hw.isa import ROW_BYTES

_SPRAM_ROWS = 16_384


def _ports(rows: int) -> dict[str, object]:
    """`data` is the row that was addressed a clock ago, and anything after a write. With
    `reads_node`, `node_data` is `node_row` likewise, and `data` is anything."""
    return {
        "row": In(range(rows)),
        "reads_node": In(1),
        "node_row": In(range(rows)),
        "node_data": Out(8 * ROW_BYTES),
        "write_bytes": In(ROW_BYTES),
        "write_data": In(8 * ROW_BYTES),
        "data": Out(8 * ROW_BYTES),
    }


def _addressed(ram: "Spram | BlockRam") -> Value:
    """The walk's loop through the RAM passes only this multiplexer."""
    return Mux(ram.reads_node, ram.node_row, ram.row)


class Spram(wiring.Component):
    """The four 16-bit SPRAMs of an iCE40 UP5K, side by side."""

    def __init__(self) -> None:
        super().__init__(_ports(_SPRAM_ROWS))

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.node_data.eq(self.data)
        for index in range(4):
            lanes = self.write_bytes.word_select(index, 2)
            m.submodules[f"spram{index}"] = Instance(
                "SB_SPRAM256KA",
                i_CLOCK=ClockSignal(),
                i_ADDRESS=_addressed(self),
                i_DATAIN=self.write_data.word_select(index, 16),
                i_MASKWREN=Cat(lane.replicate(2) for lane in lanes),  # one bit a nibble
                i_WREN=lanes.any(),
                i_CHIPSELECT=C(1),
                i_STANDBY=C(0),
                i_SLEEP=C(0),
                i_POWEROFF=C(1),  # active low
                o_DATAOUT=self.data.word_select(index, 16),
            )
        return m


class BlockRam(wiring.Component):
    """Memory that the bitstream fills with `content`."""

    def __init__(self, content: bytes) -> None:
        super().__init__(_ports(len(content) // ROW_BYTES))
        self._content = content

    def elaborate(self, platform: object) -> Module:
        m = Module()
        rows = len(self._content) // ROW_BYTES
        if rows.bit_count() > 1:
            self._split(m, 1 << rows.bit_length() - 1)
            return m
        row = Signal.like(self.row)
        m.d.comb += [row.eq(_addressed(self)), self.node_data.eq(self.data)]
        # A memory for each byte lane maps to plain single-port blocks on every family.
        for lane in range(ROW_BYTES):
            content = self._content[lane::ROW_BYTES]
            m.submodules[f"lane{lane}"] = ram = memory.Memory(
                shape=8, depth=len(content), init=content
            )
            write = ram.write_port()
            read = ram.read_port(transparent_for=[write])
            m.d.comb += [
                write.addr.eq(row),
                write.en.eq(self.write_bytes[lane]),
                write.data.eq(self.write_data.word_select(lane, 8)),
                read.addr.eq(row),
                self.data.word_select(lane, 8).eq(read.data),
            ]
        return m

    def _split(self, m: Module, boundary: int) -> None:
        """Synthesis builds a power of two from narrow blocks side by side, and other sizes from
        wide ones behind a multiplexer, which is too slow for the walk. Every node lies above the
        boundary, so the walk passes no multiplexer between the parts either."""
        m.submodules.low = low = BlockRam(self._content[: boundary * ROW_BYTES])
        m.submodules.high = high = BlockRam(self._content[boundary * ROW_BYTES :])
        is_high, was_high = self.row[-1], Signal()
        m.d.comb += [low.row.eq(self.row), high.row.eq(_addressed(self))]
        for part, chosen in ((low, ~is_high), (high, is_high)):
            m.d.comb += [
                part.write_bytes.eq(Mux(chosen, self.write_bytes, 0)),
                part.write_data.eq(self.write_data),
            ]
        m.d.sync += was_high.eq(is_high)
        m.d.comb += [self.data.eq(Mux(was_high, high.data, low.data)), self.node_data.eq(high.data)]
