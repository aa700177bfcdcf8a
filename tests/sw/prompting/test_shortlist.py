"""The hint below a user's message. No model runs."""

import pytest

import olddog
from olddog import Chat, Implant, Socket
from olddog.prompting.mentions import Mentions
from olddog.prompting.shortlist import hint
from tests.support.models.scripted_model import ScriptedModel


@pytest.fixture(scope="module")
def mentions():
    return Mentions(Implant.load("tutorial").schema)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Bombs and Missiles, in Climb", "room: Climb; items: Bombs, Missiles"),
        ("Climb with Bombs but no Missiles", "room: Climb; items: Bombs"),
        ("I haven’t picked up the Bombs, only Missiles. Climb?", "room: Climb; items: Missiles"),
        ("Climb with no Bombs, Missiles or Morph Ball", "room: Climb; items: none"),
        ("Climb with no Bombs, Missiles though", "room: Climb; items: Missiles"),
        ("Climb. Bombs are missing, I have Missiles", "room: Climb; items: Missiles"),
        ("I have Bombs in Climb. What if I lost Bombs?", "room: Climb; items: none"),
        ("I'm lost in Climb and have Bombs", "room: Climb; items: Bombs"),
        ("I'm not in Parlor but in Climb, with nothing", "room: Climb; items: none"),
        ("I'm in Parlor. Suppose I were in Climb?", "room: Climb"),
        ("morph ball room, with chrage beam", "room: Morph Ball Room; items: Charge Beam"),
    ],
)
def test_names_are_sorted_into_fields_without_the_denied(mentions, text, terms):
    assert hint(mentions, text) == f"\n(Mentioned {terms})"


@pytest.mark.parametrize(
    "text",
    [
        "South Climb with Bombs",
        "to south climb with bombs",
        "in the climb annex with bombs",
        "In the Climb Annex with Bombs",
        "Climb with Bombs and a jetpack?",
        "Climb with jetpack and Bombs?",
        "Climb with Bombs, jetpack and Missiles",
        "I have the Jetpack in Climb",
        "From Parlor or Climb with Bombs",
        "Narnia with Bombs",
    ],
)
def test_no_hint_may_hide_an_unlisted_name_or_choose_between_two(mentions, text):
    assert hint(mentions, text) == ""


def test_a_later_turn_is_not_told_to_forget_its_flags():
    model = ScriptedModel()
    with Socket("tutorial") as socket:
        chat = Chat(socket, model)
        for text in ("Climb with Bombs and Missiles?", "And Parlor, without Bombs?", "+ misiles"):
            chat.say(text)
        chat.reset()
        chat.say("And Parlor, without Bombs?")
    assert [messages[-1].content.rpartition("\n")[2] for messages, _ in model.calls] == [
        "(Mentioned room: Climb; items: Bombs, Missiles)",
        "And Parlor, without Bombs?",
        "(Spelling: Missiles)",
        "(Mentioned room: Parlor; items: none)",
    ]
    assert len(model.calls[-1][0]) == len(model.calls[0][0])


def test_names_that_differ_by_a_letter_or_a_mark_are_not_confused(tmp_path):
    table = tmp_path / "names.csv"
    table.write_text("name,size\nZambia,1\nIceland,2\nC++,3\nv1.5,4\nHi-Jump Boots,5\n")
    names = Mentions(olddog.compile(table, outputs=["size"]).schema)
    assert names.meant("Gambia, Ireland, C or v15") == []
    assert names.meant("hi jump boats and Icelnad") == ["Hi-Jump Boots", "Iceland"]
