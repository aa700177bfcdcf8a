"""Random texts that come close to the socket language, and often miss it."""

from ipaddress import IPv6Address

from olddog_hw.language.microcode import ANSWERING, KEYWORDS, STORED, Operand
from olddog_hw.language.slips import TELLING_WORDS
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_implants.schema.notation import dotted, escape
from tests.support import slips

SCRAPS = [
    *'⟨⟩⟦⟧→∈∋✨\n\r\t `*->\\";:,.#0r—\0',
    *["->", "state", "none", "MAR", "get ", "r1", "a:", "1.2.3.4", "⟧ →", "⟩ →", "⟨8.0.0.0⟩"],
    *["[", "]", "=", "<", "-#", "?", ">=", "::"],
]
OUTLINE_WORDS = [
    *TELLING_WORDS,
    *["jump", "Jump", "JMP", "go to", "to", "The", "I", "the", "beq", "Back", "begin", "a", "é"],
    *["R1", "$r2", "r", "3", "3.", "#1.2.3.4", '"x y"', '"\\""', "#", "//", "-", "[[flag"],
]
GAPS = ["", "  ", ",", "\t", "`", ".", ": ", "#", "/", "_", "\\", ";", "\0", "→"]


def word(rng):
    edges = [0, 1, 31, 32, 255, 2**31 - 1, 2**31, 2**32 - 1, 0x79000000, 0x09000032]
    return rng.choice([rng.choice(edges), rng.getrandbits(rng.choice([3, 8, 32]))])


def name(rng, vocabulary):
    names = list(vocabulary.codes)
    if not vocabulary.flags:
        return escape(rng.choice(names))
    chosen = rng.sample(names, rng.randint(0, min(3, len(names))))
    return ", ".join(escape(each, flag=True) for each in chosen) or rng.choice(["", "none"])


def value(rng, field):
    if rng.random() < 0.02:
        return "?"
    if field.vocabulary:
        return name(rng, field.vocabulary)
    if field.bits == 128 and rng.random() < 0.7:
        groups = [rng.choice([0, 0, rng.getrandbits(16)]) for _ in range(8)]
        address = IPv6Address(b"".join(group.to_bytes(2) for group in groups))
        return rng.choice([address.compressed, address.exploded.upper(), f"::{dotted(word(rng))}"])
    near_an_end = rng.choice([0, field.last_code]) + rng.randint(-1, 1)
    code = near_an_end if rng.random() < 0.2 else rng.randint(0, field.last_code)
    if not field.scale:
        return str(code)
    bound = rng.choice(["", ">=", "<="]) if code == near_an_end else ""
    return bound + field.scale.spell(code + field.scale.minimum)


def terms(rng, implant):
    """With aliases, and without some of the fields that have a default."""
    declared, written = implant.declarations, []
    for field in implant.schema.inputs:
        others = [other for some in declared.aliases.get(field.name, {}).values() for other in some]
        if others and rng.random() < 0.3:
            written.append(f"{escape(field.name)}: {escape(rng.choice(others))}")
        elif field.name not in declared.defaults or rng.random() < 0.5:
            written.append(f"{escape(field.name)}: {value(rng, field)}")
    rng.shuffle(written)
    return written


def relation(rng, implant, *others):
    fields, other = implant.schema.inputs, rng.choice([implant, *others])
    lefts = [
        f"⟦{'; '.join(terms(rng, implant))}⟧",
        f"⟦{'; '.join([escape(other.name), *terms(rng, other)])}⟧",
        f"⟦{value(rng, rng.choice(fields))}⟧",
        f"⟨{dotted(word(rng))}⟩",
        "⟦state⟧",
    ]
    operators = rng.choices([" →", "->", " ∈", "* ∋"], [4, 1, 1, 1], k=rng.randint(1, 3))
    return rng.choices(lefts, [3, 3, 1, 2, 1])[0] + "".join(operators)


