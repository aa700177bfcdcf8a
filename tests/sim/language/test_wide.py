"""Implants past 32 bits, on every device."""

import pytest

import olddog
from olddog_implants.errors import Fault
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.sim.language.test_relations import ADVICE, answers
from tests.support.sockets import echo, forced, pairs, say, tutorial, wide

TOP = 2**128 - 1
DOCUMENTATION = 0x20010DB8 << 96
NOT_ADDRESSES = [
    *[":", ":::", "1:", ":1", "::1:", ":1::", "1::2::3", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7:8:9"],
    *["1:2:3:4::5:6:7:8", "12345::", "g::", "::1%eth0", "::/0", "[::1]", "1.2.3.4::", ":: 1"],
    *["::1.2.3", "::1.2.3.256", "1:2:3:4:5:6:7:1.2.3.4", "1.2.3.4", "abcd", "", "-1"],
]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        (
            Field("x", 128),
            {str(n): n for n in (0, 9, 10, 2**32 - 1, 2**32, 2**64, 10**38, TOP)}
            | {"0" * 200 + "7": 7, "::": 0, "::1": 1, "1::": 1 << 112}
            | {"2001:DB8::a:0b": DOCUMENTATION | 0xA000B, "::ffff:1.2.3.04": 0xFFFF01020304}
            | {"2001:db8:0:0:0:0:0:1": DOCUMENTATION | 1, "2001:db8:0:0:0:0:0::": DOCUMENTATION}
            | {":".join(["ffff"] * 6 + ["255.255.255.255"]): TOP}
            | dict.fromkeys([str(TOP + 1), str(2**136), str(2**160 + 5), "9" * 300], "!range")
            | dict.fromkeys(NOT_ADDRESSES, "!syntax"),
        ),
        (
            Field("x", 33),
            {str(2**33 - 1): 2**33 - 1, "0.0.1.2": 258, str(2**33): "!range", "::1": "!syntax"},
        ),
        (
            Field("x", 64, scale=Scale(places=2, minimum=-(2**63))),
            {"-0.05": "-0.05", "-0": "0.00", "+19.990": "19.99", "7": "7.00"}
            | {n: n for n in ("-92233720368547758.08", "92233720368547758.07")}
            | dict.fromkeys(["-92233720368547758.09", "92233720368547758.08", "1.001"], "!range")
            | dict.fromkeys(["-" + "9" * 80, ">=92233720368547758.07"], "!range")
            | dict.fromkeys(["", "-", "1.", ".5", "0.0.0.1", "--1", "::1"], "!syntax"),
        ),
        (
            Field("x", 4, scale=Scale(minimum=10**30, open_below=True, open_above=True)),
            dict.fromkeys(["0.0.0.1", "-" + "9" * 80, f"<={10**30}", "<=5"], 10**30)
            | dict.fromkeys(["9" * 80, f">={10**30 + 15}"], 10**30 + 15)
            | {str(10**30 + 3): 10**30 + 3, f">={10**30 + 14}": "!range"},
        ),
        (
            Field("x", 128, scale=Scale(places=9, minimum=-TOP)),
            {n: n for n in ("-340282366920938463463374607431.768211455", "-0.000000001")}
            | {"0": "0.000000000", "0.000000001": "!range"},
        ),
        (
            Field("x", 100, Vocabulary("v", {"low": 1, "high": 1 << 99 | 1})),
            {"LOW": "low", "high": "high", "1": "!name", "?": "!missing"},
        ),
        (
            Field("x", 128, Vocabulary("v", {f"f{n}": 1 << n for n in range(128)}, flags=True)),
            {"f127, f0,f32, f31": "f0, f31, f32, f127", "": "none", "f128": "!name"},
        ),
    ],
)
def test_wide_fields(open_socket, field, values):
    """Between two others, so that the field straddles words."""
    socket = open_socket(echo("wide", Field("a", 30), field, Field("z", 7)))
    expected = {
        f"⟦z: 127; x: {value}; a: 5⟧ →": (
            f" ⟦{said}⟧" if str(said).startswith("!") else f" ⟦a: 5; x: {said}; z: 127⟧"
        )
        for value, said in values.items()
    }
    assert answers(socket, expected) == expected


def test_the_widest_implant(open_socket):
    socket = open_socket(echo("widest", Field("x", 128), Field("y", 128)))
    for terms in f"x: {TOP}; y: 0", f"x: {2**127 + 12345}; y: {TOP - 2**64}":
        assert forced(socket, f"⟦{terms}⟧ →") == f" ⟦{terms}⟧"


def test_words_do_not_reach_a_wide_implant(open_socket):
    socket = open_socket(wide(), tutorial(), (pairs(), "9.0.0.0"), live={0: 1}, microcode=True)
    expected = {
        "⟨0.0.0.1⟩ →": " ⟨!width⟩",
        "⟦tcp⟧ ∈": " ⟨!width⟩",
        "⟨0.0.0.1⟩ ∋": " ⟦!width⟧",
        "⟦state⟧ →": " ⟦!width⟧",
        "⟨0.0.0.0⟩ →": " ⟨0.0.0.1⟩",
        "⟨9.0.0.50⟩ →": " ⟨12.10.63.0⟩",
    }
    programs = ["set 1 MAR\nload MAR MDR\nget MDR", 'encode "tcp"', "decode 1", "enumerate 0 1"]
    expected |= {f"{program} ": "✨!width\n" for program in programs}
    assert answers(socket, expected) == expected
    with pytest.raises(olddog.QueryError, match="named queries only") as error:
        socket.read(1)
    assert error.value.fault == Fault.WIDTH
    say(socket, 'select "tutorial"\n')
    assert forced(socket, "⟦room: Construction Zone⟧ →") == ADVICE
    assert socket.read("121.0.0.0") == 0x7F000001


def test_a_lone_wide_bank_is_not_walked_by_load(open_socket):
    socket = open_socket(wide(), microcode=True)
    assert forced(socket, "load MAR MDR\nget MDR ") == "✨!width\n"


def test_a_wide_query_is_saved_half_way(open_socket):
    socket = open_socket(echo("two", Field("x", 70), Field("y", 70)), microcode=True)
    say(socket, f"⟦x: {2**69}; y: 1")
    saved = socket.save()
    say(socket, "\n⟦y: 3; x: 77⟧ →")
    socket.restore(saved)
    assert forced(socket, "2⟧ →") == f" ⟦x: {2**69}; y: 12⟧"


@pytest.mark.parametrize("options", [{"base": 0}, {"live": {0: 1}}])
def test_the_host_refuses_windows_and_live_words(options):
    mount = (wide(), 0) if "base" in options else wide()
    with pytest.raises(olddog.OlddogError, match="wider than 32 bits, so it answers named queries"):
        olddog.Socket(mount, live=options.get("live"))
