"""The `rom` and `silicon` groups of `olddog bench`, on a design that is quick to place."""

import logging

import numpy as np
import pytest

import olddog
from olddog.bench.fpga.placing import place
from olddog.bench.fpga.rom import check
from olddog.bench.row import Disagreement
from olddog_hw.boards import BOARDS
from olddog_hw.rom import Rom
from olddog_hw.rom.export import rom_to_verilog


def exported(name, lanes):
    implant = olddog.Implant.load(name)
    rom = Rom(implant, lanes=lanes)
    return implant, rom, rom_to_verilog(rom, implant, "olddog_rom")


def test_the_exported_verilog_gives_the_hosts_words_and_a_wrong_or_late_one_is_noticed():
    implant, rom, verilog = exported("tutorial", 2)
    assert "initial begin" not in verilog
    addresses = np.random.default_rng(0).integers(1 << 32, size=20_000, dtype=np.uint32)
    words = implant.lookup(addresses)
    assert len(np.unique(words)) > 10
    check(verilog, addresses, words, 2, rom.latency)
    with pytest.raises(Disagreement, match="every clock"):
        check(verilog, addresses, words, 2, rom.latency - 1)
    words[-1] ^= 1
    with pytest.raises(Disagreement, match="differ from the host's"):
        check(verilog, addresses, words, 2, rom.latency)


@pytest.mark.slow
def test_a_placement_is_cached_and_made_again_if_damaged(tmp_path, monkeypatch, caplog):
    verilog = exported("tutorial", 1)[2]
    monkeypatch.setenv("OLDDOG_CACHE", str(tmp_path))
    caplog.set_level(logging.INFO, "olddog")

    def placed():
        caplog.clear()
        widths = {"ADDRESS_BITS": 32, "WORD_BITS": 32}
        return place(BOARDS["icebreaker"], verilog, "rom_measured.v", widths), bool(caplog.text)

    first, ran = placed()
    assert ran and first.fmax_mhz > 24 and 300 < first.logic_used < 5280
    assert placed() == (first, False)
    [entry] = tmp_path.glob("placements/*.json")
    entry.write_text("{")
    assert placed() == (first, True)
