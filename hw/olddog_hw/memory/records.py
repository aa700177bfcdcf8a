"""The records that the firmware reads, most of them written by the host.

Each member is the offset of a 32-bit word, and SIZE is the record's length. Text is ended by a
zero byte and already escaped. An *index* is a count and then that many `Entry`s, by rising key.
"""

from collections.abc import Iterable
from enum import IntEnum

from ..language.syntax import MAX_LABEL_BYTES


class Entry(IntEnum):
    KEY = 0
    VALUE = 4
    SIZE = 8


class Symbol(IntEnum):
    """What an index of names points to. The entry's key is `key_hash` of the text."""

    VALUE = 0
    LENGTH = 4
    TEXT = 8  # the key itself, from here on


def key_hash(key: bytes) -> int:
    result = 0
    for byte in key:
        result = (result * 33 + byte) & 0xFFFFFFFF
    return result


class Header(IntEnum):
    FIRST_MOUNT = 0
    FIRST_BANK = 4  # 0 if there is none
    WINDOWS = 8  # mounts from the highest priority down, and then 0
    MOUNTS_BY_NAME = 12
    SIZE = 16


# A second header, of nothing mounted, follows the first. It stands in while an image is loaded.
EMPTY_DIRECTORY_AT = Header.SIZE


class Identity(IntEnum):
    """What a board tells a host about itself. All zeros on other devices."""

    FIRMWARE_HASH = 0
    IS_BOARD = 4
    ASCII = 8  # the terminal's notation at first
    RAM_BYTES = 12
    FLASH_START = 16
    FLASH_END = 20
    LINK_SYMBOLS = 24
    FLASH_HASH = 28  # the first word of the flash that the directory counts on, or 0
    LOADED_HASH = 32  # four words
    NAME = 48  # 32 bytes
    SIZE = 80


def checksum(words: Iterable[int]) -> int:
    """Each step is one to one, so a single wrong word always shows."""
    total = 0
    for word in words:
        total = (total * 33 + word) & 0xFFFFFFFF
        total ^= total >> 15
    return total


class MountRecord(IntEnum):
    NAME = 0
    IS_BANK = 4
    BASE = 8
    ADDRESS_MASK = 12
    ROOT = 16
    ROOT_WORD = 20
    ROOT_COVERED = 24
    ORDER = 28  # a byte for each level
    LEVELS = 32
    INPUTS = 36  # field records, with the outputs straight after them
    OUTPUTS = 40
    FIELDS_END = 44
    INPUTS_BY_NAME = 48
    VOCABULARIES_BY_NAME = 52
    REQUIRED = 56  # the address bits of the inputs that are not flags
    SIZE = 60


class FieldRecord(IntEnum):
    NAME = 0
    SHIFT = 4
    TOP = 8
    VOCABULARY = 12  # 0 for a number
    SCALE = 16  # 0 unless it is on a scale
    SIZE = 20


class VocabularyRecord(IntEnum):
    IS_FLAGS = 0
    CODES_BY_NAME = 4
    NAMES_BY_CODE = 8
    ALL_FLAGS = 12
    SIZE = 16


class ScaleRecord(IntEnum):
    PLACES = 0
    IS_DATE = 4
    MINIMUM_SIZE = 8
    MINIMUM_NEGATIVE = 12
    OPEN_BELOW = 16
    OPEN_ABOVE = 20
    SIZE = 24


class LabelRecord(IntEnum):
    ROW = 0  # 0 until it is defined
    WAITING = 4  # the last jump that waits for that; each one's `d` is the one before
    LENGTH = 8
    TEXT = 12
    SIZE = TEXT + MAX_LABEL_BYTES
