"""The `clocks` group of `olddog bench`: that it counts what it says it counts."""

import random

import pytest

import olddog
from olddog.bench.processor import clock_counts, picorv32, wide_read
from olddog.bench.row import Disagreement
from olddog_hw.language.microcode import STORED
from tests.support import ROOT


def test_the_routing_program_is_the_transcripts_last():
    text = (ROOT / "tests/data/transcripts/navigation.txt").read_text(encoding="utf-8")
    lines = [line.split("✨")[0] for line in text.splitlines()[-8:]]
    assert "".join(clock_counts.ROUTING).split("\n") == lines


def test_every_path_of_the_deep_implant_has_32_nodes():
    diagram = clock_counts.deep_implant().diagram
    assert diagram.root == diagram.nodes == 32
    assert diagram.low[1:].tolist() == diagram.high[1:].tolist() == list(range(32))


def test_every_alu_and_jump_instruction_is_counted_and_takes_three_clocks_at_most():
    counts = clock_counts.instruction_clocks()
    left_out = {stored.mnemonic for stored in STORED} - {name.split()[0] for name in counts}
    assert left_out == {"load", "multiply", "divide", "remainder"}
    assert {"add 90 12 r1", "if_less r1 jump L, taken", "if_less r1 jump L, not taken"} < {*counts}
    assert set(counts.values()) == {1, 2, 3}


def test_prose_keeps_its_clocks():
    assert clock_counts.prose_clocks() <= 1.1
    assert clock_counts.prose_clocks(microcode=True) <= 16


def test_a_read_keeps_its_clocks():
    assert 32 < clock_counts.read_clocks() <= 40


def test_a_wide_read_keeps_its_clocks():
    assert 128 < wide_read.wide_read_clocks() <= 200
    assert 128 < wide_read.wide_read_clocks(wide_read.INTERLEAVED) <= 450


@pytest.mark.parametrize(("microcode", "dotted", "named"), [(False, 400, 1800), (True, 1000, 4000)])
def test_the_arrows_keep_their_clocks(microcode, dotted, named):
    assert clock_counts.dotted_clocks(microcode=microcode) <= dotted
    assert clock_counts.named_clocks(microcode=microcode) <= named


def test_the_routing_program_keeps_its_clocks():
    assert clock_counts.routing_clocks() <= 6000


@pytest.mark.slow
def test_the_peer_walks_rightly_at_the_speed_that_its_manual_gives(monkeypatch):
    implant, rng = olddog.Implant.load("tutorial"), random.Random(0)
    for room in range(256):
        picorv32.walk_clocks(implant, room << 24 | rng.getrandbits(24))
    assert set(picorv32.instruction_clocks().values()) == {3, 5}

    monkeypatch.setattr(olddog.Implant, "lookup", lambda *_: 1)
    with pytest.raises(Disagreement, match="PicoRV32 reads"):
        picorv32.walk_clocks(implant, 0x79000000)
