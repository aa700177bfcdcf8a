"""What only a board has: a flash chip, and images that arrive over a link."""

from olddog_hw.compiler.intrinsics import byte, inline, receive, word
from olddog_hw.isa import ROW_BYTES
from olddog_hw.memory.memory_map import FLASH, IDENTITY, SPI_RELEASE, SPI_TRANSFER
from olddog_hw.memory.records import EMPTY_DIRECTORY_AT, Header, Identity
from olddog_hw.protocol.flash_chip import BUSY, FlashOp

from .conversation import DIRECTORY

# Some seconds, which is longer than any erase. What was written is checked afterwards.
_MOST_POLLS = 1 << 23


@inline
def transfer(sent: int) -> int:
    return byte[SPI_TRANSFER + sent * ROW_BYTES]


def release() -> int:
    return byte[SPI_RELEASE]


def wait_for_flash() -> None:
    transfer(FlashOp.READ_STATUS)
    for _ in range(0, _MOST_POLLS):
        if not transfer(0) & BUSY:
            break
    release()


def change_flash(count: int) -> None:
    """Pass on the host's erase or program command, and wait until the chip has done it."""
    release()
    transfer(FlashOp.LEAVE_CONTINUOUS)
    release()
    wait_for_flash()
    transfer(FlashOp.WRITE_ENABLE)
    release()
    for _ in range(0, count):
        transfer(receive())
    release()
    wait_for_flash()


def checksum(start: int, count: int) -> int:
    """As `records.checksum`."""
    total = 0
    end = start + count * 4
    for address in range(start, end, 4):
        total = total * 33 + word[address]
        total ^= total >> 15
    return total


def unmount_unless_flash_matches() -> None:
    """A host may since have put other nodes where the built-in implants have theirs."""
    expected = word[IDENTITY + Identity.FLASH_HASH]
    if expected and word[FLASH + word[IDENTITY + Identity.FLASH_START]] != expected:
        word[IDENTITY + Identity.LOADED_HASH] = 0
        for at in range(0, Header.SIZE, 4):
            word[DIRECTORY + at] = word[DIRECTORY + EMPTY_DIRECTORY_AT + at]
