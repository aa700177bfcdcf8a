"""Named implants, `?`, defaults, aliases and open ends, on every device."""

import datetime

import pytest

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.sim.language.test_relations import ADVICE, answers
from tests.support.sockets import declared, echo, forced, pairs, say, tutorial

REGIONS = Vocabulary("regions", {"UK": 0, "DE": 1, "?": 2})
EXTRAS = Vocabulary("extras", {"fragile": 1, "cold": 2}, flags=True)


def rates(name="rates", spare_bits=1):
    fields = [Field("from", 2, REGIONS), Field("to", 2, REGIONS), Field("extras", 2, EXTRAS)]
    return declared(
        echo(name, *fields, Field("spare", spare_bits), Field("kg", 4)),
        aliases={"to": {"UK": ["Britain", "G, B"]}, "extras": {"cold": ["chilled"]}},
        defaults={"from": "DE", "extras": "fragile", "spare": "1"},
    )


def said(origin="DE", to="UK", extras="fragile", spare=1, kg=2):
    return f" ⟦from: {origin}; to: {to}; extras: {extras}; spare: {spare}; kg: {kg}⟧"


@pytest.mark.parametrize("spare_bits", [1, 90])
def test_defaults_aliases_and_what_is_not_given(open_socket, spare_bits):
    expected = {
        "⟦to: UK; kg: 2⟧ →": said(),
        "⟦kg: 2; to: BRITAIN; from: UK; spare: 0⟧ →": said(origin="UK", spare=0),
        "⟦to: G, B; kg: 2; extras: chilled, fragile⟧ →": said(extras="fragile, cold"),
        "⟦to: UK; kg: 2; extras: none⟧ →": said(extras="none"),
        "⟦to: UK; kg: 2; extras:⟧ →": said(extras="none"),
        "⟦to: ?; kg: 2⟧ →": said(to="?"),
        "⟦to: UK; kg: 2; from: Britain⟧ →": " ⟦!name⟧",
        "⟦to: UK; kg: ?⟧ →": " ⟦!missing⟧",
        "⟦to: UK; kg: 2; spare: ? ⟧ →": " ⟦!missing⟧",
        "⟦to: UK; kg: 2; extras: ?⟧ →": " ⟦!missing⟧",
        "⟦extras: cold, ?; to: Mars⟧ →": " ⟦!missing⟧",
        "⟦to: Mars; kg: ?⟧ →": " ⟦!name⟧",
        "⟦to: UK; kg: ??⟧ →": " ⟦!syntax⟧",
        "⟦to: UK; kg: 2; spare: 1; spare: 1⟧ →": " ⟦!field⟧",
        "⟦to: UK⟧ →": " ⟦!field⟧",
    }
    assert answers(open_socket(rates(spare_bits=spare_bits)), expected) == expected


@pytest.mark.parametrize("microcode", [False, True])
def test_a_query_can_name_its_implant(open_socket, microcode):
    one = declared(echo("a: b; c", Field("n", 2)), defaults={"n": "3"})
    mounts = tutorial(), rates(), rates("wide rates", 90), (pairs(), "9.0.0.0"), one
    expected = {
        "⟦rates; to: UK; kg: 2⟧ →": said(),
        "⟦room: Construction Zone⟧ →": ADVICE,
        "⟦ WideRates ;to: DE; kg: 9⟧ →": said(to="DE", kg=9),
        "⟦tutorial; room: Construction Zone⟧ →": ADVICE,
        "⟦pairs; cell: 50⟧ →": " ⟦key: 12; value: 10; link: 63; spare: 0⟧",
        "⟦a\\: b\\; c⟧ →": " ⟦n: 3⟧",
        "⟨121.0.0.0⟩ →": " ⟨127.0.0.1⟩",
    }
    refused = [
        "rate; to: UK; kg: 2",
        "rates; room: Climb",
        "rates",
        "rates;",
        "rates; rates; to: UK; kg: 2",
        "room: Climb; rates",
        "rates; state",
        "; room: Climb",
    ]
    expected |= {f"⟦{text}⟧ →": " ⟦!field⟧" for text in refused}
    assert answers(open_socket(*mounts, microcode=microcode), expected) == expected


def test_a_name_may_look_like_a_query(open_socket):
    names = Vocabulary("v", {"x: a": 1, "a": 2, "x: b; y, z": 3})
    expected = {"⟦X: a⟧ ∈": " ⟨0.0.0.1⟩", "⟦x: b; y, z⟧ ∈": " ⟨0.0.0.3⟩", "⟦x: a⟧ →": " ⟦x: a⟧"}
    assert answers(open_socket(echo("x", Field("x", 2, names))), expected) == expected


def test_the_most_pieces_that_brackets_hold(open_socket):
    flag = Vocabulary("v", {"f": 1}, flags=True)
    letters = "abcdeghijklmnopqrstuvwxyz!$%&'()*+-./0123456789=?@^_{|}~"
    socket = open_socket(echo("x", *(Field(name, 1, flag) for name in letters)), microcode=True)
    empty = "".join(f"{name}:;" for name in letters[1:])
    full = f"{empty}a:{'f,' * 600}"[:1023] + " "
    expected = "; ".join(f"{name}: {'f' if name == 'a' else 'none'}" for name in letters)
    assert say(socket, f"set 7 r0\n⟦{full.rstrip(', ').ljust(1024)}⟧ →").endswith(f" ⟦{expected}⟧")
    assert forced(socket, f"\n⟦{full.rstrip(', ').ljust(1025)}⟧ →") == " ⟦!size⟧"
    assert forced(socket, "\nget_decimal r0 ") == "✨7\n"


def test_a_state_at_an_open_end_is_a_bound_and_reads_back(open_socket):
    new_year = datetime.date(2024, 1, 1).toordinal()
    fields = [
        Field("weight", 9, scale=Scale(places=1, open_above=True)),
        Field("day", 4, scale=Scale(date=True, minimum=new_year, open_below=True)),
    ]
    socket = open_socket(echo("parcels", *fields))
    for word, state, bare in [
        (511 << 4, "weight: >=51.1; day: <=2024-01-01", "weight: 51.1; day: 2024-01-01"),
        (15, "weight: 0.0; day: 2024-01-16", "weight: 0.0; day: 2024-01-16"),
    ]:
        socket.state = word
        assert say(socket, "⟦state⟧ → →") == f"⟦state⟧ → ⟦{state}⟧ → ⟦{bare}⟧"
        assert forced(socket, f"⟦{state}⟧ →") == f" ⟦{bare}⟧"
    faults = {">=70": "", ">=51": "!range", "<=0": "!range", "<=51.1": "!range"}
    faults |= dict.fromkeys([">51.1", ">=", "=>51.1", ">= 51.1", ">=>=60"], "!syntax")
    expected = {
        f"⟦weight: {value}; day: 2024-01-02⟧ →": f" ⟦{fault or 'weight: 51.1; day: 2024-01-02'}⟧"
        for value, fault in faults.items()
    }
    assert answers(socket, expected) == expected
