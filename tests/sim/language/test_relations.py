"""Relations, on every device."""

import datetime
import itertools
from string import ascii_lowercase

import pytest

import olddog
from olddog_hw.memory.heap import pack_words, unpack_words
from olddog_hw.memory.records import key_hash, name_symbol
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.notation import escape
from olddog_implants.schema.scale import Scale
from tests.support.sockets import ODD_NAMES, Cubes, echo, forced, odd, pairs, say, tutorial

ADVICE = " ⟦next: Morph Ball Room; gain: Morph Ball⟧"


def answers(socket, texts):
    """What each text forces, each in a reply of its own."""
    results = {}
    for text in texts:
        results[text] = forced(socket, text)
        socket.end_reply()
    return results


@pytest.mark.parametrize("microcode", [False, True])
def test_relations(open_socket, microcode):
    socket = open_socket(tutorial(), live={0: "121.0.0.0"}, microcode=microcode)
    expected = {
        "⟨121.0.0.0⟩→": " ⟨127.0.0.1⟩",
        "`⟨ \t# 121.000.00.0` ⟩`** ->": " ⟨127.0.0.1⟩",
        "⟨" + " " * 1500 + "121.0.0.0⟩ →": " ⟨127.0.0.1⟩",
        "⟨1.2 ⟦x ⟨121.0.0.0⟩ →": " ⟨127.0.0.1⟩",
        '; "⟨121.0.0.0⟩ →': " ⟨127.0.0.1⟩",
        "⟨3.0.0.0⟩ →": " ⟨0.0.0.0⟩",
        "⟨121.0.0.256⟩ →": " ⟨!syntax⟩",
        "⟨0121.0.0.0⟩ →": " ⟨!syntax⟩",
        "⟨121. 0.0.0⟩ →": " ⟨!syntax⟩",
        "⟨##121.0.0.0⟩ →": " ⟨!syntax⟩",
        "⟨121.0.0.0" + ".0" * 30 + "⟩ →": " ⟨!syntax⟩",
        "⟨.⟩ ∋": " ⟦!syntax⟧",
        "⟨121.9.9.9⟩ ∋": " ⟦Construction Zone⟧",
        "⟦ construction\tZONE ⟧ ∈": " ⟨121.0.0.0⟩",
        "⟦Charge Beam⟧ ∈": " ⟨0.0.0.8⟩",
        "⟦none⟧ ∈": " ⟨!name⟩",
        "⟦room: Construction Zone⟧ →": ADVICE,
        "⟦items:; R oom:constructionzone⟧ →": ADVICE,
        "⟦room: \\Construction Zone; items: NONE⟧ →": ADVICE,
        "⟦ S tate⟧ →": " ⟦room: Construction Zone; items: none⟧",
        "⟦room: Climb; items: Bombs, none⟧ →": " ⟦!name⟧",
        "⟦room: Climb; items: Bombs,⟧ →": " ⟦!name⟧",
        "⟦room: 121⟧ →": " ⟦!name⟧",
        "⟦room: Climb; room: Climb⟧ →": " ⟦!field⟧",
        "⟦room: Climb;⟧ →": " ⟦!field⟧",
        "⟦⟧ →": " ⟦!field⟧",
        "⟦next: Climb; room: Atlantis⟧ →": " ⟦!field⟧",
        "⟦room: Atlantis; next: Climb⟧ →": " ⟦!name⟧",
        "⟦items: Atlantis⟧ →": " ⟦!name⟧",
        "⟦" + "room: Construction Zone".ljust(1024) + "⟧ →": ADVICE,
        "⟦" + "room: Construction Zone".ljust(1025) + "⟧ →": " ⟦!size⟧",
        "⟦" + "é" * 900 + "⟧ ∈": " ⟨!size⟩",
    }
    assert answers(socket, expected) == expected