def operand(rng, kind, implants):
    register = rng.choice(["r0", "r1", "r2", "r255", "MAR", "MDR", "flag"])
    vocabulary = rng.choice([each for one in implants for each in one.schema.vocabularies])
    options = {
        Operand.REGISTER: [register],
        Operand.VALUE: [register, register, str(word(rng)), f"#{dotted(word(rng))}"],
        Operand.LABEL: ["a", "b_1"],
        Operand.VOCABULARY: [vocabulary.name.replace(" ", "")],
        Operand.QUOTED: [f'"{name(rng, vocabulary)}"', f'"{escape(rng.choice(implants).name)}"'],
    }
    return KEYWORDS.get(kind) or rng.choice(options[kind])


def instruction(rng, forms, implants):
    form = rng.choice(forms)
    return " ".join([form.mnemonic, *(operand(rng, kind, implants) for kind in form.operands)])


def program(rng, implants):
    lines = [instruction(rng, STORED, implants) for _ in range(rng.randint(0, 12))]
    for extra in ("a:", "b_1:", "Some prose; with a comment"):
        lines.insert(rng.randint(0, len(lines)), extra)
    return "\n".join(["", *lines, instruction(rng, ANSWERING, implants)]) + rng.choice(" \n✨;")


def doubtful_line(rng, implants):
    """A mistyped instruction, a sentence, or some of the words that tell the two apart."""
    if rng.random() < 0.1:
        return rng.choice(slips.PROSE + slips.FOREIGN)
    if rng.random() < 0.3:
        line = instruction(rng, STORED[-2:] + ANSWERING + STORED[:2], implants)
        return rng.choice(slips.DRESSES).format(rng.choice(slips.typos(line)))
    words = [
        rng.choice(slips.typos(each)) if rng.random() < 0.2 else each
        for each in rng.choices(OUTLINE_WORDS, k=rng.choice([0, 1, 1, 2, 2, 3, 4, 7, 8, 9]))
    ]
    words.append(rng.choice(["a", "a", "b_1", "A", "flag", "7", '"x"', '"', "jump"]))
    gaps = rng.choice([[" "], [" "], [" ", " ", *GAPS]])
    return "".join(each + rng.choice(gaps) for each in words).removesuffix(" ")


def doubtful_program(rng, implants):
    lines = ["a:", "b_1:", "add r0 1 r0", doubtful_line(rng, implants)]
    rng.shuffle(lines)
    return "\n".join([*lines, "get r0\n"])


def crowded_program(rng):
    """About as many labels and words alone on a line as there is room for."""
    names = [f"n{number}" for number in range(60)]
    labels = rng.sample(names, rng.randint(20, 33))
    words = [name for name in names if name not in labels or rng.random() < 0.03]
    lines = [f"{label}:" for label in labels] + [f"if_less r0 jump {each}" for each in labels[:9]]
    lines += [*rng.choices(words, k=30), "x" * rng.randint(32, 33)]
    rng.shuffle(lines)
    return "\n".join([*lines, "get r0\n"])


def damaged(rng, text):
    data = bytearray(text.encode())
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        scrap = rng.choice(SCRAPS).encode()
        replacements = [b"", scrap, scrap, rng.randbytes(1), bytes(data[at : at + 1]).swapcase()]
        if rng.random() < 0.03:
            replacements = [rng.choice([b" ", b"0", b"a", b"x ", b","]) * rng.randint(990, 1030)]
        data[at : at + rng.randint(0, 1)] = rng.choice(replacements)
    return bytes(data)


def partly_ascii(rng, data):
    for glyph, spelling in ASCII_SPELLING.items():
        if rng.random() < 0.8:
            data = data.replace(glyph.encode(), spelling.encode())
    return data


def noise(rng):
    pieces = [rng.choice(SCRAPS).encode()[: rng.choice([1, 2, 9, 9, 9, 9])] for _ in range(60)]
    return b"".join(pieces) + rng.randbytes(20)


def cut(rng, data):
    while data:
        size = rng.choice([1, 2, 3, 5, 8, 200])
        yield data[:size]
        data = data[size:]
