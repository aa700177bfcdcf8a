"""`olddog run`"""

import os
import re

import pytest

from tests.support import olddog
from tests.support.sockets import DATA, DEVICES

MOUNTED = ["-i", "tutorial", "-i", f"{DATA / 'pairs.toml'}@0.0.0.0"]
MOUNTED += ["--live", "0.0.0.0=121.0.0.0", "--live", "1=121.0.0.0"]


def run(text, *options):
    return olddog("run", "-i", "tutorial", *options, "-", stdin=text)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["navigation", "linked-list", "names", "faults"])
def test_transcripts_come_out_unchanged(device, name):
    path = DATA / "transcripts" / f"{name}.txt"
    result = olddog("run", *MOUNTED, "--device", device, path)
    assert result.stdout == path.read_text(encoding="utf-8")
    assert result.returncode == (1 if name == "faults" else 0)
    assert "the text has" not in result.stderr


def test_answers_are_filled_in_and_a_second_run_changes_nothing():
    text = "⟨8.0.0.0⟩ → ∋ then\nget r0 ; why\nget r1 \nget r2\n"
    text += "prose\nget r3 #0.0.0.0\nget r4✨\nget r5"
    zero = "✨#0.0.0.0\n"
    filled = (
        f"⟨8.0.0.0⟩ → ⟨10.0.0.0⟩ ∋ ⟦Parlor⟧ then\nget r0 {zero}; why\nget r1 {zero}get r2\n{zero}"
        f"prose\nget r3 {zero}get r4{zero}get r5{zero}"
    )
    for given in (text, filled):
        result = run(given)
        assert (result.returncode, result.stdout) == (0, filled)


@pytest.mark.parametrize(
    ("question", "written", "right"),
    [
        ("⟨8.0.0.0⟩ →", "⟨1.1.1.1⟩", " ⟨10.0.0.0⟩"),
        ("⟨8.0.0.0⟩ ∋", " ⟦Par\\⟧lor⟧", " ⟦Landing Site⟧"),
        ("get r0 ", "✨#0.0.0.1\n", "✨#0.0.0.0\n"),
        ("get_decimal r0✨", "7\n", "0\n"),
        ("decode 8 ", '"Parlor"\n', '✨"Landing Site"\n'),
        ("get r0\n", "✨#0.0.0.1\n", "✨#0.0.0.0\n"),
    ],
)
def test_a_wrong_answer_is_replaced_and_reported(question, written, right):
    result = run(f"first\n{question}{written}last")
    assert (result.returncode, result.stdout) == (1, f"first\n{question}{right}last")
    assert re.search(r"line [23]: the text has .* but the answer is", result.stderr)


def test_a_fault_names_its_line():
    result = run("\n\n⟦room: Atlantis⟧ →")
    assert result.returncode == 1
    assert "standard input, line 3: ⟦!name⟧" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_text_saved_on_windows(encoding):
    clean = 'set 8 r0\ndecode r0\n✨"Landing Site"\n'
    result = run(clean.replace("\n", "\r\n").encode(encoding))
    assert (result.returncode, result.stdout) == (0, clean)


def test_no_microcode():
    assert run("get r0 ⟨8.0.0.0⟩ →", "--no-microcode").stdout == "get r0 ⟨8.0.0.0⟩ → ⟨10.0.0.0⟩"


def test_stats_and_waveform(tmp_path):
    waveform = tmp_path / "core.vcd"
    result = run("⟨8.0.0.0⟩ →", "--device", "verilator", "--stats", "--waveform", waveform)
    assert int(re.search(r"^clocks: (\d+)$", result.stderr, re.MULTILINE)[1]) > 20
    assert "memory_nodes_index" in waveform.read_text()
    assert "clocks:" not in run("x", "--stats").stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_waveform_on_a_full_disk_is_reported_after_the_answer():
    result = run("⟨8.0.0.0⟩ →", "--device", "verilator", "--waveform", "/dev/full")
    assert (result.returncode, result.stdout) == (2, "⟨8.0.0.0⟩ → ⟨10.0.0.0⟩")
    assert result.stderr.endswith("cannot write all of /dev/full: No space left on device\n")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--live", "5"], "ADDRESS=WORD"),
        (["--live", "0=1.2.3"], "'1.2.3' is not a word"),
        (["--device", "fpga"], "no device 'fpga'"),
        (["--limit", "0"], "instruction limit"),
        (["--waveform", "x.vcd"], "no signals"),
        (["-i", "tutorial@0.0.0.1"], "multiple of its size"),
        (["-i", "tutorial@here"], "'here' is not a word"),
        (["-i", "tutorial@0", "-i", "zebes@0"], "same addresses"),
    ],
)
def test_wrong_options_are_explained(options, cause):
    result = run("", *options)
    assert result.returncode == 2
    assert cause in result.stderr