def test_prose(socket):
    texts = [
        "⟨121⟩ →",
        "⟨⟩ →",
        "⟨1.2.3.x⟩ →",
        "⟨121.0.0.0⟩ ∈",
        "⟦Climb⟧ ∋",
        "⟨121.0.0.0⟩ x →",
        "⟨121.0.0.0⟩ -->",
        "⟨121.0.0.0⟩ - >",
        "⟨121.0.0.0⟩ -→",
        "⟨121.0.0.0⟩\n→",
        "⟦room:\rClimb⟧ →",
        "⟦room: Climb\\⟧ →",
        "⟨121.0.0.0⟧ →",
        "→ ∈ ∋ ⟩ ⟧ — … €",
    ]
    assert answers(socket, texts) == dict.fromkeys(texts, "")


def test_what_may_follow_a_forced_bracket(socket):
    assert (
        say(socket, "⟦state⟧ → →") == "⟦state⟧ → ⟦room: Construction Zone; items: none⟧ →" + ADVICE
    )
    assert say(socket, " ∈") == " ∈ ⟨!syntax⟩"
    assert say(socket, " →") == " →"
    assert say(socket, "⟨8.0.0.0⟩ ∋ → ∋") == "⟨8.0.0.0⟩ ∋ ⟦Landing Site⟧ → ⟦!syntax⟧ ∋"


def test_a_forced_word_is_named_by_the_outputs_only_after_an_arrow(open_socket):
    rooms, items = (field.vocabulary for field in tutorial().schema.inputs)
    fields = [Field("room", 8, rooms), Field("items", 4, items)]
    socket = open_socket(olddog.compile(Cubes("x", Schema(fields, fields[1:]), [(0, 0, 5)])))
    assert say(socket, "⟦Climb⟧ ∈ ∋") == "⟦Climb⟧ ∈ ⟨0.0.5.160⟩ ∋ ⟦Climb⟧"
    assert say(socket, "⟨0.0.0.0⟩ → ∋") == "⟨0.0.0.0⟩ → ⟨0.0.0.5⟩ ∋ ⟦Morph Ball, Bombs⟧"


def test_a_value_with_no_name_is_written_as_its_number(open_socket):
    socket = open_socket(tutorial(), live={0: "3.0.0.17"})
    assert say(socket, "⟦state⟧ → →") == "⟦state⟧ → ⟦room: 3; items: 17⟧ → ⟦!unknown⟧"


def test_plain_numbers(open_socket):
    socket = open_socket(pairs())
    found = " ⟦key: 12; value: 10; link: 63; spare: 0⟧"
    values = {
        "50": found,
        " 0.0.0.50 ": found,
        "0" * 40 + "50": found,
        "255": " ⟦!unknown⟧",
        "0.0.1.50": " ⟦!range⟧",
        str(2**32 + 50): " ⟦!range⟧",
        "9" * 200: " ⟦!range⟧",
        **dict.fromkeys(
            ["", "5 0", "-50", "50.0", "#50", "0x32", "５０", "9" * 20 + "x"], " ⟦!syntax⟧"
        ),
    }
    expected = {f"⟦cell:{value}⟧ →": answer for value, answer in values.items()}
    assert answers(socket, expected) == expected


