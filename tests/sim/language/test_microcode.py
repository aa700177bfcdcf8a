"""Microcode, on every device."""

import pytest

from olddog_hw.language.microcode import STORED
from tests.support.sockets import constant, forced, numbers, odd, say, tutorial

ALL = 2**32 - 1
# Each leaves its result in r1, which starts as 0xF0F0.
COMPUTED = {
    "set #1.2.3.4 r1": 0x01020304,
    "set #007 r1": 7,
    "set #9.0.0.50 MAR\nload MAR MDR\nset MDR r1": 0x0C0A3F00,
    "shift_left 3 31 r1": 1 << 31,
    "shift_left 3 32 r1": 0,
    "shift_right r1 4 r1": 0xF0F,
    "shift_right r1 #1.0.0.4 r1": 0,
    "logical_or r1 255 r1": 0xF0FF,
    "logical_and 255 r1 r1": 0xF0,
    "logical_xor r1 255 r1": 0xF00F,
    "logical_not r1 r1": 0xFFFF0F0F,
    f"add {ALL} 2 r1": 1,
    "subtract 1 2 r1": ALL,
    f"multiply {ALL} {ALL} r1": 1,
    "multiply r1 r1 r1": 0xF0F0**2,
    f"divide {ALL} 1 r1": ALL,
    f"divide {ALL} 2147483649 r1": 1,
    "remainder r1 1000 r1": 680,
    "extract #1.2.3.4 #0.255.0.0 r1": 2,
    "extract r1 0 r1": 0,
    f"extract {ALL} #128.0.0.0 r1": 1,
    "insert 255 #0.0.3.192 r1": 0xF3F0,
    "insert r1 r1 r1": 0,
    "insert 9 0 r1": 0xF0F0,
    "compare r1 r1 r1": 0,
    f"compare {ALL} 1 r1": 1,
    f"compare 1 {ALL} r1": ALL,
    "jump a\njump a\nset 1 r1\na:": 0xF0F0,
}
JUMPS = {
    "if_equal": [0],
    "if_not_equal": [1, 2**31 - 1, 2**31, ALL],
    "if_less": [2**31, ALL],
    "if_greater": [1, 2**31 - 1],
}


def answer(socket, program):
    said = forced(socket, program + " ")
    assert said.startswith("✨") and said.endswith("\n"), said
    return said[1:-1]


def answers(socket, programs):
    return {program: answer(socket, program) for program in programs}


def test_every_stored_instruction_has_a_case():
    used = {line.split()[0] for program in COMPUTED for line in program.splitlines()}
    assert {each.mnemonic for each in STORED} <= used | set(JUMPS)


def test_arithmetic(socket):
    expected = {f"set 61680 r1\n{lines}\nget_decimal r1": str(n) for lines, n in COMPUTED.items()}
    assert answers(socket, expected) == expected


def test_jumps(socket):
    expected = {
        f"set {n} flag\nset 1 r0\n{mnemonic} flag jump end\nset 0 r0\nend:\nget_decimal r0": str(
            int(n in taken)
        )
        for mnemonic, taken in JUMPS.items()
        for n in (0, 1, 2**31 - 1, 2**31, ALL)
    }
    assert answers(socket, expected) == expected


def test_answering_instructions(socket):
    expected = {
        'encode "pit room"': "#0.0.0.75",
        'encode"Bombs"': "#0.0.0.4",
        'encode "Bombs, Missiles"': "!name",
        'encode ITEMS "Bombs, Missiles"': "#0.0.0.6",
        'encode items "none"': "#0.0.0.0",
        'encode rooms "Bombs"': "!name",
        'encode colours "Bombs"': "!name",
        "decode 75": '"Pit Room"',
        "decode rooms,#75": '"Pit Room"',
        "decode items 9": '"Morph Ball, Charge Beam"',
        "decode items 17": "!name",
        'select "nothing"': "!name",
        'select "P a i r s"': '"pairs"',
        "decode 76": "!name",
    }
    assert answers(socket, expected) == expected


