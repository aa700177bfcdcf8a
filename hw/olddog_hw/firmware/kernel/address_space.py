"""Reading the address space: live words over windows over the bank."""

from olddog_hw.compiler.intrinsics import Scratch, built_with, inline, rarely, walk, word
from olddog_hw.language.parts import Part
from olddog_hw.memory.memory_map import LIVE
from olddog_hw.memory.records import Header, MountRecord

from . import faults
from .conversation import DIRECTORY
from .state import Host, Selected


@inline
def find_live(address: int) -> int:
    """Where its word is kept, or 0."""
    for pair in range(LIVE, Host.live_end, 8):
        if word[pair] == address:
            return pair + 4
    return 0


@inline
def covers(mount: int, address: int) -> bool:
    return address ^ word[mount + MountRecord.BASE] <= word[mount + MountRecord.ADDRESS_MASK]


@inline
def is_wide(mount: int) -> int:
    return word[mount + MountRecord.WIDE] if built_with(Part.WIDE) else 0


@inline
def read_mount(mount: int, address: int) -> int:
    return walk(address, word[mount + MountRecord.ROOT]) ^ word[mount + MountRecord.ROOT_WORD]


@inline
def prepare_loads() -> None:
    """If one implant answers every read, a stored `load` walks it with no search. Otherwise its
    walk is empty, and no address matches."""
    windows = word[DIRECTORY + Header.WINDOWS]
    mount = word[windows]
    if not mount:
        mount = Selected.bank
    elif Selected.bank | word[windows + 4]:
        mount = 0
    if mount and Host.live_end == LIVE and not is_wide(mount):
        Scratch.root = word[mount + MountRecord.ROOT]
        Scratch.root_word = word[mount + MountRecord.ROOT_WORD]
        Scratch.base = word[mount + MountRecord.BASE]
        Scratch.base_mask = ~word[mount + MountRecord.ADDRESS_MASK]
    else:
        Scratch.root = 0
        Scratch.base = 1
        Scratch.base_mask = 0


def read(address: int) -> tuple[int, int]:
    """The word, and the fault or 0."""
    if rarely(Host.live_end != LIVE):
        live = find_live(address)
        if live:
            return word[live], 0
    windows = word[DIRECTORY + Header.WINDOWS]
    mount = word[windows]
    if rarely(mount):
        while mount:
            if covers(mount, address):
                return read_mount(mount, address), 0
            windows += 4
            mount = word[windows]
    mount = Selected.bank
    if built_with(Part.WIDE) and mount and word[mount + MountRecord.WIDE]:
        return 0, faults.WIDTH
    if not mount or address > word[mount + MountRecord.ADDRESS_MASK]:
        return 0, faults.ADDRESS
    return read_mount(mount, address), 0
