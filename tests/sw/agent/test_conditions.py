"""Conditions: what they mean on a device, and the proof that one can never hold."""

import operator
import random

import pytest

from olddog import OlddogError, Socket
from olddog.agent.tasks.condition_checks import holds, is_impossible
from olddog.agent.tasks.conditions import parse_condition
from olddog_implants.schema.fields import Field, Vocabulary
from olddog_implants.schema.notation import escape
from olddog_implants.schema.scale import Scale
from olddog_implants.schema.terms import parse_terms
from tests.support.agents import CLEAR, RAIN, dog
from tests.support.sockets import DEVICES, ODD_NAMES, echo, numbers, odd, tutorial

COMPARISONS = {
    "is": operator.eq,
    "is not": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def is_true(text, socket):
    return holds(parse_condition(text, socket.implants), socket)


@pytest.mark.parametrize("device", DEVICES)
def test_the_device_and_the_proof_agree_with_python_on_random_conditions(device):
    answers = {0: 5, 1: 9, 2: 9, 3: 0, 6: 2**32 - 1}  # the other keys have no rule
    implant = numbers("few", 3, [(7, key, value) for key, value in answers.items()])
    rng, verdicts = random.Random(1), set()

    def clause():
        field = rng.choice(["key", "value"])
        bound = rng.choice([0, 1, 2, 5, 6, 7, 8, 9, 2**32 - 1])
        return field, rng.choice(list(COMPARISONS)), bound

    def meets(key, field, sign, bound):
        value = key if field == "key" else answers.get(key)
        return value is not None and COMPARISONS[sign](value, bound)

    with Socket(implant, device=device) as socket:
        for _ in range(25):
            groups = [[clause() for _ in range(rng.randint(1, 3))] for _ in range(2)]
            text = " or ".join(" and ".join("{} {} {}".format(*c) for c in g) for g in groups)
            truths = [any(all(meets(k, *c) for c in group) for group in groups) for k in range(8)]
            for key, truth in enumerate(truths):
                socket.write_live(0, key)
                assert is_true(text, socket) == truth, (text, key)
            assert is_impossible(parse_condition(text, [implant])) == (not any(truths)), text
            verdicts.add(any(truths))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("room is Flyway", True),
        ("The ROOM is not flyway", False),
        ("items has Missiles and items lacks Bombs, Charge Beam", True),
        ("items has Missiles, Bombs", False),
        ("items are Missiles", True),
        ("items is none", False),
        ("next is Bomb Torizo and gain has Bombs", True),
        ("@9 >= 6 and @0.0.0.9<7", True),
        ("dog.weather@9 is clear and dog.walk@9 is long and next is Bomb Torizo", True),
        ("dog.walk@9 is none", False),
        ("@8 is not 1", False),  # it is not set
        ("@8 is 1 or room is Flyway", True),
    ],
)
@pytest.mark.parametrize("ascii", [False, True])
def test_the_kinds_of_clause(text, truth, ascii):
    state = parse_terms(tutorial().schema.inputs, "room: Flyway; items: Missiles")
    with Socket(tutorial(), dog(), live={0: state, 9: CLEAR}, ascii=ascii) as socket:
        assert is_true(text, socket) == truth


def test_a_live_word_does_not_pass_for_the_answer_at_its_address():
    with Socket(dog(), live={0: CLEAR, CLEAR: 0}) as socket:
        assert is_true("walk is long", socket)
        socket.write_live(0, RAIN)
        assert is_true("walk is none", socket)


@pytest.mark.parametrize("ascii", [False, True])
def test_names_that_need_escapes_come_back_from_the_device(ascii):
    rest = "price: -1.5; day: 2024-01-01; n: 3"
    with Socket(odd(), ascii=ascii) as socket:
        for name in ODD_NAMES:
            socket.write_live(0, parse_terms(odd().schema.inputs, f"place: {escape(name)};{rest}"))
            found = [n for n in ODD_NAMES if is_true(f"answer.place is {escape(n)}", socket)]
            assert found == [name]
        assert is_true("answer.price < -1.49 and answer.day >= 2024-01-01", socket)


def test_and_can_be_part_of_a_name():
    implant = echo("e", Field("food", 2, Vocabulary("foods", {"fish and chips": 1, "fish": 2})))
    with Socket(implant, live={0: 1}) as socket:
        assert is_true("food is fish and chips and food is not fish", socket)


def test_a_bound_beyond_an_open_end_is_refused_and_one_beyond_a_closed_end_is_impossible():
    heat = echo("e", Field("heat", 4, scale=Scale(minimum=-5, open_above=True)))  # to 10 or more
    assert not is_impossible(parse_condition("heat >= 10", [heat]))
    assert is_impossible(parse_condition("heat < -5", [heat]))
    assert not is_impossible(parse_condition("heat is not -6", [heat]))
    for text in "heat > 10", "heat is 10", "heat < 30":
        with pytest.raises(OlddogError, match="cannot tell"):
            parse_condition(text, [heat])


@pytest.mark.parametrize(
    ("text", "impossible"),
    [
        ("weather is snow and walk is long", True),
        ("weather is snow and walk is short", False),
        ("weather@1 is snow and walk is long", False),
        ("weather is rain and weather is clear or time is night and walk is long", True),
        ("@0 is 6 and walk is none", True),
    ],
)
def test_the_proof_reads_the_diagram(text, impossible):
    assert is_impossible(parse_condition(text, [dog()])) == impossible


def test_a_proof_that_runs_out_of_room_proves_nothing(monkeypatch):
    condition = parse_condition(
        "gain has Bombs and items has Bombs and next is Climb", [tutorial()]
    )
    assert is_impossible(condition)
    monkeypatch.setattr("olddog.agent.tasks.condition_checks._PROOF_NODES", 40)
    assert not is_impossible(condition)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "FIELD is VALUE"),
        ("it is sunny", "the fields are walk, weather, time"),
        ("weather is sunny", "'sunny' is not among the weathers"),
        ("weather is clear and mood is good", "is not among"),
        ("weather > rain", "not a number"),
        ("weather has rain", "takes flags"),
        ("weather =", "a value must follow"),
        ("@1.2 is 3", "is not a word"),
        (" and ".join(["time is day"] * 17), "at most 16"),
        ("x" * 3000, "at most 2,000"),
    ],
)
def test_a_wrong_condition_is_explained(text, message):
    with pytest.raises(OlddogError, match=message):
        parse_condition(text, [dog()])
