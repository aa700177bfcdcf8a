"""Everything that the processor computes from two words, within one clock."""

from amaranth import C, Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from olddog_hw.isa import OP_BITS, Op


class Alu(wiring.Component):
    """`result` is 0 for an op that is not the ALU's, and `taken` is 0 unless it is a branch.
    `sum` is a + b for a load. The op comes a clock before its operands, to be decoded in time;
    `rest` stands for no op.

    COMPARE's result is `order`, a clock later: its last carry cannot reach 31 bits in time.
    """

    next_op: In(OP_BITS)
    rest: In(1)
    a: In(32)
    b: In(32)
    result: Out(32)
    sum: Out(32)
    taken: Out(1)
    order: Out(32)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.a, self.b

        def does(*ops: Op) -> Signal:
            decoded = Signal(name=f"does_{ops[0].name.lower()}")
            m.d.sync += decoded.eq(self.next_op.matches(*ops) & ~self.rest)
            return decoded

        subtract = does(Op.SUBTRACT, Op.COMPARE, Op.IF_LESS, Op.IF_NOT_LESS)
        total = Signal(33)
        m.d.comb += [total.eq(a + Mux(subtract, ~b, b) + subtract), self.sum.eq(total)]
        less, equal = ~total[32], a == b

        differed, was_less = Signal(), Signal()
        m.d.sync += [differed.eq(~equal), was_less.eq(less)]
        m.d.comb += self.order.eq(Cat(differed, was_less.replicate(31)))

        results = (
            (does(Op.ADD, Op.SUBTRACT), self.sum),
            (does(Op.AND, Op.OR), a & b),
            (does(Op.XOR, Op.OR), a ^ b),
        )
        result: Value = C(0)
        for chosen, value in results:
            result |= Mux(chosen, value, 0)
        m.d.comb += self.result.eq(result)

        conditions = {
            Op.IF_EQUAL: equal,
            Op.IF_NOT_EQUAL: ~equal,
            Op.IF_LESS: less,
            Op.IF_NOT_LESS: ~less,
            Op.IF_POSITIVE: ~equal & ~a[31],
        }
        m.d.comb += self.taken.eq(Cat(does(op) & met for op, met in conditions.items()).any())
        return m
