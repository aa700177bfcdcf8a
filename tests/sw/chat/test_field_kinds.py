"""Checked replies about times, digit strings, unlisted names and several results, with no model."""

from functools import cache

import pytest

import olddog
from olddog_implants.schema.fields import Field, Schema, Vocabulary
from olddog_implants.schema.scale import Scale
from tests.support.sockets import Echo
from tests.sw.chat.test_wide_tables import gist, last_turn


def telling(name, *inputs):
    """Each query has an answer of its own."""
    source = Echo(name, [Field("code", sum(field.bits for field in inputs))])
    source.schema = Schema(inputs, source.schema.outputs)
    return olddog.compile(source)


def names(name, *listed):
    codes = {each: code for code, each in enumerate([*listed, "other"])}
    return Field(name, 2, Vocabulary(name, codes), unlisted=len(listed))


@cache
def parking():
    return telling("parking", Field("time", 11, scale=Scale(time=60)), Field("hours", 4))


@cache
def carriers():
    return telling("carriers", Field("number", 24, scale=Scale(prefix=6)))


@cache
def postage():
    return telling("postage", names("country", "DE", "FR"))


@cache
def taxes():
    return telling("taxes", names("state", "CA", "NY"))


@cache
def offers():
    def lists(name, each, *spelled):
        return Field(name, 1, Vocabulary(name, {s: n for n, s in enumerate(spelled)}), each=each)

    source = Echo("offers", [Field("age", 2)])
    plans, fees = lists("plan", "name", "none", "A, B"), lists("fee", "number", "none", "1, 2.5")
    source.schema = Schema(source.schema.inputs, [plans, fees])
    return olddog.compile(source)


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        *[(each, "20:30") for each in ("20:30", "8:30 pm", "8.30PM", "20h30", "8:30 p.m.")],
        ("half past eight in the evening", "20:30"),
        ("quarter to 9 am", "08:45"),
        ("08:30", "08:30"),
        ("8pm", "20:00"),
        ("12 am", "00:00"),
        ("noon", "12:00"),
        ("2 at night", "02:00"),
        ("11 tonight", "23:00"),
        *[(each, None) for each in ("8:30", "8", "8 o'clock", "25:00", "14:00 UTC", "13 am")],
        *[(each, None) for each in ("about 8 pm", "ten to nine pm", "eight thirty", "20:30:30")],
        *[(each, None) for each in ("09:00-17:00", "an hour after noon", "8 30 pm", "9 to 5 pm")],
    ],
)
def test_a_time_is_read_or_asked_for(said, wanted):
    assert gist(parking, f"Parking for 3 hours at {said}") == (
        f"{wanted}; 3" if wanted else "asked"
    )


def test_a_time_is_completed_and_changed():
    assert gist(parking, "Parking for 3 hours at 8:30 >> 8:30 pm") == "20:30; 3"
    assert gist(parking, "3 hours at 20:30 >> And at 7 am?") == "07:00; 3"
    assert gist(parking, "3 hours at 20:30 >> And for 5 hours?") == "20:30; 5"


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("+44 7700 900123", "447700"),
        ("(020) 7946-0018", "020794"),
        ("0551", "0551"),
        ("447", "447"),
        ("2 447700900123", "asked"),
        ("+44 (0)7700 900123", "asked"),
        ("4477xx", "asked"),
    ],
)
def test_digits_keep_their_zeros_and_lose_their_blanks(said, wanted):
    assert gist(carriers, f"Which of the carriers has {said}?") == wanted


def test_an_unlisted_country_reaches_the_rows_for_any_name():
    assert gist(postage, "What is the postage to Germany?") == "DE"
    turn = last_turn(postage, "What is the postage to Peru?")
    assert turn.answers[0].query == "country: other"
    assert "“Peru” as other" in turn.text


def test_a_word_that_may_be_a_listed_code_does_not():
    assert gist(taxes, "Taxes for state: California") == "asked"
    assert gist(taxes, "Taxes for state: California >> yes") != "other"
    assert gist(taxes, "Taxes for state: California >> CA") == "CA"
    assert gist(taxes, "Taxes for state: TX") == "other"


def test_several_results_are_told_one_by_one():
    assert (
        "there are 2 results: plan A and fee 1; plan B and fee 2.5"
        in last_turn(offers, "age 3").text
    )
    assert "there is no result" in last_turn(offers, "age 0").text
