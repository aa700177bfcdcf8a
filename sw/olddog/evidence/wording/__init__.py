"""The host's own sentences. Each value in them is the user's, the table's or the device's."""

from .answers import answer_sentence, case_sentence, conversions, list_opening, state_sentence
from .phrases import holds_for, in_words, listed, output_label
from .questions import question, which_table
from .refusals import NO_LOOKUP, NOTHING_FOUND, TOO_MANY, UNEXPLAINED, fault_sentence, refusal

__all__ = [
    "NOTHING_FOUND",
    "NO_LOOKUP",
    "TOO_MANY",
    "UNEXPLAINED",
    "answer_sentence",
    "case_sentence",
    "conversions",
    "fault_sentence",
    "holds_for",
    "in_words",
    "list_opening",
    "listed",
    "output_label",
    "question",
    "refusal",
    "state_sentence",
    "which_table",
]