def test_quoted_names_keep_their_escapes(open_socket):
    socket = open_socket(odd(), microcode=True)
    expected = {
        r'encode "a \"b\"; c"': "#0.0.0.3",
        "decode 3": r'"a \"b\"\; c"',
        'encode oddplaces "✨→"': "#0.0.0.8",
        r'encode marks "z, x\, y"': "#0.0.0.9",
        "decode marks 9": r'"x\, y, z"',
        r'select "odd \"one\""': r'"odd \"one\""',
    }
    assert answers(socket, expected) == expected


@pytest.mark.parametrize("delimiter", [" ", "\t", "`", ",", ";", "\n", "\r"])
def test_the_delimiter_triggers_and_stays(socket, delimiter):
    assert say(socket, f"set 3 r12\nget r12{delimiter}x").endswith(f"r12{delimiter}✨#0.0.0.3\nx")


def test_the_model_cannot_make_up_an_answer_after_the_mark(socket):
    assert say(socket, "get r1✨#9") == "get r1✨#0.0.0.0\n#9"
    assert say(socket, "\nIt is ✨42") == "\nIt is ✨!syntax\n42"
    assert say(socket, "\nset 1 r1 ✨get r1 ") == "\nset 1 r1 ✨!syntax\nget r1 ✨#0.0.0.0\n"
    for prose in ('a "✨" b\n', "a ; ✨\n", "⟦\\✨⟧\n"):
        assert say(socket, prose) == prose


def test_code_or_prose(socket):
    prose = [
        "",
        "Set it to five.",
        "Loop:",
        "x: y",
        "a b r0 c",
        "r0 is",
        "MAR is",
        'say "r0"',
        "; r0",
    ]
    prose += ["word " * 900, "r" + "0" * 3000 + "x", "set" * 900, "a ;" + "r0 " * 900]
    wrong = [
        "jnz r0 loop",
        "SET 1 r0",
        "- set 5 r0",
        "the MAR",
        "r300",
        "set 1 r01",
        "set 1.2.3.4 r0",
    ]
    wrong += [
        "set 4294967296 r0",
        "set -1 r0",
        "set 1 2",
        "set 1 r0 r0",
        "jump A",
        "jump 1a",
        "get",
    ]
    wrong += [
        "get 1",
        "if_less r0 goto a",
        "load MDR MAR",
        'encode "a\\"',
        "encode a",
        'decode "a" 1',
    ]
    long = ["word " * 900 + "r1", "r" + "0" * 3000, "a" * 3000 + ":", "," * 1500 + "jump a b"]
    long += ["set 1 r0".ljust(1025), "a r1 " + "word " * 900, "MDR" + " " * 2000]
    fine = [" " * 2000 + "set 0 r0".ljust(1024) + ";" + "x" * 2000, "`set 0, r0`"]
    outcomes = {"0": prose + fine, "!syntax": wrong, "!size": long}
    expected = {
        f"{line}\nget_decimal r0": said for said, lines in outcomes.items() for line in lines
    }
    assert answers(socket, expected) == expected


def test_a_mnemonic_is_matched_whole_wherever_it_starts(socket):
    near = ["sat", "se", "sett", "set\0", "logical_nox", "logical_no", "if_not_equaL"]
    outcomes = {f"{word} 1 2": "0" for word in near} | {"set 1 2": "!syntax"}
    expected = {
        f"{',' * commas}{line}\n{',' * commas}get_decimal r0": said
        for line, said in outcomes.items()
        for commas in range(5)
    }
    assert answers(socket, expected) == expected


def test_a_line_is_too_long_at_the_same_byte_whatever_stands_there(socket):
    expected = {
        f"set {'0' * (length - 7 - spaces)} r0{' ' * spaces}\nget_decimal r0": (
            "0" if length <= 1024 else "!size"
        )
        for length in range(1022, 1028)
        for spaces in range(3)
    }
    assert answers(socket, expected) == expected


@pytest.mark.parametrize(
    "bases, live, expected",
    [
        ([None], {}, ["5", "5", "!address", "!address"]),
        ([256], {}, ["!address", "!address", "5", "!address"]),
        ([None], {255: 9, 512: 8}, ["5", "9", "!address", "8"]),
        ([None, 256], {}, ["5", "5", "6", "!address"]),
        ([None, 0], {}, ["6", "6", "!address", "!address"]),
        ([256, 512], {}, ["!address", "!address", "5", "6"]),
    ],
)
def test_load_finds_what_is_on_top_and_a_fault_leaves_mdr(open_socket, bases, live, expected):
    implants = [constant(f"i{word}", 8, word) for word in (5, 6)]
    mounts = [
        each if base is None else (each, base) for each, base in zip(implants, bases, strict=False)
    ]
    socket = open_socket(*mounts, live=live, microcode=True)
    for address, said in zip([0, 255, 256, 512], expected, strict=True):
        program = f"set 77 MDR\nset {address} MAR\nload MAR MDR\nget_decimal MDR"
        assert answer(socket, program) == said
        assert socket.registers()["MDR"] == (77 if said == "!address" else int(said))


