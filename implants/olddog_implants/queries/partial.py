"""What can be said of a query that leaves inputs out. `known` holds the codes of the others.

Only the codes that a query can spell count: a field's names, any set of its flags, or numbers up
to its last code.
"""

from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

import numpy as np

from ..diagram.batches import read_each
from ..diagram.domains import Domain, cube, cubes, listed
from ..diagram.sweeps import changes, constant_reading, covered_addresses
from ..diagram.words import Words, from_octets, kind_for
from ..implant import Implant
from ..schema.fields import Field

_SAMPLES = 2048
# Two sets of flags can alternate from one code to the next, over billions of codes.
_MOST_FLAG_RANGES = 4096

_name_domains: WeakKeyDictionary[Implant, dict[str, Domain]] = WeakKeyDictionary()


def needed(implant: Implant, known: Mapping[str, int]) -> list[str]:
    """The inputs that can still change the answer, or whether there is one; most telling first."""
    region = _region(implant, known)
    fields = [
        field
        for field in implant.schema.inputs
        if field.name not in known
        and changes(implant.diagram, region, _mask(field), _first_code(field) << field.shift)
    ]
    if len(fields) > 1:
        addresses = covered_addresses(implant.diagram, region, _SAMPLES)
        fields.sort(key=lambda field: -_influence(implant, field, addresses))
    return [field.name for field in fields]


def some_query(implant: Implant, known: Mapping[str, int]) -> dict[str, int] | None:
    """A code for every input, such that a rule covers the query. None if no rule covers any."""
    inputs = implant.schema.inputs
    if all(0 <= known.get(field.name, -1) <= field.top for field in inputs):
        address = sum(known[field.name] << field.shift for field in inputs)
        is_covered = implant.diagram.read(address).covered
        return {field.name: known[field.name] for field in inputs} if is_covered else None
    addresses = covered_addresses(implant.diagram, _region(implant, known), 1)
    if not len(addresses):
        return None
    return {field.name: field.extract(int(addresses[0])) for field in implant.schema.inputs}


def cases(
    implant: Implant, known: Mapping[str, int], field: str, most: int
) -> list[list[range]] | None:
    """The covered codes of one input, grouped by their answer, when no other input is needed.

    Each range of a number or a date is a group of its own. None if there are more than `most`
    groups, or if sets of flags fall into thousands of ranges.
    """
    varied = _input(implant, field)
    others = (other for other in implant.schema.inputs if other is not varied)
    address = sum(known.get(other.name, _first_code(other)) << other.shift for other in others)
    runs = _name_runs if _holds_names(varied) else _block_runs
    groups: dict[int, list[range]] = {}
    for count, (codes, reading) in enumerate(_joined(runs(implant, varied, address))):
        if reading & implant.diagram.covered_mask:
            groups.setdefault(reading if varied.vocabulary else codes.start, []).append(codes)
        if len(groups) > most or (varied.is_flags and count >= _MOST_FLAG_RANGES):
            return None
    return list(groups.values())


def same_answer(implant: Implant, known: Mapping[str, int], field: str, codes: range) -> bool:
    """Whether consecutive codes of one input answer alike, whatever the unknown inputs are."""
    varied = _input(implant, field)
    bits = _bits(implant, varied)
    start, stop = (min(max(end, 0), varied.last_code + 1) for end in (codes.start, codes.stop))
    if _holds_names(varied):
        named = _name_codes(implant, varied)
        addresses = named[(named >= start) & (named < stop)] << varied.shift
        if not len(addresses):
            return True
        first, among = int(addresses[0]), listed(bits, addresses)
    else:
        free = _free_bits(varied)
        blocks = [
            (code << varied.shift, (low & free) << varied.shift)
            for code, low in _aligned_blocks(start, stop)
            if not code & ~free
        ]
        if not blocks:
            return True
        first, among = blocks[0][0], cubes(bits, blocks)
    others = [domain for domain in _region(implant, known) if bits[0] not in domain]
    return not changes(implant.diagram, [*others, among], _mask(varied), first)


