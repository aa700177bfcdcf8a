"""The main loop: symbols to bytes and glyphs, for the relations and for the microcode."""

from typing import NoReturn

from ..compiler.intrinsics import inline, rarely, receive, restart, scan, word
from ..isa import CONTROL, ROW_BYTES
from ..language.syntax import DEFAULT_LIMIT, GLYPH_LEAD, Glyph
from ..memory.memory_map import IDENTITY, LIVE, STUB
from ..memory.records import Identity
from .kernel.board import release, unmount_unless_flash_matches
from .kernel.conversation import IDLE, reset_conversation, write_return
from .kernel.host_commands import handle_command
from .kernel.state import Forcing, Host, Input, Line, Relation
from .kernel.terminal import receive_key
from .microcode.lines import IN_WORD, line_byte, line_glyph, pass_line, take_mark
from .queries.brackets import bracket_byte, bracket_glyph, pass_digits, pass_names
from .queries.glyphs import glyph_of, may_become_glyph
from .queries.relations import ESCAPING, IN_DOTTED, IN_NAMES


def boot() -> NoReturn:
    Host.terminal = word[IDENTITY + Identity.IS_BOARD]
    Host.microcode = Host.terminal
    Host.ascii = word[IDENTITY + Identity.ASCII]
    Host.limit = DEFAULT_LIMIT
    Host.live_end = LIVE
    Forcing.dropped = 0
    write_return(STUB + ROW_BYTES)
    if word[IDENTITY + Identity.IS_BOARD]:
        release()  # a reset may have cut a command short
        unmount_unless_flash_matches()
    reset_conversation()
    restart()


def listen() -> NoReturn:
    while True:
        if rarely(Input.pending | Host.ascii | Host.terminal):
            symbol = receive_key() if Host.terminal else receive()
        else:
            symbol = pass_ordinary()
            if symbol < GLYPH_LEAD:
                take_byte(symbol)
                continue
            if symbol == GLYPH_LEAD and Relation.state != ESCAPING:
                symbol = pass_glyph_start()
        if rarely(symbol >= CONTROL):
            handle_command(symbol)
        else:
            take_in_glyph(symbol)


@inline
def pass_ordinary() -> int:
    """Runs of ordinary bytes have short cuts. Gives the first symbol that has none."""
    if Relation.state == IDLE:
        symbol = pass_line() if Host.microcode else scan()
    elif Relation.state > IN_NAMES:
        symbol = receive()
    else:
        symbol = pass_digits() if Relation.state <= IN_DOTTED else pass_names()
    return symbol


@inline
def pass_glyph_start() -> int:
    """After the lead, only a third byte or an odd second one has to be looked at."""
    Input.pending = GLYPH_LEAD
    symbol = receive()
    if 0x80 <= symbol < 0xC0:
        Input.pending = GLYPH_LEAD << 8 | symbol
        symbol = receive()
    return symbol


@inline
def take_byte(character: int) -> None:
    if Host.microcode:
        line_byte(character)
    if Relation.state != IDLE:
        bracket_byte(character)


@inline
def take_in_glyph(character: int) -> None:
    """`started` holds up to three bytes, the first one highest."""
    started = Input.pending << 8 | character
    Input.pending = 0
    while True:
        if Relation.state != ESCAPING:
            glyph = glyph_of(started)
            if glyph:
                take_glyph(glyph, started)
                return
            if may_become_glyph(started):
                Input.pending = started
                return
        if started <= 0xFF:
            break
        shift = 16 if started > 0xFFFF else 8
        take_byte(started >> shift)
        started &= (1 << shift) - 1
    take_byte(started)


@inline
def take_glyph(glyph: int, spelled: int) -> None:
    if Host.microcode:
        if glyph == Glyph.MARK and Line.mode <= IN_WORD:
            take_mark()
        line_glyph(spelled)
    bracket_glyph(glyph, spelled)
