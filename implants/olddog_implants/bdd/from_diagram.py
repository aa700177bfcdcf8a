"""From a stored diagram back to one BDD for each bit, by the rule of the walk alone.

It shares no code with `bdd_to_diagram` or the sifting, which is what lets it check them.
"""

from collections.abc import Sequence

import numpy as np

from ..diagram.diagram import Diagram
from ..diagram.words import to_octets
from .from_arrays import BulkBuilder
from .space import Bdd, Space


def diagram_to_bdds(diagram: Diagram, space: Space, address: Sequence[Bdd]) -> list[Bdd]:
    """Each bit of the word, and then the covered bit, when address bit k is `address[k]`."""
    levels = [(bit, diagram.level(bit)) for bit in reversed(diagram.order)]
    octets = to_octets(diagram.toggle, diagram.word_bits // 8 + 1)
    results = []
    for result_bit in range(diagram.word_bits + 1):
        builder = BulkBuilder(space)
        toggles = (octets[:, result_bit // 8] >> result_bit % 8 & 1).astype(np.int64)
        # What the walk from each node adds to this bit. From the terminal, nothing.
        literals = np.zeros(len(toggles), np.int64)
        for bit, nodes in levels if toggles.any() else ():
            high = literals[diagram.high[nodes]] ^ toggles[nodes]
            literals[nodes] = builder.choose(address[bit], high, literals[diagram.low[nodes]])
        root = int(literals[diagram.root]) ^ diagram.root_toggle >> result_bit & 1
        results.append(builder.bdd(root))
    return results
