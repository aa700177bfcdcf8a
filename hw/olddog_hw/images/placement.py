"""Sharing mounted implants out between a board's RAM and its flash. Nothing here needs Amaranth."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Protocol

from olddog_implants.errors import OlddogError
from olddog_implants.implant import Implant

from ..boards import BOARDS
from ..isa import ROW_BYTES
from ..language.mounts import Mount, Mounts
from ..memory import memory_map
from ..memory.directory import directory_bytes
from ..memory.heap import Heap
from ..memory.memory_map import DIRECTORY, FLASH, IN_FLASH, LONG_NODE_BYTES, SHORT_POINTER_BITS
from ..memory.nodes import long_nodes, number_nodes, short_nodes

# The flash starts with a hash of the rest, in the place of its first two nodes.
FLASH_HASH_BYTES = 2 * LONG_NODE_BYTES


class Memories(Protocol):
    """A `Board`, or what one says of itself."""

    @property
    def name(self) -> str: ...
    @property
    def ram_bytes(self) -> int: ...
    @property
    def flash_start(self) -> int: ...
    @property
    def flash_end(self) -> int: ...


@dataclass(frozen=True)
class Layout:
    directory: bytes
    nodes_at: int
    nodes: bytes
    flash: bytes  # empty if everything is on chip

    @property
    def hash(self) -> bytes:
        parts = (self.directory, self.nodes, self.flash[:FLASH_HASH_BYTES])
        return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()[
            :16
        ]


def lay_out(mounts: Mounts, board: Memories) -> Layout:
    """Refuses what does not fit, and names the boards that would do."""
    layout = _try_lay_out(mounts, board)
    if layout is None:
        nodes = _node_count(mounts)
        size = nodes * LONG_NODE_BYTES + len(directory_bytes(mounts, dict.fromkeys(mounts, 1)))
        names = ", ".join(mount.implant.name for mount in mounts)
        others = ", ".join(name for name, other in BOARDS.items() if _try_lay_out(mounts, other))
        flash_bytes = min(board.flash_end - board.flash_start, IN_FLASH * LONG_NODE_BYTES)
        raise OlddogError(
            f"{names} ({nodes:,} nodes, {size:,} bytes) does not fit the {board.name}, whose "
            f"flash holds {flash_bytes:,} bytes; "
            + (f"these boards would do: {others}" if others else "no board would do")
        )
    return layout


def placement(implant: Implant, board: Memories) -> Literal["on-chip", "flash"] | None:
    layout = _try_lay_out(Mounts([Mount(implant)]), board)
    return None if layout is None else "flash" if layout.flash else "on-chip"


def _try_lay_out(mounts: Mounts, board: Memories) -> Layout | None:
    """Move the largest vocabularies to flash until the rest fit, and then the largest diagrams."""
    by_nodes = sorted(mounts, key=lambda mount: -mount.implant.diagram.nodes)
    by_names = sorted(mounts, key=_name_bytes, reverse=True)
    ram_bytes = memory_map.used_ram_bytes(board.ram_bytes)
    flash_room = board.flash_end - board.flash_start
    first = memory_map.first_node_on_chip(ram_bytes)
    nodes_end = (1 << (ram_bytes - 1).bit_length()) - first * ROW_BYTES

    for far in range(len(by_names) + 1):
        unused = dict.fromkeys(by_names[:far], Heap(0))
        room = (
            nodes_end - DIRECTORY - len(directory_bytes(mounts, dict.fromkeys(mounts, 1), unused))
        )
        if room >= 0:
            break
    else:
        return None
    near = list(by_nodes)
    while _node_count(near) > min(room // ROW_BYTES, (1 << SHORT_POINTER_BITS) - first):
        near.pop(0)

    in_flash = [mount for mount in by_nodes if mount not in near]
    if _node_count(in_flash) > min(IN_FLASH - 2, flash_room // LONG_NODE_BYTES):
        return None
    near_firsts, near_nodes = number_nodes(near, first)
    far_firsts, far_nodes = number_nodes(in_flash, IN_FLASH + 2)
    packed = long_nodes(far_nodes)
    packed += bytes(-len(packed) % 4)
    names = Heap(FLASH + board.flash_start + FLASH_HASH_BYTES + len(packed))
    directory = directory_bytes(
        mounts, near_firsts | far_firsts, dict.fromkeys(by_names[:far], names)
    )
    flash = packed + names.content
    if flash:
        digest = hashlib.sha256(flash).digest()
        flash = bytes([digest[0] | 1]) + digest[1:FLASH_HASH_BYTES] + flash  # 0 means no flash
    if len(flash) > flash_room:
        return None
    return Layout(
        directory, nodes_end - len(near_nodes) * ROW_BYTES, short_nodes(near_nodes), flash
    )


def _node_count(mounts: Iterable[Mount]) -> int:
    return sum(mount.implant.diagram.nodes for mount in mounts)


def _name_bytes(mount: Mount) -> int:
    vocabularies = mount.implant.schema.vocabularies
    return sum(len(name) + 16 for vocabulary in vocabularies for name in vocabulary.codes)
