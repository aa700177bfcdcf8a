"""A mistyped instruction never changes an answer unnoticed, and English is still skipped."""

import random
import re

import pytest

import olddog
from olddog_hw.language.microcode import STORED, Operand
from olddog_hw.language.settings import Settings
from olddog_sim.reference.device import ModelDevice
from tests.support import slips
from tests.support.sockets import DEVICES, forced, pairs, say, tutorial

COUNTING = """set 3 r0
set 0 r1
loop:
add r1 2 r1
subtract r0 1 r0
compare 0 r0 flag
{}
end:
done:
get_decimal r1
"""
EXAMPLES = {
    Operand.VALUE: ["1", "#1.2.3.4", "flag", "r1", "MDR"],
    Operand.REGISTER: ["flag", "r1", "MAR"],
    Operand.MAR: ["MAR"],
    Operand.MDR: ["MDR"],
    Operand.JUMP: ["jump"],
    Operand.LABEL: ["loop", "end"],
}


@pytest.fixture(scope="module", params=DEVICES)
def quick_socket(request):
    with olddog.Socket(tutorial(), pairs(), device=request.param, microcode=True) as socket:
        yield socket


def said(socket, line):
    """The program's first answer, with the line in the place of its jump."""
    return say(socket, COUNTING.format(line)).split("✨")[1].split("\n")[0]


def test_a_mistyped_jump_is_a_fault(socket):
    expected = {
        "if_less flag jump loop": "6",
        "if_les flag jump loop": "!syntax",
        "jmp loop": "!syntax",
        "bne end": "!syntax",
        "Then jump back to the loop": "2",
    }
    assert {line: said(socket, line) for line in expected} == expected


def test_other_spellings_are_faults_whatever_stands_round_them(quick_socket):
    lines = {dress.format(line) for line in slips.FOREIGN for dress in slips.DRESSES}
    for line in sorted(line for line in lines if not re.fullmatch("[a-z_]+:", line)):
        assert forced(quick_socket, f"loop:\n{line}\nend:\ndone:\nget r0 ") == "✨!syntax\n", line


def test_english_is_skipped(quick_socket):
    assert [line for line in slips.PROSE if said(quick_socket, line) != "2"] == []


def is_skipped(socket, line):
    """With a limit of one instruction, a stored line gives a fault just as an invalid one does."""
    answers = say(socket, f"loop:\nset 0 r9\n{line}\nend:\nget r9\n")
    return answers.count("✨") == 1 and "✨!" not in answers


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("share", [0.03, pytest.param(1, marks=pytest.mark.slow)])
def test_no_slip_of_one_character_or_word_is_skipped(device, share):
    rng = random.Random(13)
    lines = [
        " ".join([form.mnemonic, *(choose(EXAMPLES[kind]) for kind in form.operands)])
        for form in STORED
        for choose in (lambda examples: examples[0], rng.choice, rng.choice)
    ]
    wrong = [each for line in lines for each in slips.typos(line) if rng.random() < share]
    wrong += [dress.format(line) for line in lines for dress in slips.DRESSES]
    wrong += slips.typos("jump loop") + slips.typos("jump end") + slips.typos('select "pairs"')
    with olddog.Socket(tutorial(), pairs(), device=device, microcode=True, limit=1) as socket:
        # A quoted name by itself shows no sign of the `select` that was left out.
        assert [line for line in wrong if is_skipped(socket, line)] == ['"pairs"']


def test_a_mistyped_label_is_a_fault(quick_socket):
    for line in slips.typos("end:"):
        answer = forced(quick_socket, f"set 1 r0\njump end\nset 2 r0\n{line}\nget_decimal r0 ")
        assert answer == "✨1\n" if line.strip() == "end:" else answer.startswith("✨!"), line


def test_words_that_might_be_labels_leave_room_for_those_that_are(quick_socket):
    socket = quick_socket
    socket.reset()
    words = "".join(f"w{n}\n" for n in range(40)) + "w" * 33 + "\n"
    labels = "".join(f"l{n}:\n" for n in range(32))
    assert forced(socket, f"{words}{labels}{words}get r0 ") == "✨#0.0.0.0\n"
    assert forced(socket, f"{words}{labels}l31\nget r0 ") == "✨!syntax\n"
    assert forced(socket, f"{words}{labels}l32:\nget r0 ") == "✨!size\n"
    assert forced(socket, "end\nget r0 ") == "✨#0.0.0.0\n"
    assert forced(socket, "end:\nget r0 ") == "✨#0.0.0.0\n"


@pytest.mark.parametrize("line", ["if_les flag jump loop", "jmp loop", "bne loop", "bne end"])
def test_the_explanation_names_the_mistyped_line(line):
    device = ModelDevice()
    device.configure(Settings(microcode=True))
    device.submit(COUNTING.format(line).encode())
    assert device.collect().forced.decode() == "✨!syntax\n"
    assert device.last_trigger.line == 7
    assert repr(line) in device.last_trigger.cause
