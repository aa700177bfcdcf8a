"""Guesses about the columns of a plain table: which are answers, and how the inputs match."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import product, takewhile
from typing import NamedTuple

from olddog_implants.errors import OlddogError

from ..infer.column_roles import NOTES, RANGE_WORDS, ROW_LABELS
from ..infer.doubtful_numbers import LOWER_BOUND, UPPER_BOUND
from ..read.cell_text import ANYTHING, loose_key
from .guesses import Guesses
from .samples import Sample

_ANSWER = re.compile(
    r"(price|cost|fee|rate|charge|discount|tax|currency|result|answer|output|action|decision)s?"
)
_LIST_MARK = re.compile(r" ?[,;\n] ?")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_NETWORK = re.compile(r"[0-9a-fA-F.:]{2,}[.:][0-9a-fA-F]*/[0-9]+")
_PAIRED_WORDS = (*RANGE_WORDS, ("start", "stop"), ("start", "finish"), ("since", "until"))
_ENOUGH_ROWS = 8


class _Pair(NamedTuple):
    name: str
    start: Sample
    end: Sample


def guess_roles(samples: list[Sample], guesses: Guesses) -> None:
    declared = set(map(loose_key, guesses.options.get("inputs", ())))
    ignored = set(map(loose_key, guesses.options.get("ignore", ())))
    columns = [sample for sample in samples if loose_key(sample.header) not in ignored]
    for sample in [] if declared else list(columns):
        if len(columns) > 2 and (reason := _why_it_is_no_field(sample)):
            guesses.add("ignore", [sample.header], reason)
            columns.remove(sample)
    pairs = _pairs(columns)
    ends = [end for pair in pairs for end in (pair.start, pair.end)]
    free = [s for s in columns if s not in ends and loose_key(s.header) not in declared]
    if not free:
        pairs, free = [], columns
    if len(columns) < 2:
        raise OlddogError("a table needs an input column and an output column")
    outputs, reason = _outputs(columns, free)
    guesses.add("outputs", [sample.header for sample in outputs], reason)
    inputs = [sample for sample in free if sample not in outputs]
    for pair in [] if declared else pairs:
        _guess_range(pair, inputs, guesses)
    for sample in [] if declared else inputs:
        _guess_matching(sample, guesses)


def _why_it_is_no_field(sample: Sample) -> str | None:
    key = loose_key(sample.header)
    if not any(sample.cells):
        return "it is empty"
    if NOTES.fullmatch(key) or (key == "description" and any(" " in t for t in sample.texts)):
        return "it looks like notes"
    numbering = [str(number) for number in range(1, len(sample.cells) + 1)]
    return (
        "it numbers the rows" if ROW_LABELS.fullmatch(key) and sample.cells == numbering else None
    )


def _pairs(columns: list[Sample]) -> list[_Pair]:
    by_words = {tuple(s.words): s for s in columns if s.is_numeric and "=" not in s.header}
    pairs: list[_Pair] = []
    taken: set[Sample] = set()
    for (words, start), (opening, closing) in product(by_words.items(), _PAIRED_WORDS):
        end = by_words.get(tuple(closing if word == opening else word for word in words), start)
        if end is not start and not taken & {start, end}:
            stem = "_".join(word for word in words if word != opening)
            pairs.append(_Pair(stem or "value", start, end))
            taken |= {start, end}
    return pairs


def _outputs(columns: list[Sample], free: list[Sample]) -> tuple[list[Sample], str]:
    plain = [sample for sample in free if not sample.has_conditions and sample is not columns[0]]
    wild = list(takewhile(lambda sample: sample.cells[-1:] == ["*"], columns))
    if wild and (rest := columns[len(wild) :]) and all(sample in plain for sample in rest):
        return rest, "the last row gives them for any query"
    named = list(filter(_is_named_as_an_answer, plain))
    if named:
        # What follows an answer is one too, unless some rows differ in nothing else.
        later = [s for s in plain if s not in named and columns.index(s) > columns.index(named[0])]
        inputs = [sample for sample in columns if sample not in named]
        for sample in later:
            others = [other for other in inputs if other is not sample]
            if _distinct_rows(others) == _distinct_rows(inputs):
                inputs = others
        return [s for s in columns if s not in inputs], "their names or places suggest answers"
    first = columns[0]
    is_amounts = first in free and first.is_numeric and not first.has_conditions
    if is_amounts and _is_named_as_an_answer(first):
        return [first], "its name suggests an answer"
    if len(plain) == len(columns) - 1 and first.is_unique and len(first.cells) >= _ENOUGH_ROWS:
        return plain, "the first column alone tells the rows apart"
    return (plain or free)[-1:], "it is the last column that could be an answer"


def _is_named_as_an_answer(sample: Sample) -> bool:
    words = list(takewhile(lambda word: word[0] not in "([", sample.words))
    return any(map(_ANSWER.fullmatch, words[-2:])) and not LOWER_BOUND.search(" ".join(words))


def _distinct_rows(columns: Sequence[Sample]) -> int:
    return len(set(zip(*(sample.cells for sample in columns), strict=True)))


def _guess_range(pair: _Pair, others: list[Sample], guesses: Guesses) -> None:
    name, start, end = pair
    guesses.add("ranges", {name: [start.header, end.header]}, "they are a start and an end")
    # The starts of the rows that agree in the other inputs.
    starts = defaultdict(set)
    rows = list(zip(start.cells, end.cells, *(sample.cells for sample in others), strict=True))
    for low, _, *key in rows:
        starts[tuple(key)].add(low)
    bounded = [row for row in rows if row[1] not in ANYTHING]
    if any(high != low and high in starts[tuple(key)] for low, high, *key in bounded):
        guesses.add("exclusive_end", [name], "some rows end where the next ones start")
    last = {key: max(map(_rank, lows)) for key, lows in starts.items()}
    is_last = [_rank(low) == last[tuple(key)] for low, high, *key in rows if not high]
    if is_last and "blank_end" not in guesses.options:
        if 2 * sum(is_last) > len(is_last):
            guesses.add("blank_end", "open", "a blank end is mostly in the last of its rows")
        else:
            guesses.add("blank_end", "same", "other rows start after those with a blank end")


def _rank(text: str) -> tuple[Decimal, str]:
    return Decimal(text if _PLAIN_NUMBER.fullmatch(text) else 0), text


def _guess_matching(sample: Sample, guesses: Guesses) -> None:
    name, words = sample.header, " ".join(sample.words)
    is_single_values = sample.is_numeric and not sample.has_conditions
    if is_single_values and _are_prefixes(sample):
        guesses.add("types", {name: "prefix"}, "its numbers look like the starts of longer ones")
    elif is_single_values and LOWER_BOUND.search(words) and not UPPER_BOUND.search(words):
        guesses.add("threshold", [name], "its name suggests lower bounds")
    elif not sample.is_numeric and _holds_lists(sample):
        guesses.add("lists", [name], "some of its cells list several values")
    elif _holds_networks(sample) and "longest_prefix" not in guesses.options:
        guesses.add("longest_prefix", True, "its networks differ in size, and may nest")


def _holds_networks(sample: Sample) -> bool:
    """Beside wildcards, as in a firewall, the order of the rows is what counts."""
    sizes = {text.partition("/")[2] for text in sample.texts if _NETWORK.fullmatch(text)}
    return len(sizes) > 1 and "*" not in sample.cells


def _are_prefixes(sample: Sample) -> bool:
    """They differ in length, and are named so or sorted as words are."""
    texts = sample.texts
    if not all(map(str.isdecimal, texts)) or len(set(map(len, texts))) < 2:
        return False
    is_sorted_as_text = texts == sorted(texts) != sorted(texts, key=len)
    return "prefix" in sample.words or (is_sorted_as_text and len(texts) >= _ENOUGH_ROWS)


def _holds_lists(sample: Sample) -> bool:
    """`Korea, Republic of` is no list: its parts are not cells, and are not alike."""
    known = set(sample.texts)
    return any(
        len(parts := _LIST_MARK.split(text)) > 1
        and (known.intersection(parts) or (len(set(map(len, parts))) == 1 and " " not in parts[0]))
        for text in sample.texts
    )
