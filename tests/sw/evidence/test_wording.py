import pytest

from olddog.evidence.wording import fault_sentence, listed
from olddog_implants.errors import Fault


@pytest.mark.parametrize(
    ("table", "turns", "words"),
    [
        (
            "parcel",
            "500 g to Germany",
            "For country DE and weight 0.5 kg, the price is 101. "
            "I read “Germany” as DE and “500 g” as 0.5 kg.",
        ),
        ("storage", "price of large, 3 boxes", "A large unit costs 105. That is for boxes 3."),
        ("parcel", "price to Spain", "What is the weight in kg?"),
        ("parcel", "price of over 2 kg to Spain", "What is the exact weight in kg?"),
        ("ferry", "What is the fare?", "What are the “from” and “to”?"),
        ("menu", "advice on Laksa", "Which allergies: Egg, Peanuts or none?"),
        (
            "gym",
            "fee for a student",
            "For student yes, it depends on the plan. "
            "For plan basic, the fee is 101. For plan gold, the fee is 103.",
        ),
        (
            "parcel",
            "45 kg to Spain",
            "The table does not cover weight 45 kg. It covers 0.01 to 30.00 kg.",
        ),
        (
            "ferry",
            "fare from Brill to Zanthe",
            "The table has no “Zanthe” under to. It has Aldwick, Brill and Corsey.",
        ),
    ],
)
def test_sentence(ask, table, turns, words):
    assert ask(table, turns).words == words


def test_each_fault_has_its_own_sentence():
    assert len({fault_sentence(fault) for fault in Fault}) == len(Fault)


def test_lists():
    assert [listed(list("abc")[:n]) for n in range(4)] == ["", "a", "a and b", "a, b and c"]