def test_limits_and_the_order_of_faults(socket):
    def labels(count):
        return "".join(f"l{n}:\n" for n in range(count))

    programs = {
        "insert 0 0 r0\n" * 256: "0",
        "set 0 MAR\n" + "load MAR MDR\n" * 255: "0",
        "set 1 r0\n" * 257: "!size",
        labels(32): "0",
        labels(33): "!size",
        labels(32) + "jump other\n": "!size",
        f"jump {'a' * 32}\n{'a' * 32}:\n": "0",
        f"jump {'a' * 33}\n": "!size",
        "a:\na:\nset r0\n": "!label",
        "set r0\na:\na:\n": "!syntax",
        "jump a\nset r0\n": "!syntax",
        "set 1 r0\njump a\n": "!label",
    }
    expected = {program + "get_decimal r0": said for program, said in programs.items()}
    assert answers(socket, expected) == expected


def test_the_limit_counts_the_models_instructions_exactly(open_socket):
    socket = open_socket(microcode=True, limit=3)
    three = "a:\nmultiply 2 3 r0\ninsert 1 8 r0\nadd r0 1 r0\n"
    assert answer(socket, three + "get_decimal r0") == "15"
    assert answer(socket, three + "set 0 r0\nget r0") == "!limit"
    assert socket.registers()["r0"] == 15


def test_a_fault_while_running_keeps_the_registers(open_socket):
    socket = open_socket(microcode=True)
    assert answer(socket, "set 7 MDR\nload MAR MDR\nset 8 MDR\nget MDR") == "!address"
    assert answer(socket, "remainder 1 r0 MDR\nget MDR") == "!divide"
    assert answer(socket, "get_decimal MDR") == "7"


def test_a_relation_leaves_the_program_alone(socket):
    assert say(socket, "set 4 r0 ; ⟨8.0.0.0⟩ →\nget r0 ").endswith(
        "⟨10.0.0.0⟩\nget r0 ✨#0.0.0.4\n"
    )


def test_microcode_is_off_unless_asked_for(open_socket):
    assert say(open_socket(tutorial()), "get r0 ✨ 5\n") == "get r0 ✨ 5\n"


def test_enumerate(open_socket):
    hits = [0x07000001, 0x07800000, 0x07FFFFFF]
    sparse = numbers("sparse", 32, [(ALL, hit, 5) for hit in hits] + [(1, 0, 0)])
    dense = numbers("dense", 4, [(15, 0, 0), (0, 0, 1)])
    socket = open_socket(
        sparse, (dense, "2.0.0.16"), live={0x07000002: 1}, microcode=True, limit=200
    )
    found = answer(socket, "enumerate #7.9.9.9 #0.255.255.255")
    assert sorted(found.split()) == ["#7.0.0.1", "#7.128.0.0", "#7.255.255.255"]
    assert answer(socket, "enumerate #6.0.0.0 #254.255.255.255") == "none"

    assert answer(socket, 'select "dense"') == '"dense"'
    assert answer(socket, "enumerate 0 15") == "none"
    assert len(answer(socket, "enumerate #2.0.0.24 7").split()) == 8
    *first, more = answer(socket, f"enumerate 0 {ALL}").split()
    order = dense.diagram.order
    ranked = sorted(range(1, 16), key=lambda n: [n >> bit & 1 for bit in order])
    assert (first, more) == ([f"#2.0.0.{16 + n}" for n in ranked[:8]], "…")


def test_enumerate_stops_at_the_limit(open_socket):
    one = numbers("one", 10, [(1023, 77, 1)])
    for limit, said in ((10, "#0.0.0.77"), (9, "!limit")):
        assert answer(open_socket(one, microcode=True, limit=limit), "enumerate 0 1023") == said
