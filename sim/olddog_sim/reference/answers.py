"""What each answering instruction says once its program has run."""

from collections.abc import Iterator, Sequence
from itertools import islice

from olddog_hw.language.microcode import Answer
from olddog_hw.language.mounts import Mount
from olddog_hw.language.syntax import MAX_HITS
from olddog_implants.diagram.diagram import TERMINAL
from olddog_implants.errors import Fault, QueryError
from olddog_implants.schema.fields import Vocabulary
from olddog_implants.schema.notation import WORD_MAX, dotted, escape, name_key, unescape
from olddog_implants.schema.terms import parse_names, spell_names

from .memory import Memory, refuse_wide


def answer(kind: Answer, operands: Sequence[int | str], memory: Memory, limit: int) -> str:
    if kind not in (Answer.GET, Answer.GET_DECIMAL, Answer.SELECT):
        refuse_wide(memory.selected)
    match kind, operands:
        case Answer.GET, [int(word)]:
            return f"#{dotted(word)}"
        case Answer.GET_DECIMAL, [int(word)]:
            return str(word)
        case Answer.ENCODE, [str(name)]:
            return f"#{dotted(memory.find_name(unescape(name))[1])}"
        case Answer.ENCODE_IN, [str(vocabulary), str(names)]:
            code = parse_names(_vocabulary(memory, vocabulary), names, on_device=True)
            return f"#{dotted(code)}"
        case Answer.DECODE, [int(code)]:
            return _decode(_vocabulary(memory, None), code)
        case Answer.DECODE_IN, [str(vocabulary), int(code)]:
            return _decode(_vocabulary(memory, vocabulary), code)
        case Answer.ENUMERATE, [int(pattern), int(mask)]:
            found = _addresses(memory.selected, pattern, mask, limit) if memory.selected else ()
            hits = [f"#{dotted(address)}" for address in islice(found, MAX_HITS + 1)]
            return " ".join(hits[:MAX_HITS] + ["…"] * (len(hits) > MAX_HITS)) or "none"
        case Answer.SELECT, [str(name)]:
            mount = memory.mounts.by_name.get(name_key(unescape(name)))
            if mount is None:
                raise QueryError(Fault.NAME, f"no implant is called {unescape(name)!r}")
            memory.select(mount)
            return f'"{escape(mount.implant.name)}"'
    raise NotImplementedError(kind)


def _vocabulary(memory: Memory, name: str | None) -> Vocabulary:
    for vocabulary in memory.vocabularies:
        if name is None or name_key(unescape(name)) == name_key(vocabulary.name):
            return vocabulary
    raise QueryError(
        Fault.NAME, f"there is no vocabulary {name!r}" if name else "nothing has names"
    )


def _decode(vocabulary: Vocabulary, code: int) -> str:
    names = spell_names(vocabulary, code)
    if names is None:
        raise QueryError(Fault.NAME, f"none of the {vocabulary.name} has the code {code}")
    return f'"{names}"'


def _addresses(mount: Mount, pattern: int, mask: int, limit: int) -> Iterator[int]:
    """Those that agree with `pattern` outside `mask` and hold a non-zero word, depth first."""
    diagram = mount.implant.diagram

    def below(level: int, node: int, word: int, address: int) -> Iterator[int]:
        nonlocal limit
        if node == TERMINAL and word == 0:
            return
        if level == len(diagram.order):
            yield address
            return
        bit = diagram.order[level]
        choices = (0, 1 << bit) if mask >> bit & 1 else (pattern & 1 << bit,)
        if node == TERMINAL or diagram.bit[node] != bit:
            for choice in choices:
                empty = True
                for hit in below(level + 1, node, word, address | choice):
                    empty = False
                    yield hit
                if empty:  # the bit changes nothing, so its other half is empty too
                    return
            return
        if limit == 0:
            raise QueryError(Fault.LIMIT, "the search needs more nodes than the limit allows")
        limit -= 1
        for choice in choices:
            child = diagram.high.item(node) if choice else diagram.low.item(node)
            toggle = diagram.toggle.item(node) & WORD_MAX if choice else 0
            yield from below(level + 1, child, word ^ toggle, address | choice)

    if (pattern ^ mount.start) & ~mask < mount.size:
        yield from below(0, diagram.root, diagram.root_toggle & WORD_MAX, mount.start)
