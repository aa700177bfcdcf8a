"""Checked replies about addresses and long numbers, with no model."""

from functools import cache

import pytest

from olddog import Chat, Socket
from olddog.chat.conversation import Conversation
from olddog.chat.setup import ChatOptions, ChatSetup
from olddog_implants.schema.fields import Field, Vocabulary
from tests.support.models.scripted_ranker import ScriptedRanker
from tests.support.sockets import echo
from tests.support.wide_implants import BIG, firewall, ledger, routes

A, B = "10.0.0.1", "192.168.1.7"
FIRST = f"Is tcp from {A} port 5000 to {B} port 443 allowed?"
WHOLE = f"{A}; {B}; 5000; 443; tcp"


@cache
def hosts():
    names = Vocabulary("host", {A: 0, "localhost": 1})
    return echo("hosts", Field("host", 1, names), Field("port", 16))


@cache
def setup(make):
    return ChatSetup(ChatOptions())


def last_turn(make, turns):
    """` >> ` parts the turns."""
    with Socket(make()) as socket:
        chat = Conversation(socket, None, setup(make).briefing(socket), ChatOptions())
        *_, turn = map(chat.say, turns.split(" >> "))
    return turn


def gist(make, turns):
    """The values of the last turn's queries, or else its outcome."""
    turn = last_turn(make, turns)
    if turn.outcome != "answered":
        return turn.outcome
    queries = (answer.query.split("; ") for answer in turn.answers)
    return " | ".join("; ".join(term.partition(": ")[2] for term in terms) for terms in queries)


@pytest.mark.parametrize(
    ("turns", "wanted"),
    [
        (FIRST, WHOLE),
        (f"to {B} port 443 from {A} port 5000 over TCP", WHOLE),
        (f"tcp {A}:5000 -> {B}:443", WHOLE),
        (f"destination {B} source {A} destination port 443 source port 5000, tcp", WHOLE),
        (f"tcp, 443 as the dst port, {B} is the target, 5000 as my sport, {A} as the src", WHOLE),
        (f"src={A} dst={B} sport=5000 dport=443 proto=tcp", WHOLE),
        (f"tcp from source port 5000 to {B} port 443 >> {A}", WHOLE),
        (f"{FIRST} >> And to port 22?", WHOLE.replace("443", "22")),
        (f"{FIRST} >> Change the source to 11.0.0.1", WHOLE.replace(A, "11.0.0.1")),
        (f"{FIRST} >> Change the source port to 53", WHOLE.replace("5000", "53")),
        (f"{FIRST} >> Change it from {A} to 11.0.0.1", "asked"),
        (f"{FIRST} >> And port 22?", "asked"),
        (f"{FIRST} >> And the other way over udp?", "asked"),
        (f"{FIRST} >> And from 10.0.0.300 to port 22?", "asked"),
        (f"{FIRST} >> And from 010.0.0.1 to port 22?", "asked"),
        (f"{FIRST} >> And from 2001:db8::1 to port 22?", "declined"),
        (f"{FIRST} >> And 2001:db8::1?", "asked"),
        (f"tcp {A} {B} 5000 443", "asked"),
        (f"tcp to {B} from {A} on port 443", "asked"),
        (f"tcp from 10.0.0.0/8 to {B} port 443", "asked"),
        (f"tcp from {A}-10.0.0.9 to {B} port 443", "asked"),
        (f"tcp from {A} port 443 to {B}", "listed"),
        (f"tcp from {A} to {B} port 70000", "declined"),
    ],
)
def test_a_firewall(turns, wanted):
    assert gist(firewall, turns) == wanted


@pytest.mark.parametrize(
    ("turns", "wanted"),
    [
        ("What is the action for 2001:db8::12:30?", "2001:db8::12:30; 443"),
        ("action at 12:30 for 2001:DB8:0:0:0:0:0:5, port 80", "2001:db8::5; 80"),
        ("action for [2001:db8::1]:8080", "2001:db8::1; 8080"),
        ("action for address:2001:db8::1.", "2001:db8::1; 443"),
        ("action for ::1", "::1; 443"),
        ("action for 2001:db8::1 and 2002::1", "2001:db8::1; 443 | 2002::1; 443"),
        (f"action for address {0x20010DB8 << 96 | 1}", "2001:db8::1; 443"),
        ("action for port 80", "listed"),
        *(
            (f"action for 2001:db8::1 >> and {other}, port 80?", "asked")
            for other in ("2001:db8::/32", "fe80::1%eth0", "2001:db8:::1", "2001:db8:1", "fe8g::1")
        ),
        (f"action for {A}", "asked"),
        ("action for 2001:db8::1 to 2001:db8::9", "asked"),
    ],
)
def test_an_ipv6_address_is_one_value(turns, wanted):
    assert gist(routes, turns) == wanted


def test_an_address_that_is_not_among_the_names_is_declined():
    assert gist(hosts, f"host {A}, port 80") == f"{A}; 80"
    assert gist(hosts, f"host {A}, port 80 >> and 10.0.0.2, port 81?") == "declined"


@pytest.mark.parametrize(
    ("turns", "wanted"),
    [
        (f"serial {BIG} balance {BIG // 100}.91", f"{BIG}; {BIG // 100}.91"),
        (f"serial {BIG:,} balance -{BIG // 1000}.91", f"{BIG}; -{BIG // 1000}.91"),
        (f"serial {BIG:#x} balance 5", f"{BIG}; 5.00"),
        (f"serial: {BIG:_}, balance: 5".replace("_", " "), f"{BIG}; 5.00"),
        (f"serial {BIG} balance 5 >> and serial one more", f"{BIG + 1}; 5.00"),
        (f"serial {BIG} balance {BIG // 100}.915", "asked"),
    ],
)
def test_a_long_number_keeps_every_digit(turns, wanted):
    assert gist(ledger, turns) == wanted


def test_a_model_is_taught_wide_tables_and_each_question_finds_its_own():
    with Socket(firewall(), routes(), "shipping") as socket:
        chat = Chat(socket, ScriptedRanker())
        assert chat.say(FIRST).text.startswith(
            f"⟦firewall; src: {A}; dst: {B}; src_port: 5000; dst_port: 443; protocol: tcp⟧ → "
            "⟦action: allow⟧"
        )
        assert chat.say("And 2001:db8::12:30?").answers[0].text == "⟦action: log⟧"
