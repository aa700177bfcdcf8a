"""Ways to get an instruction wrong, and English that may stand beside one."""

from functools import cache

# Each is meant to do something, in a program with the labels `loop`, `end` and `done`.
FOREIGN = [
    *["jmp loop", "JMP LOOP", "JUMP loop", "Jump loop", "Jump to end", "goto end", "GOTO 10"],
    *["go to loop", "Go to end", "jmp Loop", "jmp .loop", "jump_to end", "jump(loop)", "j end"],
    *["jumploop", "jump_end", "jump-end", "jnz loop", "JNE end", "b loop", "br end", "bra end"],
    *["branch loop", "branch to end", "call done", "beq r0 r1 loop", "bne flag, 0, end"],
    *["bnez flag loop", "cbz flag end", "if less flag jump loop", "if not equal flag jump end"],
    *["if_zero flag goto end", "if flag < 0 goto loop", "if (flag != 0) jump end;"],
    *["If_less flag jump loop", "if_les flag jump to loop", "IF_LESS FLAG JUMP LOOP"],
    *["mov 1 flag", "mov flag, 1", "mov MAR, #1.2.3.4", "cmp 0 1 flag", "cmp $r0, $r1"],
    *["mov %r1, 5", "inc R1", "INC R1", "clear flag", "SET 1 R0", "Set 1 flag", "LOAD mar mdr"],
    *["shift left 1 2 flag", "r1 = r1 + 2", "r1=r1+2", "r1 += 2", "r1++", "flag = 0", "MAR = 5"],
    *["add(r0, 1, r0)", "halt", "HALT", "hlt", "ret", 'Select "pairs"', "start: jump end"],
    *["Step 3: jump loop", "Start: jump end", "• jump loop", "start: set 1 flag"],
]
# What may stand round an instruction, right or wrong.
DRESSES = [
    *["{}", "{}.", "{}:", "`{}`", "**{}**", "- {}", "* {}", "> {}", "3. {}", "10 {}", "3) {}"],
    *["{} ; a note", "{} # go round until the counter is down to 0", "{} // as above, r0 is 1"],
]
PROSE = [
    *["Now we loop until it is done", "Check the flag", "Then jump back to the loop", "Done"],
    *["That is the end", "the loop", "Done.", "All done", "The end", "Main loop", "Loop:", "End"],
    *["```", "```text", "```asm", "~~~", "---", "## Main loop", "# loop", "### Step 2", "ok"],
    *["**Step 1:** set up the counter", "1. Set the counter to 3.", "- r0: counter", "r0 is 5"],
    *["- r1: total for the loop", "r1 = total", "Increment r1.", "Initialize r0:", "Check flag"],
    *["Add 2 to r1.", "- r0: item_count", "Jump back", "Go on", "Go to sleep", "Call me"],
    *["Otherwise, jump to end.", "If the flag is less, jump back to the loop.", "Begin the sum"],
    *["Here is the program:", "The answer is 6.", "Result: 6", 'Answer: "Parlor"', '"Parlor"'],
    *['Select the implant "pairs":', 'Now select "pairs".', "Decode the result", "Jumping ahead"],
    *["We repeat this until we are done", "It has to be done", "Set the flag", "| flag | 0 |"],
    *["// jump loop", "# set 1 flag", "; jmp loop", "[[flag: 1]]", "寄存器r0保存计数", "Got it"],
]


@cache
def typos(line):
    """Each character dropped, doubled, swapped, changed or in the other case, or with another
    before it; and each word dropped, doubled, or in capitals."""
    found = []
    for at in range(len(line) + 1):
        head, here, tail = line[:at], line[at : at + 1], line[at + 1 :]
        middles = ["", here * 2, here.swapcase(), *(each + here for each in "ex1_-. "), *"ex1_-. "]
        found += [head + middle + tail for middle in middles]
        found.append(head + tail[:1] + here + tail[1:])
    words = line.split()
    for at, word in enumerate(words):
        for others in ([], [word, word], [word.upper()], [f"${word}"], [f"%{word}"]):
            found.append(" ".join([*words[:at], *others, *words[at + 1 :]]))
    return sorted({*found, line.upper()} - {line})