def _influence(implant: Implant, field: Field, addresses: Words) -> int:
    """How many of the addresses change their answer when the field gets a code at random."""
    random = np.random.RandomState(0)  # whose stream is the same in every numpy
    if _holds_names(field):
        codes = random.choice(_name_codes(implant, field), len(addresses))
    elif kind_for(field.bits) is object:
        octets = random.randint(0, 256, (len(addresses), field.bits // 8 + 1), np.uint8)
        codes = from_octets(octets).astype(object) & _free_bits(field)
    else:
        codes = random.randint(0, field.top + 1, len(addresses), np.int64) & _free_bits(field)
    if field.last_code < field.top:
        codes %= field.last_code + 1
    changed = addresses & ~_mask(field) | codes.astype(addresses.dtype) << field.shift
    return int((read_each(implant.diagram, addresses) != read_each(implant.diagram, changed)).sum())


def _name_runs(implant: Implant, field: Field, address: int) -> Iterator[tuple[range, int]]:
    codes = _name_codes(implant, field)
    readings = read_each(implant.diagram, address | codes << field.shift)
    breaks = (np.diff(codes) != 1) | (readings[1:] != readings[:-1])
    starts = np.flatnonzero(np.insert(breaks, 0, True))
    for start, stop in zip(starts, [*starts[1:], len(codes)], strict=True):
        yield range(codes[start], codes[stop - 1] + 1), int(readings[start])


def _block_runs(implant: Implant, field: Field, address: int) -> Iterator[tuple[range, int]]:
    """Halves the codes of a number or of flags until each block has one reading."""
    free = _free_bits(field)
    waiting = [(0, field.top)]
    while waiting:
        start, low = waiting.pop()
        if start & ~free or start > field.last_code:
            continue
        fixed, reading = address | start << field.shift, None
        if not low & ~free and start + low <= field.last_code:
            reading = constant_reading(implant.diagram, fixed, low << field.shift)
        if reading is None:
            waiting += [(start + (low >> 1) + 1, low >> 1), (start, low >> 1)]
        else:
            yield range(start, start + low + 1), reading


def _joined(runs: Iterator[tuple[range, int]]) -> Iterator[tuple[range, int]]:
    codes, reading = next(runs)
    for next_codes, next_reading in runs:
        if (next_codes.start, next_reading) == (codes.stop, reading):
            codes = range(codes.start, next_codes.stop)
        else:
            yield codes, reading
            codes, reading = next_codes, next_reading
    yield codes, reading


def _aligned_blocks(start: int, stop: int) -> Iterator[tuple[int, int]]:
    """Each block's first code, and the mask of the low bits that vary within it."""
    while start < stop:
        size = 1 << (stop - start).bit_length() - 1
        size = min(size, start & -start or size)
        yield start, size - 1
        start += size


def _region(implant: Implant, known: Mapping[str, int]) -> list[Domain]:
    region = []
    for field in implant.schema.inputs:
        bits = _bits(implant, field)
        if field.name in known:
            region.append(cube(bits, known[field.name] << field.shift))
        elif _holds_names(field):
            built = _name_domains.setdefault(implant, {})
            if field.name not in built:
                built[field.name] = listed(bits, _name_codes(implant, field) << field.shift)
            region.append(built[field.name])
        elif field.last_code < field.top:
            blocks = _aligned_blocks(0, field.last_code + 1)
            region.append(
                cubes(bits, [(at << field.shift, low << field.shift) for at, low in blocks])
            )
        else:
            region.append(cube(bits, 0, _free_bits(field) << field.shift))
    return region


def _name_codes(implant: Implant, field: Field) -> Words:
    """In rising order, and of a type that holds a whole address."""
    assert field.vocabulary
    return np.fromiter(field.vocabulary.codes.values(), kind_for(implant.schema.input_bits))


def _holds_names(field: Field) -> bool:
    return bool(field.vocabulary and field.vocabulary.codes and not field.is_flags)


def _free_bits(field: Field) -> int:
    """Of a number or of flags, the bits that a query can set."""
    return sum(field.vocabulary.codes.values()) if field.vocabulary else field.top


def _first_code(field: Field) -> int:
    if field.vocabulary and _holds_names(field):
        return next(iter(field.vocabulary.codes.values()))
    return 0


def _mask(field: Field) -> int:
    return field.top << field.shift


def _bits(implant: Implant, field: Field) -> tuple[int, ...]:
    """The field's address bits, in the diagram's order."""
    return tuple(bit for bit in implant.diagram.order if _mask(field) >> bit & 1)


def _input(implant: Implant, name: str) -> Field:
    return {field.name: field for field in implant.schema.inputs}[name]
