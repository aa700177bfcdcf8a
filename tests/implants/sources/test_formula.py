import datetime
import itertools
import operator
from decimal import Decimal

import numpy as np
import pytest

import olddog
from olddog.symbolic import Field, Formula, Scale, Vocabulary, choose, where

SIGNED = [Field("a", 4, scale=Scale(minimum=-8)), Field("b", 3, scale=Scale(minimum=-3))]
WIDE = Field("y", 24, scale=Scale(places=3, minimum=-(1 << 23)))
TIERS = Vocabulary("tiers", {"basic": 0, "gold": 1, "Old Timer": 2})
EXTRAS = Vocabulary("extras", {"wrap": 1, "rush": 4}, flags=True)


def compiled(function, inputs=SIGNED, output=WIDE):
    return olddog.compile(Formula(lambda **given: {"y": function(**given)}, inputs, [output]))


def answer(implant, **inputs):
    try:
        return implant.ask(**inputs)["y"]
    except olddog.QueryError as error:
        assert error.fault == "!unknown"
        return None


OPERATORS = ["add", "sub", "mul", "floordiv", "mod", "and_", "or_", "xor"]
OPERATORS += ["lt", "le", "eq", "ne", "gt", "ge"]


@pytest.mark.parametrize("name", OPERATORS)
def test_operators_agree_with_python(name):
    operation = getattr(operator, name)
    for function in (
        lambda a, b: operation(a, b),
        lambda a, b: operation(-5, b),
        lambda a, b: operation(a, 3),
    ):
        check_against_python(function)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: -a + abs(b) + ~a,
        lambda a, b: (a << 3) + (b >> 1) + (a >> 9),
        lambda a, b: (a * 10**30 + b) // 10**29,
        lambda a, b: a * Decimal("0.25") - Decimal("1.125") * b,
        lambda a, b: a * Decimal("0.5") < b,
        lambda a, b: ((a < 0) & (b > 0)) | ((a == 3) ^ (b != 1)),
        lambda a, b: (a < 0) == (b < 0),
        lambda a, b: where(a < b, a * Decimal("0.1"), b),
        lambda a, b: where(a < 0, b > 0, True),
        lambda a, b: where(a > 0, b),
    ],
)
def test_expressions_agree_with_python(function):
    check_against_python(function)


def check_against_python(function):
    implant = compiled(function)
    for a, b in itertools.product(range(-8, 8), range(-3, 5)):
        try:
            expected = function(a, b)
        except ZeroDivisionError:
            expected = None
        assert answer(implant, a=a, b=b) == expected, (a, b)


def test_numpy_integers_are_constants():
    assert answer(compiled(lambda a, b: np.int8(100) * a + np.uint8(2)), a=-8, b=0) == -798


def test_a_guard_keeps_a_zero_divisor_from_spreading():
    assert answer(compiled(lambda a, b: where(b == 0, 7, a // b)), a=1, b=0) == 7
    assert answer(compiled(lambda a, b: (b != 0) & (a // b > 1)), a=1, b=0) == 0
    assert answer(compiled(lambda a, b: where(a // b > 1, 1, 2)), a=1, b=0) is None


def test_decimals_floats_and_dates_mean_what_is_written():
    price = [Field("price", 12, scale=Scale(places=2))]
    dear = compiled(lambda price: where(price > 19.99, price * 0.9, price), price)
    assert [answer(dear, price=p) for p in ("19.99", "20")] == [Decimal("19.99"), 18]
    cents = compiled(lambda price: price * 0.175 // 0.01 * 0.01, price)
    assert answer(cents, price="1.11") == Decimal("0.19")

    new_year = datetime.date(2024, 1, 1)
    days = Scale(date=True, minimum=new_year.toordinal())
    due = compiled(
        lambda day: where(day > new_year, day + 30),
        [Field("day", 6, scale=days)],
        Field("y", 7, scale=days),
    )
    assert answer(due, day="2024-01-31") == datetime.date(2024, 3, 1)
    assert answer(due, day=new_year) is None


def test_names_and_flags():
    def order(tier, extras):
        return {
            "next": where(extras["rush"], "GOLD", tier),
            "fee": choose(tier, {"basic": 5, "gold": 1}, default=0),
            "free": {"wrap": tier.isin(["gold", "old timer"]) & ~extras["wrap"], "rush": False},
        }

    inputs = [Field("tier", 2, TIERS), Field("extras", 3, EXTRAS)]
    outputs = [Field("next", 2, TIERS), Field("fee", 3), Field("free", 3, EXTRAS)]
    shop = olddog.compile(Formula(order, inputs, outputs))
    assert shop.ask(tier="basic", extras=["rush"]) == {"next": "gold", "fee": 5, "free": []}
    assert shop.ask(tier="Old Timer") == {"next": "Old Timer", "fee": 0, "free": ["wrap"]}
    assert shop.facts == 3 * 4, "codes with no name are not covered"


def test_choose_from_a_list():
    implant = compiled(lambda a, b: choose(a, [10, b, 30]))
    assert [answer(implant, a=a, b=-2) for a in range(-1, 4)] == [None, 10, -2, 30, None]


def test_an_adder_is_small():
    inputs = [Field("a", 16), Field("b", 16)]
    adder = compiled(lambda a, b: a + b, inputs, Field("y", 17))
    assert adder.diagram.nodes < 1000
    assert answer(adder, a=65535, b=65535) == 131070


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda n, tier: n + 1, "y is outside 0 to 15, for example at n: 15"),
        (lambda n, tier: n - 1, "y is outside 0 to 15, for example at n: 0"),
        (lambda n, tier: where(n == 3, n * 0.5, 0), "more than 0 decimal places.*n: 3"),
        (lambda n, tier: 1 if n > 3 else 0, r"use where\(\)"),
        (lambda n, tier: 1 < n < 3, r"use where\(\)"),
        (lambda n, tier: max(n, 3), r"use where\(\)"),
        (lambda n, tier: (n > 1) & 3, "need brackets"),
        (lambda n, tier: n / 2, "use `//`"),
        (lambda n, tier: 1 << n, "must be a constant"),
        (lambda n, tier: n << n, "must be a constant"),
        (lambda n, tier: (n * 0.5) & 1, "whole numbers"),
        (lambda n, tier: n + float("nan"), "a number is needed"),
        (lambda n, tier: tier == "glod", "'glod' is not among the names"),
        (lambda n, tier: tier == 1, "a name is needed"),
        (lambda n, tier: tier.isin("gold"), "takes a list"),
        (lambda n, tier: tier, "output 'y': a number is needed, not a name"),
        (lambda n, tier: where(n, 1, 2), "takes a condition"),
    ],
)
def test_refusals(function, cause):
    with pytest.raises(olddog.OlddogError, match=cause):
        compiled(function, [Field("n", 4), Field("tier", 2, TIERS)], Field("y", 4))


def test_refusals_of_fields_and_answers():
    with pytest.raises(olddog.OlddogError, match="'silver', which is not among the tiers"):
        compiled(lambda a, b: where(a > 0, "gold", "silver"), output=Field("y", 2, TIERS))
    with pytest.raises(olddog.OlddogError, match="'gift' is not among the extras"):
        compiled(lambda a, b: {"gift": a > 0}, output=Field("y", 3, EXTRAS))
    with pytest.raises(olddog.OlddogError, match="a dict with the keys y"):
        olddog.compile(Formula(lambda a, b: {"z": a}, SIGNED, [WIDE]))
    with pytest.raises(olddog.OlddogError, match="open end"):
        compiled(lambda a: a, [Field("a", 4, scale=Scale(open_above=True))])
