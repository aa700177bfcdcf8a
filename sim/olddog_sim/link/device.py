"""The `serial:PORT` device: a board, real or simulated."""

import logging
from collections.abc import Sequence

import serial
from tqdm import tqdm

from olddog_hw.boards import BOARDS
from olddog_hw.images.board import BoardIdentity
from olddog_hw.images.placement import FLASH_HASH_BYTES, Layout, lay_out
from olddog_hw.language.mounts import Mounts
from olddog_hw.language.parts import Part
from olddog_hw.language.settings import Settings
from olddog_hw.memory.directory import directory_bytes
from olddog_hw.memory.heap import pack_words, unpack_words
from olddog_hw.memory.memory_map import FLASH, IDENTITY
from olddog_hw.memory.records import Header, Identity, checksum
from olddog_hw.protocol.commands import Command
from olddog_hw.protocol.flash_chip import BLOCK_BYTES, PAGE_BYTES, FlashOp
from olddog_implants.errors import OlddogError

from ..device import DeviceError
from ..stream_device import StreamDevice
from .session import Session

_READ_SECONDS = 0.01
# These bound a processor that answers the link but never finishes. A board is far faster than
# this allows for; a simulated one is not.
_MOST_SECONDS = 120
_MOST_SECONDS_AN_INSTRUCTION = 0.005

_log = logging.getLogger("olddog.link")


def open_serial_device(address: str) -> "SerialDevice":
    """`PORT`, which tries each board's baud rate, or `PORT@BAUD`."""
    name, _, baud = address.partition("@")
    if not name or (baud and not (baud.isascii() and baud.isdigit() and int(baud))):
        raise DeviceError(
            f"write the device as serial:PORT or serial:PORT@BAUD, not serial:{address}"
        )
    bauds = [int(baud)] if baud else sorted({board.baud for board in BOARDS.values()})
    try:
        port = serial.Serial(name, bauds[0], timeout=_READ_SECONDS, write_timeout=2, exclusive=True)
    except (OSError, ValueError, OverflowError) as error:
        raise DeviceError(f"cannot open the serial port {name}: {error}") from error
    try:
        port.reset_input_buffer()
        return SerialDevice(Session(port, name, bauds))
    except BaseException:
        port.close()
        raise


class SerialDevice(StreamDevice):
    has_round_trip = True

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_half_loaded = False
        board = self.identify()
        try:
            self._without = board.without
        except OlddogError as error:
            raise DeviceError(str(error)) from None
        self._name = board.name
        session.room = board.link_symbols

    def identify(self) -> BoardIdentity:
        words = self._command(Command.IDENTIFY, replies=Identity.SIZE // 4)
        return BoardIdentity.from_bytes(pack_words(words))

    @property
    def clocks(self) -> None:
        return None

    def failure(self) -> str | None:
        half_loaded = f"the {self._name} has not taken its implants"
        return self._session.failure() or (half_loaded if self._is_half_loaded else None)

    def close(self) -> None:
        self._session.close()

    def _begin(self, symbols: Sequence[int]) -> None:
        self._session.begin(symbols)

    def _exchange(self, symbols: Sequence[int], replies: int) -> tuple[list[int], int]:
        most_seconds = _MOST_SECONDS + _MOST_SECONDS_AN_INSTRUCTION * self._settings.limit
        return self._session.exchange(symbols, replies, most_seconds), 0

    def configure(self, settings: Settings) -> None:
        if settings.microcode and self._without == Part.MICROCODE:
            raise DeviceError(
                f"the {self._name} was built with `--without microcode`, so it cannot have "
                "microcode on; `run` and `selftest` take `--no-microcode`"
            )
        super().configure(settings)

    def load(self, mounts: Mounts) -> None:
        board = self.identify()
        layout = lay_out(mounts, board)
        flash_is_right = not layout.flash or self._flash_holds(board, layout.flash)
        if layout.hash != board.loaded_hash or not flash_is_right:
            self._is_half_loaded = True
            self._unmount(layout.directory_at)
            if not flash_is_right:
                self._write_flash(board, layout.flash)
            self._write_ram(layout)
        self._is_half_loaded = False
        self.reset()

    def _unmount(self, directory: int) -> None:
        """If loading is cut short, the board must have nothing mounted, not half of something."""
        self._write(IDENTITY + Identity.FLASH_HASH, bytes(Identity.NAME - Identity.FLASH_HASH))
        self._write(directory, directory_bytes(directory, Mounts(), {}))

    def _write_ram(self, layout: Layout) -> None:
        self._write(layout.directory_at + Header.SIZE, layout.directory[Header.SIZE :])
        self._write(layout.nodes_at, layout.nodes)
        self._write(IDENTITY + Identity.FLASH_HASH, layout.flash[:4])
        self._write(layout.directory_at, layout.directory[: Header.SIZE])
        self._write(IDENTITY + Identity.LOADED_HASH, layout.hash)

    def _write(self, address: int, content: bytes) -> None:
        self._set_memory(address, unpack_words(content))
        self._verify(address, content, "RAM")

    def _write_flash(self, board: BoardIdentity, content: bytes) -> None:
        _log.info("Writing %s bytes to the flash of the %s", f"{len(content):,}", board.name)
        # The hash goes in last, so that it vouches only for what has been verified.
        unsigned = b"\xff" * FLASH_HASH_BYTES + content[FLASH_HASH_BYTES:]
        hidden = None if _log.isEnabledFor(logging.INFO) else True
        with tqdm(
            total=len(content), unit="B", unit_scale=True, disable=hidden, leave=False
        ) as bar:
            for offset in range(0, len(content), BLOCK_BYTES):
                address, block = board.flash_start + offset, unsigned[offset : offset + BLOCK_BYTES]
                pages = [
                    (FlashOp.PROGRAM_PAGE, address + at, block[at : at + PAGE_BYTES])
                    for at in range(0, len(block), PAGE_BYTES)
                ]
                self._change_flash([(FlashOp.ERASE_BLOCK, address, b""), *pages])
                self._verify(FLASH + address, block, "flash")
                bar.update(len(block))
        self._change_flash([(FlashOp.PROGRAM_PAGE, board.flash_start, content[:FLASH_HASH_BYTES])])
        self._verify(FLASH + board.flash_start, content[:FLASH_HASH_BYTES], "flash")

    def _change_flash(self, changes: Sequence[tuple[FlashOp, int, bytes]]) -> None:
        symbols: list[int] = []
        for op, address, data in changes:
            command = bytes([op]) + address.to_bytes(3) + data
            symbols += [Command.CHANGE_FLASH, *pack_words([len(command)]), *command]
        self._exchange(symbols, 4 * len(changes))

    def _flash_holds(self, board: BoardIdentity, content: bytes) -> bool:
        """By its hash, and by its end, which a flash programmer that was stopped never reached."""
        start = FLASH + board.flash_start
        head, tail = content[:FLASH_HASH_BYTES], content[-FLASH_HASH_BYTES:]
        return all(
            self._get_memory(at, at + len(part)) == unpack_words(part)
            for at, part in ((start, head), (start + len(content) - len(tail), tail))
        )

    def _verify(self, address: int, content: bytes, memory: str) -> None:
        words = unpack_words(content)
        if self._command(Command.CHECKSUM, address, len(words), replies=1) != [checksum(words)]:
            raise DeviceError(
                f"the board's {memory} does not hold what was written at {address % FLASH:#x}; "
                "it may be faulty, or protected against writing"
            )
