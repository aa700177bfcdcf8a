"""Finding the instruction that a line's first word names. Every line pays for this, prose too."""

from enum import IntEnum

from olddog_hw.compiler.intrinsics import Late, Places, byte, inline, rarely, word
from olddog_hw.language.microcode import FORMS
from olddog_hw.memory.heap import Heap, pack_words
from olddog_hw.memory.memory_map import SHORT_KEY

from ..text.characters import copy_down
from .forms import place_forms

_BUCKETS = 16


class MnemonicRecord(IntEnum):
    NEXT = 0  # another of its bucket, or 0
    FORM = 4
    LENGTH = 8
    TEXT = 12  # filled up to a whole word with zeros


def _place_buckets(heap: Heap, places: Places) -> int:
    buckets = [0] * _BUCKETS
    for mnemonic, forms in FORMS.items():
        text = mnemonic.encode()
        bucket = (text[0] + len(text)) % _BUCKETS
        head = [buckets[bucket], place_forms(heap, places, forms), len(text)]
        buckets[bucket] = heap.add(pack_words(head) + text)
    return heap.words(buckets)


_TABLE = Late(_place_buckets)


@inline
def find_form(start: int, end: int) -> int:
    """The mnemonic's first form, or 0. This clears the three bytes after the word."""
    length = end - start
    record = word[_TABLE + (byte[start] + length & _BUCKETS - 1) * 4]
    while record:
        if word[record + MnemonicRecord.LENGTH] == length:
            if rarely(start & 3):
                end = copy_down(start, end, SHORT_KEY)
                start = SHORT_KEY
            byte[end] = 0
            byte[end + 1] = 0
            byte[end + 2] = 0
            at = 0
            text = record + MnemonicRecord.TEXT
            while True:
                if word[start + at] != word[text + at]:
                    break
                at += 4
                if at >= length:
                    return word[record + MnemonicRecord.FORM]
        record = word[record + MnemonicRecord.NEXT]
    return 0
