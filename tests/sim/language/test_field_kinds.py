"""Times, digit prefixes, unlisted names and letter case beyond ASCII, on every device."""

import pytest

from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.sim.language.test_relations import answers
from tests.support.sockets import code_of, declared, echo, forced

TOWNS = Vocabulary("towns", {"Köln": 0, "КИЇВ": 1, "Äö": 2, "ÄÖ": 3, "Paris": 4, "other": 5})
NOT_TIMES = ["", "8", ":30", "8:3", "008:30", "8:30:", "8:30:0", "8:30.00", "8.30", "8: 30", "a:30"]
NO_SUCH_TIMES = ["24:00", "12:60", "12:00:60", ">=23:59"]
NOT_DIGITS = ["", "+", "-1", "++1", "1+", "12 3", "1.5", "1234a", "0.0.0.1"]


def assert_reads(socket, values, output="x"):
    expected = {
        f"⟦x: {value}; a: 5⟧ →": (
            f" ⟦{said}⟧" if str(said).startswith("!") else f" ⟦a: 5; {output}: {said}⟧"
        )
        for value, said in values.items()
    }
    assert answers(socket, expected) == expected


@pytest.mark.parametrize("other_bits", [3, 30])
@pytest.mark.parametrize(
    ("step", "values"),
    [
        (60, {"8:30": "08:30", "00:00:00": "00:00", "23:59": "23:59", "08:30:01": "!range"}),
        (1, {"8:30": "08:30:00", "0:00:09": "00:00:09", "23:59:59": "23:59:59"}),
    ],
)
def test_times(open_socket, step, values, other_bits):
    scale = Scale(time=step)
    socket = open_socket(echo("clock", Field("a", other_bits), Field("x", scale.bits, None, scale)))
    faults = dict.fromkeys(NOT_TIMES, "!syntax") | dict.fromkeys(NO_SUCH_TIMES, "!range")
    assert_reads(socket, values | faults)


def test_the_state_spells_a_time(open_socket):
    clock = echo("clock", Field("at", 11, scale=Scale(time=60)))
    assert forced(open_socket(clock, live={0: 510}), "⟦state⟧ →") == " ⟦at: 08:30⟧"


@pytest.mark.parametrize(
    ("depth", "values"),
    [
        (1, {"0": 0, "9": 9, "+71": 7}),
        (3, {"0": 0, "00": 0x010, "055": 0x066, "55": 0x560, "+999" + "1" * 90: 0x9AA}),
        (32, {"9" * 40: int("9" + "a" * 31, 16), "12": 0x13 << 120}),
    ],
)
def test_digit_prefixes(open_socket, depth, values):
    socket = open_socket(code_of(Field("x", 4 * depth, scale=Scale(prefix=depth))))
    assert_reads(socket, values | dict.fromkeys(NOT_DIGITS, "!syntax") | {">=1": "!range"}, "code")


@pytest.mark.parametrize("bits", [3, 40])
def test_unlisted_names_and_letter_case(open_socket, bits):
    implant = code_of(Field("x", bits, TOWNS, unlisted=5))
    socket = open_socket(declared(implant, aliases={"x": {"Paris": ["Париж"]}}))
    listed = {"KÖLN": 0, "київ": 1, "Київ": 1, "Äö": 2, "ÄÖ": 3, "париж": 4, "ПАРИЖ": 4}
    others = {"Perú": 5, "u": 5, "none": 5, "a, b": 5, "": "!name", "?": "!missing"}
    assert_reads(socket, listed | others, "code")


def test_turkish_capitals_and_either_apostrophe_are_no_unlisted_names(open_socket):
    places = Vocabulary("places", {"İzmir": 0, "L'Aquila": 1, "Côte d’Or": 2, "other": 3})
    socket = open_socket(code_of(Field("x", 2, places, unlisted=3)))
    assert_reads(socket, {"İZMİR": 0, "izmir": 0, "L’Aquila": 1, "CÔTE D'OR": 2}, "code")


def test_a_form_that_two_names_share_is_neither(open_socket):
    socket = open_socket(code_of(Field("x", 3, TOWNS)))
    assert_reads(socket, {"äö": "!name", "köln": 0, "кИїВ": "!name", "Perú": "!name"}, "code")
