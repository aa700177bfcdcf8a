"""What passes between the processor and the world: symbols, memory rows and diagram nodes."""

from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..isa import ADDRESS_BITS, NODE_BITS, ROW_BYTES
from ..memory.node_format import NodeFormat

SYMBOLS = stream.Signature(9)


def node_layout(pointer_bits: int) -> data.StructLayout:
    return data.StructLayout(NodeFormat(pointer_bits).widths)


# On both ports, the answer to a request comes on the next clock on which the memory does not
# stall, and a request is taken only on such a clock. Only one port is enabled at a time.
ROWS = wiring.Signature(
    {
        "enable": Out(1),
        "row": Out(ADDRESS_BITS - 3),
        "write_bytes": Out(ROW_BYTES),
        "write_data": Out(8 * ROW_BYTES),
        "data": In(8 * ROW_BYTES),
    }
)
NODES = wiring.Signature(
    {"enable": Out(1), "index": Out(NODE_BITS), "data": In(node_layout(NODE_BITS))}
)
MEMORY = wiring.Signature({"rows": Out(ROWS), "nodes": Out(NODES), "stall": In(1)})
