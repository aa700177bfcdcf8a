"""The host's benchmark groups, at small sizes. Each must notice a wrong answer."""

import numpy as np
import pytest

from olddog import Implant, Socket
from olddog.bench.host import lookups, startup
from olddog.bench.host.ranges import make_rows
from olddog.bench.host.stopwatch import Rehearsal, _seconds_to_match
from olddog.bench.processor import simulation
from olddog.bench.processor.amaranth_device import AmaranthDevice
from olddog.bench.processor.clock_counts import DOTTED
from olddog.bench.row import Disagreement
from olddog.cli import main
from olddog.llm.recorder import Call

PEERS = {
    "oxidd": lambda: lookups.beside_oxidd(Implant.load("tutorial")),
    "searchsorted": lambda: lookups.beside_searchsorted(make_rows("sorted", 200)),
}


@pytest.mark.parametrize("peer", PEERS)
def test_lookups_are_checked_against_the_peer(peer, monkeypatch):
    monkeypatch.setattr(lookups, "_ADDRESSES", 1 << 17)
    monkeypatch.setattr(lookups, "_ADDRESSES_FOR_OXIDD", 500)
    rows = list(PEERS[peer]())
    assert "in numpy" in rows[-1].what
    assert all(peer in row.peer and row.ratio == row.value / row.peer_value for row in rows)
    monkeypatch.setattr(Implant, "lookup", lambda _, addresses: np.zeros_like(addresses))
    with pytest.raises(Disagreement, match=peer):
        list(PEERS[peer]())


@pytest.mark.slow
def test_the_startup_group_through_the_command(capsys, monkeypatch):
    monkeypatch.setattr(startup, "_RUNS", 1)
    assert main(["bench", "startup"]) == 0
    assert "| olddog lookup zebes" in capsys.readouterr().out
    monkeypatch.setattr(startup, "answer_queries", lambda *_: ["next: nowhere"])
    assert main(["bench", "startup"]) == 1


@pytest.mark.slow
def test_amaranths_simulator_agrees_with_verilator_to_the_clock(monkeypatch):
    row = simulation.beside_amaranth([DOTTED])
    assert row.ratio == row.value / row.peer_value
    true_node = AmaranthDevice._node
    monkeypatch.setattr(AmaranthDevice, "_node", lambda *arguments: true_node(*arguments) ^ 1)
    with pytest.raises(Disagreement):
        simulation.beside_amaranth([DOTTED])


def call(*steps):
    return Call([], b"", None, list(steps))


def test_steps_that_were_thrown_away_are_not_the_models_time():
    needed = call((b"ab", 0), (b"c", 0))
    assert _seconds_to_match(call((b"a", 1), (b"bc", 2), (b"wasted", 4)), needed) == 3
    assert _seconds_to_match(call((b"ab", 1), (None, 2)), call((b"ab", 0), (None, 0))) == 3
    with pytest.raises(Disagreement):
        _seconds_to_match(call((b"ab", 1), (b"d", 1), (None, 1)), needed)


class Clocked:
    """A model whose every step takes 10 on its own clock."""

    name, room, now = "clocked", None, 0

    def perf_counter(self):
        return self.now

    def write(self, messages, written, grammar):
        for token in [b" Done."] if written else ["⟨121.0.0.0⟩".encode(), " →".encode()]:
            self.now += 10
            yield token


def test_a_reply_is_split_between_the_model_and_the_socket(monkeypatch):
    model = Clocked()
    monkeypatch.setattr("olddog.bench.host.stopwatch.time", model)
    monkeypatch.setattr("olddog.llm.recorder.time", model)
    with Socket("tutorial") as socket:
        reply, collect = Rehearsal(model, socket, [], None, 99), socket.collect

        def slow_collect():
            model.now += 1
            return collect()

        monkeypatch.setattr(socket, "collect", slow_collect)
        assert (reply.bare_seconds(), reply.added_seconds(socket)) == (30, 3)
        socket.write_live("121.0.0.0", 5)
        with pytest.raises(Disagreement):
            reply.added_seconds(socket)