@pytest.mark.parametrize(
    ("scale", "bits", "values"),
    [
        (
            Scale(places=2, minimum=-1000),
            12,
            {"-10": "-10.00", "-0.05": "-0.05", "-0": "0.00", "+19.990": "19.99", "30.95": "30.95"}
            | dict.fromkeys(["30.96", "-10.01", "19.991", "9" * 30, "42949672.96"], "!range")
            | dict.fromkeys(
                ["", "-", "1.", ".5", "1,5", "1e3", "0.0.0.1", "--1", "- 1"], "!syntax"
            ),
        ),
        (
            Scale(minimum=5, open_below=True, open_above=True),
            4,
            {"6": "6", "4": "5", "-" + "9" * 30: "5", "21": "20", str(2**32 + 6): "20"}
            | {"0.0.0.7": "7", "7.0": "7", "99.5": "!range"},
        ),
        (
            Scale(minimum=-(2**31)),
            32,
            {str(n): str(n) for n in (-(2**31), -1, 2**31 - 1)}
            | {str(n): "!range" for n in (-(2**31) - 1, 2**31, 2**32 - 1)},
        ),
        (Scale(places=9), 32, {"4.294967295": "4.294967295", "0.000000001": "0.000000001"}),
        (
            Scale(date=True, minimum=datetime.date(4000, 1, 1).toordinal()),
            21,
            {day: day for day in ("4000-01-01", "4000-02-29", "4400-12-31", "9700-03-01")}
            | dict.fromkeys(["4100-02-29", "4001-04-31", "4001-13-01", "4001-01-00"], "!range")
            | dict.fromkeys(["3999-12-31", "0000-01-01"], "!range")
            | dict.fromkeys(["4001-1-1", "01/02/4001", "4001-01-0x", "1461000"], "!syntax"),
        ),
        (Scale(date=True, minimum=1), 10, {"0001-01-01": "0001-01-01"}),
    ],
)
def test_numbers_on_a_scale(open_socket, scale, bits, values):
    socket = open_socket(echo("scaled", Field("x", bits, scale=scale)))
    expected = {
        f"⟦x: {value}⟧ →": f" ⟦{said}⟧" if said.startswith("!") else f" ⟦x: {said}⟧"
        for value, said in values.items()
    }
    assert answers(socket, expected) == expected


def test_any_name_survives(open_socket):
    socket = open_socket(odd())
    for name in ODD_NAMES:
        terms = f"place: {escape(name)}; mark\\; s: x\\, y, Ünï; price: 1.50; day: 2024-02-29; n: 7"
        assert forced(socket, f"⟦{terms}⟧ →") == f" ⟦{terms}⟧"
    assert forced(socket, "⟦é⟧ ∈") == forced(socket, "⟦É⟧ ∈") == " ⟨144.0.0.0⟩"


def test_names_with_one_hash_stay_apart(open_socket):
    """Each step of the hash is one to one, so a second word can make up for any first."""

    def twin(name):
        first, second = unpack_words(name.encode())
        for letters in itertools.product(ascii_lowercase.encode(), repeat=4):
            [other] = unpack_words(bytes(letters))
            rest = pack_words([second + key_hash([first]) - key_hash([other]) & 0xFFFFFFFF])
            if other != first and rest.isalpha() and rest.islower():
                return (bytes(letters) + rest).decode()

    listed, unlisted = twin("tangible"), twin("mushroom")
    for name, other in ("tangible", listed), ("mushroom", unlisted):
        assert len({key_hash(unpack_words(name_symbol(each))) for each in (name, other)}) == 1
    names = Vocabulary("v", {"tangible": 1, listed: 2, "mushroom": 3})
    socket = open_socket(echo("x", Field("x", 2, names)))
    expected = {f"⟦x: {name}⟧ →": f" ⟦x: {name}⟧" for name in names.codes}
    expected |= {f"⟦{listed}⟧ ∈": " ⟨0.0.0.2⟩", f"⟦{unlisted}⟧ ∈": " ⟨!name⟩"}
    for name in unlisted, "mush", "mushroo", "mushrooms", "mushroom\0":
        expected[f"⟦x: {name}⟧ →"] = " ⟦!name⟧"
    assert answers(socket, expected) == expected


def test_zebes(open_socket):
    socket = open_socket("zebes")
    [zebes] = socket.implants
    for room in list(zebes.schema.inputs[0].vocabulary.codes)[1:-2:57]:
        answer = zebes.ask(room=room, items=["Morph Ball", "Missiles"])
        said = f" ⟦next: {answer['next']}; gain: {', '.join(answer['gain']) or 'none'}⟧"
        assert forced(socket, f"⟦room: {room}; items: Morph Ball, Missiles⟧ →") == said
